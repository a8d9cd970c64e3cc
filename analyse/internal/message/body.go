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
	tellingNames = set("err errors title type code errorcode errortype exceptiontype stack trace")
	// tellingEndings are names too, and may have a word before them, as in debugMessage and innerException.
	tellingEndings = strings.Fields(`message messages msg error description detail details reason cause exception
		stacktrace backtrace traceback`)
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

func memberName(name []byte) string {
	return strings.ReplaceAll(strings.ToLower(string(name)), "_", "")
}

var (
	unseenMarkup = regexp.MustCompile(`(?is)<style\b.*?</style>|<script\b.*?</script>|<textarea\b.*?(</textarea>|$)|<!--.*?-->`)
	// traceComment is how Flask's debug page repeats its trace as plain text, without the source that it shows around it.
	traceComment = regexp.MustCompile(`(?s)<!--\s*(Traceback \(most recent call last\).*)-->`)
	lineBreakTag = regexp.MustCompile(`(?i)<br\s*/?>|</?(pre|p|li|div|h\d)\b[^>]*>`)
	tag          = regexp.MustCompile(`</?[A-Za-z!?][^<>]*>`)
)

// said returns the part of a body that says what went wrong.
func said(body []byte) account {
	if isJSON(body) {
		return withOneFrame(strings.Join(jsonTexts(body), "\n"))
	}
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("<")) {
		return withOneFrame(pageText(string(body)))
	}
	return withOneFrame(string(body))
}

func pageText(page string) string {
	if trace := traceComment.FindStringSubmatch(page); trace != nil {
		return trace[1]
	}
	page = unseenMarkup.ReplaceAllString(page, "")
	page = lineBreakTag.ReplaceAllString(page, "\n")
	page = tag.ReplaceAllString(page, " ")
	return strings.NewReplacer("&nbsp;", " ", "&quot;", `"`, "&#34;", `"`).Replace(page)
}

// jsonStart passes over plain text that begins with a bracket, such as "[ERROR] disk full".
var jsonStart = regexp.MustCompile(`^\x{feff}?\s*(\{\s*["}]|\[\s*["{\]]|"(\\.|[^"\\])*"\s*$)`)

// isJSON does not ask for valid JSON, since a body may have been cut.
func isJSON(body []byte) bool { return jsonStart.Match(body) }

// jsonTexts returns the strings under the usual names for a message or, if there are none, all that do not vary. If
// those say nothing, the sentences under other names are added.
func jsonTexts(body []byte) []string {
	var telling, frames, others []string
	var file string
	for s := range httptext.JSONScalars(body) {
		if s.IsName {
			continue
		}
		name, text := memberName(s.Name), string(s.Text(body))
		switch {
		case name == "line" && file != "":
			// PHP gives a frame as two members.
			frames = append(frames, "at "+file+":"+text)
			file = ""
		case !s.Quoted:
		case isTelling(name) && !describesRecord(s):
			telling = append(telling, text)
		case name == "file" && isSourcePath(text):
			file = text
		case !varyingNames[name]:
			others = append(others, text)
		}
	}
	if len(telling) == 0 {
		return slices.Concat(others, frames)
	}
	sentences := slices.DeleteFunc(others, isSingleWord)
	if len(sentences) > 0 && isGeneric(split(strings.Join(telling, " "))) {
		telling = append(telling, sentences...)
	}
	return slices.Concat(slices.Compact(telling), frames)
}

func isTelling(name string) bool {
	return tellingNames[name] || slices.ContainsFunc(tellingEndings, func(end string) bool { return strings.HasSuffix(name, end) })
}

// describesRecord is true of a title or description that belongs to stored data, as in product.shortDescription.
func describesRecord(s httptext.Scalar) bool {
	name := memberName(s.Name)
	isCaption := name == "title" || strings.HasSuffix(name, "description") && !strings.Contains(name, "error")
	return isCaption && len(s.Parent) > 0 && !isTelling(memberName(s.Parent))
}

func isSourcePath(path string) bool {
	return sourceExtensions[path[strings.LastIndexByte(path, '.')+1:]]
}

// isSingleWord finds what may be a host's name or a reference, and would differ from one reply to the next.
func isSingleWord(text string) bool { return !strings.Contains(text, " ") }

var errorCode = regexp.MustCompile(`^-?([A-Z]+[-_]?)?\d{1,6}$`)

// codes returns the API's own error codes, such as 1062 or E4001, which would otherwise go as any number does.
func codes(body []byte, status int) (found []word) {
	if !isJSON(body) {
		return nil
	}
	for s := range httptext.JSONScalars(body) {
		if s.IsName || !codeNames[memberName(s.Name)] {
			continue
		}
		if code := string(s.Text(body)); errorCode.MatchString(code) && code != strconv.Itoa(status) && code != "0" {
			found = append(found, word{text: code, isCode: true})
		}
	}
	return found
}
