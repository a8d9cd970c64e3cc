package facts

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/mask"
)

// digest stands for the value of a member, so that rules can compare values that they never hold.
type digest struct {
	// kind is n (number), b (boolean), s (string), a (array), o (object), z (null) or ? (masked).
	kind byte
	// hash is 0 for 0, false, "", [] and {}. An array's is its length, and any other object's is 1.
	hash uint32
}

func (d digest) append(text []byte) []byte {
	if text = append(text, d.kind); d.hash != 0 {
		text = strconv.AppendUint(text, uint64(d.hash), 16)
	}
	return text
}

// member is one top-level member of a body.
type member struct {
	*memberName
	digest
	// value is as JSON writes it or, in a form or XML, the text itself.
	value []byte
}

// maxMembers is how many members a body may have for them to be compared.
const maxMembers = 500

// bodyReader reads the top level of JSON, XML and forms.
type bodyReader struct {
	names   memberNames
	members []member
	met     int
	// usable is cleared by a repeated name, of which servers take the first or the last, or by too many.
	usable bool
	// doubt is the reason in those two cases, where there are members and they cannot be compared.
	doubt string
	plain []byte
}

// read returns false if the body has no members to compare. Those that it returns last until the
// next call. A list counts as one member, named [].
func (r *bodyReader) read(essence string, body []byte) ([]member, bool) {
	r.members, r.met, r.usable, r.doubt = r.members[:0], 0, true, ""
	r.names.nextBody()
	switch {
	case httptext.IsJSON(essence):
		r.readJSON(body)
	case essence == httptext.FormType:
		for name, value := range httptext.DecodedFields(string(body)) {
			r.addText([]byte(name), []byte(value))
		}
	case httptext.IsXML(essence):
		r.readXML(body)
	default:
		r.usable = false
	}
	return r.members, r.usable
}

func (r *bodyReader) readJSON(body []byte) {
	var elements uint32
	switch httptext.JSONChildren(body, func(name, value []byte) {
		if name == nil {
			elements++
		} else if known := r.admit(name); known != nil {
			r.members = append(r.members, member{known, r.ofJSON(value), value})
		}
	}) {
	case httptext.JSONObject, httptext.JSONNull:
	case httptext.JSONArray:
		r.members = append(r.members, member{r.admit([]byte("[]")), digest{'a', elements}, nil})
	default:
		r.usable = false
	}
}

func (r *bodyReader) readXML(body []byte) {
	decoder, depth, nested := xml.NewDecoder(bytes.NewReader(body)), 0, false
	var text []byte
	for r.usable {
		token, err := decoder.Token()
		if err != nil {
			r.usable = errors.Is(err, io.EOF)
			return
		}
		switch token := token.(type) {
		case xml.StartElement:
			depth++
			text, nested = nil, depth > 2
		case xml.CharData:
			text = append(text, token...)
		case xml.EndElement:
			if depth--; depth == 1 && !nested {
				r.addText([]byte(token.Name.Local), bytes.TrimSpace(text))
			} else if depth == 1 {
				if known := r.admit([]byte(token.Name.Local)); known != nil {
					r.members = append(r.members, member{known, digest{'o', 1}, nil})
				}
			}
		}
	}
}

// admit returns nil for a member that is not compared.
func (r *bodyReader) admit(name []byte) *memberName {
	if r.met++; r.met > maxMembers {
		r.usable, r.doubt = false, "tooManyMembers"
		return nil
	}
	known, repeated := r.names.meet(name)
	if repeated {
		r.usable, r.doubt = false, "repeatedMember"
	}
	if known == nil || known.volatile {
		return nil
	}
	return known
}

func (r *bodyReader) addText(name, value []byte) {
	if known := r.admit(name); known != nil {
		r.members = append(r.members, member{known, r.ofText(value), value})
	}
}

func (r *bodyReader) ofJSON(value []byte) digest {
	switch value[0] {
	case 'n':
		return digest{'z', 0}
	case '"':
		d := r.ofText(httptext.JSONString(value))
		if d.kind != '?' {
			d.kind = 's'
		}
		return d
	case '{':
		return digest{'o', uint32(min(len(bytes.TrimSpace(value[1:]))-1, 1))}
	case '[':
		d := digest{kind: 'a'}
		httptext.JSONChildren(value, func(_, _ []byte) { d.hash++ })
		return d
	}
	return r.ofText(value)
}

// ofText passes over what servers tidy: case, spaces, punctuation and how a number is written.
func (r *bodyReader) ofText(text []byte) digest {
	d := digest{kind: 's'}
	r.plain = r.plain[:0]
	switch {
	case len(text) == 0:
		return d
	case string(text) == "false":
		return digest{'b', 0}
	case string(text) == "true":
		d.kind, r.plain = 'b', append(r.plain, text...)
	case schema.IsNumber(text) || isPadded(text):
		n, _ := strconv.ParseFloat(string(text), 64)
		if d.kind = 'n'; n == 0 {
			return d
		}
		// A fraction may have been stored in 32 bits.
		if n != math.Trunc(n) {
			n = float64(float32(n))
		}
		r.plain = strconv.AppendUint(r.plain, math.Float64bits(n), 16)
	case mask.Holds(text):
		return digest{'?', 0}
	default:
		for _, c := range text {
			if c >= utf8.RuneSelf || c-'0' < 10 {
				r.plain = append(r.plain, c)
			} else if c|0x20-'a' < 26 {
				r.plain = append(r.plain, c|0x20)
			}
		}
	}
	d.hash = uint32(key(r.plain))
	return d
}

// isPadded finds a number such as 007 or +7. A longer one is more likely a telephone's, and is compared as text.
func isPadded(text []byte) bool {
	return len(text) > 1 && len(text) <= 6 && (text[0] == '0' || text[0] == '+') && len(bytes.Trim(text[1:], "0123456789")) == 0
}

// rewritten finds a time of day, an IPv6 address, or a URL with such a host, a default port, a dot segment or a space.
var rewritten = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\d:\d\d:\d\d|^[[:xdigit:]]*:[[:xdigit:]]*:[[:xdigit:]:./]*$|://.*(\[|:(80|443)\b|/\.| )`)
})

// isPlain reports whether any server should keep the value as it came. Servers round fractions,
// rewrite dates and some addresses, cut long text, strip markup and take an empty string for none.
func isPlain(text []byte) bool {
	if schema.IsNumber(text) {
		n, _ := strconv.ParseFloat(string(text), 64)
		return math.Abs(n) < 1<<31 && n == math.Round(n*100)/100
	}
	if len(bytes.Trim(text, " +-.0123456789")) == 0 {
		// Of the numbers that JSON would write otherwise, the digest sees through 007 and +7, and not .5 or -07.
		if _, err := strconv.ParseFloat(string(bytes.TrimSpace(text)), 64); err == nil {
			return !bytes.ContainsAny(text, " -.")
		}
	}
	if len(text) > 100 || bytes.Contains(text, []byte(":")) && rewritten().Match(text) {
		return false
	}
	isTime := len(text) >= 5 && text[0]-'0' < 10 && (text[4] == '-' && text[3]-'0' < 10 || text[2] == ':' || text[2] == '/')
	return !isTime && bytes.ContainsFunc(text, func(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) }) &&
		!bytes.ContainsFunc(text, func(c rune) bool { return c < ' ' || c > '~' || strings.ContainsRune(`<>&"'\%`, c) })
}
