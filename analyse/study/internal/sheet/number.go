package sheet

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/lazy"
)

// decimalMark is what a table's numbers have before their fractions. The other mark parts their thousands.
type decimalMark struct {
	mark string
	// isSure means that some number shows it, so that 1,234 and 1.234 can be read.
	isSure bool
	// isLikely means that commas part the cells. Spreadsheets do that where the point is the decimal mark,
	// and so do scripts, which put no mark between thousands. That settles 1.234, but not "1,234".
	isLikely bool
}

var (
	digitsAndMarks = lazy.Regexp(`^[-+]?[0-9.,]*[0-9][0-9.,]*([eE][-+]?[0-9]+)?$`)
	// eitherWay is a whole number with one mark for its thousands, and also a number with three decimals.
	eitherWay = lazy.Regexp(`^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$`)
	thousands = lazy.Regexp(`^[-+]?[1-9][0-9]{0,2}([.,][0-9]{3})+$`)
)

// bare takes off the per cent sign, and the spaces and apostrophes that some countries put between thousands.
var bare = strings.NewReplacer("%", "", " ", "", "\u00a0", "", "\u202f", "", "'", "", "’", "", "−", "-").Replace

func looksLikeNumber(cell string) bool {
	number := bare(cell)
	// A version such as 4.9.5 is a word.
	isVersion := strings.Count(number, ".") > 1 && !thousands().MatchString(strings.Split(number, ",")[0])
	return digitsAndMarks().MatchString(number) && !isVersion
}

func isPercentage(cell string) bool { return strings.HasSuffix(cell, "%") }

func isMissing(cell string) bool {
	return slices.Contains([]string{"", "na", "n/a", "#n/a", "nan", "null", "-", "–"}, strings.ToLower(cell))
}

// findDecimalMark goes by the first number that can be read only one way.
func findDecimalMark(cells []string, separator rune) decimalMark {
	for _, cell := range cells {
		number := bare(cell)
		last := strings.LastIndexAny(number, ".,")
		if last < 0 || !looksLikeNumber(cell) || eitherWay().MatchString(number) {
			continue
		}
		mark := number[last : last+1]
		if strings.Count(number, mark) > 1 {
			mark = otherMark(mark)
		}
		return decimalMark{mark: mark, isSure: true}
	}
	return decimalMark{mark: ".", isLikely: separator == ','}
}

// leavesOpen reports whether a number could be a thousand times what it is read as.
func (d decimalMark) leavesOpen(number string) bool {
	if d.isSure || !eitherWay().MatchString(number) {
		return false
	}
	return !d.isLikely || !strings.Contains(number, d.mark)
}

func otherMark(mark string) string {
	if mark == "." {
		return ","
	}
	return "."
}

// parse reads a cell. Its errors complete a sentence that begins with the cell.
func (d decimalMark) parse(cell string) (float64, error) {
	if isMissing(cell) {
		return math.NaN(), nil
	}
	if d.leavesOpen(bare(cell)) {
		return 0, errors.New("may have thousands or decimals, and no other number shows which; " +
			"write whole numbers with no separator or, if these are decimals, add a 0 to the end of this one")
	}
	whole, fraction, hasFraction := strings.Cut(bare(cell), d.mark)
	if other := otherMark(d.mark); strings.Contains(whole, other) {
		if !thousands().MatchString(whole) {
			return 0, errors.New("has another decimal mark than the table's other numbers")
		}
		whole = strings.ReplaceAll(whole, other, "")
	}
	if hasFraction {
		whole += "." + fraction
	}
	value, err := strconv.ParseFloat(whole, 64)
	if err != nil || !looksLikeNumber(cell) {
		return 0, errors.New("is no number; leave the cell empty if there is no value")
	}
	if isPercentage(cell) {
		value /= 100
	}
	return value, nil
}
