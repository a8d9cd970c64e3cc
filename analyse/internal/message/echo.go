package message

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
)

// Vocabulary tells an API's own names from those that a request makes up. It is safe for concurrent use.
type Vocabulary struct {
	// words are those of the document, and nil without one. They are gathered when the first error is met.
	words func() map[string]bool
	// headers are the document's header parameters, in lower case.
	headers map[string]bool
	schemes []mask.Scheme
}

// NewVocabulary takes a document, or nil.
func NewVocabulary(d *contract.Document) *Vocabulary {
	v := &Vocabulary{headers: map[string]bool{}}
	if d == nil {
		return v
	}
	v.schemes = d.MaskSchemes()
	v.words = sync.OnceValue(func() map[string]bool {
		words := map[string]bool{}
		for _, data := range d.Source.Files {
			for name := range bytes.FieldsFuncSeq(data, func(c rune) bool { return !isInWord(c) }) {
				if !words[string(name)] {
					words[string(name)] = true
				}
			}
		}
		return words
	})
	for _, o := range d.Operations {
		for _, parameter := range o.Parameters {
			if parameter.In == "header" {
				v.headers[strings.ToLower(parameter.Name)] = true
			}
		}
	}
	return v
}

var plainName = regexp.MustCompile(`^[a-z][A-Za-z_-]+$`)

// isOwn reports whether a member's or parameter's name is the API's. Without a document, any plain name is.
func (v *Vocabulary) isOwn(name string) bool {
	if v.words == nil {
		return plainName.MatchString(name)
	}
	return v.words()[name]
}

// withoutRequest takes out the request's address and body. They have the API's own names among their words, so they
// count only where they stand as they were sent.
func withoutRequest(text string, x *run.Exchange) string {
	for _, whole := range []string{x.URL(), x.Target, httptext.Path(x.Target), string(x.Request.Body)} {
		if whole = unescape(whole); len(whole) > 1 && wordLength(whole) < len(whole) {
			text = withoutWhole(withoutWhole(text, x.Method+" "+whole), whole)
		}
	}
	return text
}

// withoutWhole leaves /pets where it is only the start of /petstore.
func withoutWhole(text, whole string) string {
	pieces := strings.Split(text, whole)
	for i := 1; i < len(pieces); i++ {
		if wordLength(pieces[i]) > 0 {
			pieces[i] = whole + pieces[i]
		} else {
			pieces[i] = " " + pieces[i]
		}
	}
	return strings.Join(pieces, "")
}

// inputs returns every text of a request that a reply may echo by itself.
func (v *Vocabulary) inputs(x *run.Exchange, template string) []string {
	path, query, _ := strings.Cut(x.Target, "?")
	contentType := string(x.Request.Headers.Get("Content-Type"))
	texts := []string{contentType, httptext.Essence(contentType)}
	texts = append(texts, v.pathInputs(path, template)...)
	field := func(name, value string) bool {
		if !v.isOwn(name) {
			texts = append(texts, name)
		}
		texts = append(texts, value)
		return true
	}
	httptext.DecodedFields(query)(field)
	for name, value := range x.Request.Headers.All() {
		// Clients add headers of their own, whose words are nobody's input.
		if len(v.headers) > 0 && v.headers[strings.ToLower(string(name))] {
			texts = append(texts, string(value))
		}
	}
	if httptext.IsForm(httptext.Essence(contentType)) {
		httptext.Form(contentType, x.Request.Body)(field)
		return texts
	}
	for s := range httptext.JSONScalars(x.Request.Body) {
		if text := string(s.Text(x.Request.Body)); s.Quoted && (!s.IsName || !v.isOwn(text)) {
			texts = append(texts, text)
		}
	}
	return texts
}

func (v *Vocabulary) pathInputs(path, template string) (texts []string) {
	declared, segments := strings.Split(template, "/"), strings.Split(path, "/")
	for i, segment := range segments {
		// Counted from the end, since the template lacks the base path.
		at := len(declared) - len(segments) + i
		isParameter := at >= 0 && strings.Contains(declared[at], "{")
		if isParameter || template == "" && (v.words == nil || !v.isOwn(segment)) {
			texts = append(texts, segment)
		}
	}
	return texts
}

// mostTried is how many inputs that begin with the same word are tried at one place.
const mostTried = 64

// withoutEchoes takes out each stretch of a message that has the words of one input, in their order.
func withoutEchoes(words []word, inputs []string) (left []word) {
	byFirst := map[string][][]word{}
	for _, input := range inputs {
		if sent := split(unescape(input)); len(sent) > 0 && len(byFirst[sent[0].text]) < mostTried {
			byFirst[sent[0].text] = append(byFirst[sent[0].text], sent)
		}
	}
	afterEcho := false
	for len(words) > 0 {
		echo := 0
		for _, sent := range byFirst[words[0].text] {
			if len(sent) <= len(words) && slices.EqualFunc(sent, words[:len(sent)], sameText) {
				echo = max(echo, len(sent))
			}
		}
		if echo == 0 {
			kept := words[0]
			if afterEcho {
				kept.joint = 0
			}
			left = append(left, kept)
		}
		afterEcho = echo > 0
		words = words[max(1, echo):]
	}
	return left
}

func sameText(a, b word) bool { return a.text == b.text }
