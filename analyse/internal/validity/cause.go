package validity

import (
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/analyse/internal/tree"
)

// cause names the input that a violation is about, and the keyword. An element of an array is written [], and a name
// that the request made up is written *. For a body it adds the keyword's place in the document, since members of one
// name in two schemas have nothing to do with each other.
func (c *Checker) cause(v schema.Violation, s *schema.Schema, in, name string) string {
	input := place(in, name, "")
	steps := strings.Split(v.Pointer, "/")[1:]
	for i, step := range steps {
		sh, step := c.shapeOf(s), tree.Unescape(step)
		isMissing := i == len(steps)-1 && (v.Keyword == "required" || v.Keyword == "dependentRequired")
		switch {
		case sh.byName[step] != nil || isMissing:
			input, s = input+"."+step, sh.byName[step]
		case sh.types&schema.Array != 0 && step != "" && strings.Trim(step, "0123456789") == "":
			input, s = input+"[]", sh.items
		default:
			input, s = input+".*", sh.additional
		}
	}
	if in == "body" {
		return input + ": " + v.Cause()
	}
	return input + ": " + v.Keyword
}
