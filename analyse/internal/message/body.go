package message

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rejudge/rejudge/capture/httptext"
)

// The names of members, in lower case and without underscores.
var (
	// tellingNames are the usual ones for what went wrong.
	tellingNames = set(`message messages msg error errors errormessage errormsg errordescription detail details
		description title reason cause exception type code errorcode stack trace stacktrace traceback`)
	// varyingNames differ for every request.
	varyingNames = set("timestamp time date id traceid requestid correlationid path instance url")
	codeNames    = set("code errorcode errno error")
)

func set(words string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		members[word] = true
	}
	return members
}

func memberName(s httptext.Scalar) string {
	return strings.ReplaceAll(strings.ToLower(string(s.Name)), "_", "")
}

var (
	unseenMarkup = regexp.MustCompile(`(?is)<style\b.*?</style>|<script\b.*?</script>|<!--.*?-->`)
	lineBreakTag = regexp.MustCompile(`(?i)<br\s*/?>|</?(pre|p|li|div|h\d)\b[^>]*>`)
	tag          = regexp.MustCompile(`</?[A-Za-z!?][^<>]*>`)
)

// said returns the part of a body that says what went wrong.
func said(body []byte) string {
	if isJSON(body) {
		return withOneFrame(strings.Join(jsonTexts(body), "\n"))
	}
	text := string(body)
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("<")) {
		text = unseenMarkup.ReplaceAllString(text, "")
		text = lineBreakTag.ReplaceAllString(text, "\n")
		text = tag.ReplaceAllString(text, " ")
		text = strings.NewReplacer("&nbsp;", " ", "&quot;", `"`, "&#34;", `"`).Replace(text)
	}
	return withOneFrame(text)
}

// jsonStart passes over plain text that begins with a bracket, such as "[ERROR] disk full".
var jsonStart = regexp.MustCompile(`^\x{feff}?\s*(\{\s*["}]|\[\s*["{\]]|"(\\.|[^"\\])*"\s*$)`)

// isJSON does not ask for valid JSON, since a body may have been cut.
func isJSON(body []byte) bool { return jsonStart.Match(body) }

// jsonTexts returns the strings under the usual names for a message or, if there are none, all that do not vary.
func jsonTexts(body []byte) []string {
	var telling, others []string
	for s := range httptext.JSONScalars(body) {
		if s.IsName || !s.Quoted {
			continue
		}
		switch name := memberName(s); {
		case tellingNames[name]:
			telling = append(telling, string(s.Text(body)))
		case !varyingNames[name]:
			others = append(others, string(s.Text(body)))
		}
	}
	if len(telling) == 0 {
		return others
	}
	return slices.Compact(telling)
}

var errorCode = regexp.MustCompile(`^-?([A-Z]+[-_]?)?\d{1,6}$`)

// codes returns the API's own error codes, such as 1062 or E4001, which would otherwise go as any number does.
func codes(body []byte, status int) (found []word) {
	if !isJSON(body) {
		return nil
	}
	for s := range httptext.JSONScalars(body) {
		if s.IsName || !codeNames[memberName(s)] {
			continue
		}
		if code := string(s.Text(body)); errorCode.MatchString(code) && code != strconv.Itoa(status) && code != "0" {
			found = append(found, word{text: code, isCode: true})
		}
	}
	return found
}
