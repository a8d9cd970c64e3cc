// Package unique counts distinct server errors. The field has no one meaning of "distinct", so there
// is a counter for each named criterion: RESTgym's word similarity, and ARAT-RL's key. The criterion by
// message is that of the package message.
//
// These two reproduce other people's scripts, faults included, so that numbers can be set beside
// published ones.
package unique

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Rule is how RESTgym treats the errors of one API.
type Rule struct {
	// Threshold is the least similarity at which a message joins a bucket.
	Threshold float64
	reduction reduction
}

type reduction uint8

const (
	wholeBody reduction = iota
	htmlBody
	firstLineLetters
	withoutJSONMarks
	messageWithoutBrackets
	longMessage
	anyMessage
	titleAndDetail
)

// RuleFor returns the rule for an API by RESTgym's name for it. old asks for version 2.0.1 in place
// of the later one; an API that 2.0.1 refuses gets the later rule.
func RuleFor(api string, old bool) Rule {
	switch {
	case old && api == "newbee":
		return Rule{0.7, longMessage}
	case old && (api == "scs" || api == "ncs"):
		return Rule{0, wholeBody}
	}
	switch api {
	case "features-service":
		return Rule{0.8, htmlBody}
	case "languagetool":
		return Rule{0.8, firstLineLetters}
	case "person-controller":
		return Rule{0.9, withoutJSONMarks}
	case "market":
		return Rule{0.7, messageWithoutBrackets}
	case "blog", "user-management":
		return Rule{0.7, longMessage}
	case "erc20":
		return Rule{0.8, anyMessage}
	case "gestao-hospital":
		return Rule{0.7, anyMessage}
	case "pet-clinic":
		return Rule{0.7, titleAndDetail}
	case "project-tracking-system":
		return Rule{0.9, wholeBody}
	}
	return Rule{0.7, wholeBody}
}

// errNotText is where RESTgym's analysis of a run fails.
var errNotText = errors.New("an error's message is not a string, for which RESTgym gives no number")

type patterns struct{ single, double, nonLetters, widestBrackets, brackets, parentheses, singleInLine, javaLine *regexp.Regexp }

var compiled = sync.OnceValue(func() patterns {
	c := regexp.MustCompile
	return patterns{
		c(`'[^']*'`), c(`"[^"]*"`), c(`[^a-zA-Z]+`), c(`\[.*\]`),
		c(`\[.*?\]`), c(`\(.*?\)`), c(`'.*?'`), c(`[\pL\pN_]+\.java:\p{Nd}+`),
	}
})

// message reduces a body to the text whose words are compared.
func (r Rule) message(body string) (string, error) {
	switch r.reduction {
	case htmlBody:
		if from, to := strings.Index(body, "<body>"), strings.Index(body, "</body>"); from >= 0 && to >= 0 {
			return body[from:max(from, to)], nil
		}
	case firstLineLetters:
		line, _, _ := strings.Cut(body, "\n")
		line = strings.ReplaceAll(strings.TrimPrefix(line, "Error: Internal Error: "), "(''' (code 39))", "( (code 39))")
		p := compiled()
		return p.nonLetters.ReplaceAllString(p.double.ReplaceAllString(p.single.ReplaceAllString(line, " "), " "), " "), nil
	case withoutJSONMarks:
		return strings.Map(func(c rune) rune {
			if strings.ContainsRune(`":{}[],`, c) {
				return ' '
			}
			return c
		}, body), nil
	case messageWithoutBrackets, anyMessage:
		if raw, found := members(body)["message"]; found {
			if body, found = asString(raw); !found {
				return "", errNotText
			}
		}
		if r.reduction == messageWithoutBrackets {
			return compiled().widestBrackets.ReplaceAllString(body, ""), nil
		}
	case longMessage:
		if message, _ := asString(members(body)["message"]); isLong(message) {
			return message, nil
		}
	case titleAndDetail:
		top := members(body)
		title, hasTitle := asString(top["title"])
		detail, hasDetail := asString(top["detail"])
		if both := title + " " + detail; hasTitle && hasDetail && isLong(both) {
			return both, nil
		}
	}
	return body, nil
}

// members is nil unless the text is a JSON object.
func members(text string) (top map[string]json.RawMessage) {
	if json.Unmarshal([]byte(text), &top) != nil {
		return nil
	}
	return top
}

func asString(raw json.RawMessage) (text string, isString bool) {
	isString = len(raw) > 0 && raw[0] == '"' && json.Unmarshal(raw, &text) == nil
	return text, isString
}

func isLong(text string) bool { return utf8.RuneCountInString(strings.TrimFunc(text, isSpace)) > 4 }

// isSpace is Python's white space.
func isSpace(c rune) bool {
	if c < utf8.RuneSelf {
		return c == ' ' || '\t' <= c && c <= '\r' || 0x1c <= c && c <= 0x1f
	}
	return unicode.IsSpace(c)
}
