package comparison

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/rejudge/rejudge/report"
)

// Number is a value that may be unknown, which is null in JSON and never zero.
type Number float64

// Unknown is the Number that stands for no value.
func Unknown() Number { return Number(math.NaN()) }

// Known reports whether there is a value.
func (n Number) Known() bool { return !math.IsNaN(float64(n)) }

// String gives twelve digits, which leaves out those that differ between processors. It is empty for no value.
func (n Number) String() string {
	switch {
	case !n.Known():
		return ""
	case n == 0:
		return "0"
	}
	return strconv.FormatFloat(float64(n), 'g', 12, 64)
}

// MarshalJSON writes null for no value.
func (n Number) MarshalJSON() ([]byte, error) {
	if !n.Known() {
		return []byte("null"), nil
	}
	return []byte(n.String()), nil
}

// UnmarshalJSON reads null as no value.
func (n *Number) UnmarshalJSON(text []byte) error {
	value, err := strconv.ParseFloat(strings.Replace(string(text), "null", "NaN", 1), 64)
	*n = Number(value)
	return err
}

// Floats converts numbers, of which an unknown one becomes NaN.
func Floats(numbers []Number) []float64 {
	values := make([]float64, len(numbers))
	for i, n := range numbers {
		values[i] = float64(n)
	}
	return values
}

// none is how a table shows that there is no value.
const none = "–"

func (n Number) fixed(decimals int) string {
	if !n.Known() {
		return none
	}
	text := strconv.FormatFloat(float64(n), 'f', decimals, 64)
	if strings.Trim(text, "-0.") == "" {
		return strings.TrimPrefix(text, "-")
	}
	return text
}

func (n Number) asP() string {
	if n > 0 && n < 0.001 {
		return fmt.Sprintf("%.1e", float64(n))
	}
	return n.fixed(3)
}

// Unit says how a metric's values are shown.
type Unit string

// The units. A Share lies between 0 and 1.
const (
	Count   Unit = "count"
	Share   Unit = "share"
	Seconds Unit = "seconds"
	Area    Unit = "area"
	// Plain is the unit of a column from a table of values, which may hold anything.
	Plain Unit = "number"
)

// show writes a value for a table. A share is a percentage, whose sign is in the metric's heading.
func (u Unit) show(n Number) string {
	switch whole := math.Round(float64(n)); {
	case !n.Known():
		return none
	case u == Share:
		return (n * 100).fixed(1)
	case u == Plain && math.Abs(whole) < 1000:
		return strconv.FormatFloat(float64(n), 'g', 4, 64)
	case float64(n) == whole || math.Abs(whole) >= 1000:
		return report.Number(int64(whole))
	case n > -1 && n < 1 && u == Area:
		return n.fixed(4)
	case n > -1 && n < 1:
		return n.fixed(2)
	}
	return n.fixed(1)
}
