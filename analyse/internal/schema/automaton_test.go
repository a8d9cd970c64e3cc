package schema

import (
	"math/rand/v2"
	"regexp"
	"testing"
)

func TestAutomatonAgreesWithRegexp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	draw := func(most int, pieces ...string) (text string) {
		for range random.IntN(most) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	compared := 0
	for range 3000 {
		text := draw(9, "a", "b", "A", ".", "[ab]", "[^a]", `\d`, "^", "$", "(", ")", "|", "*", "+?", "?", "{2}", "{1,3}", "(?i)", "(?s)", "(a|b$)")
		re, err := regexp.Compile(text)
		if err != nil {
			continue
		}
		a := newAutomaton(programOf(text))
		if a == nil {
			continue
		}
		for range 30 {
			compared++
			value := draw(6, "a", "b", "B", "1", "\n")
			if got, _ := a.match([]byte(value)); got != re.MatchString(value) {
				t.Fatalf("%q on %q: got %t", text, value, got)
			}
		}
	}
	if compared < 30_000 {
		t.Errorf("only %d values were compared", compared)
	}
}
