package mask

import (
	"strings"

	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/run"
)

// isMultipart goes by a first line that is a boundary, with a part's header after it.
func isMultipart(text []byte) bool {
	start := skip(text, 0, isSpace)
	if !standsAt(text, start, "--") {
		return false
	}
	const header = "Content-"
	next := text[skip(text, until(text, start, "\n"), isSpace):]
	return len(next) > len(header) && run.SameName(next[:len(header)], header)
}

// multipart reads a body whose first line is its boundary. mime/multipart gives no offsets, and
// no part of a body that is flawed.
func (r *reader) multipart(text []byte) {
	first := skip(text, 0, isSpace)
	firstEnd := until(text, first, "\r\n")
	boundary := "\n" + string(text[first:firstEnd])
	atOAuth := isOAuth(r.ownPath, text)
	for start := firstEnd; start < len(text); {
		end := untilText(text, start, boundary)
		r.part(text, span{start, end}, atOAuth)
		start = end + len(boundary)
	}
}

func (r *reader) part(text []byte, at span, atOAuth bool) {
	part := at.of(text)
	headEnd := min(untilText(part, 0, "\n\r\n"), untilText(part, 0, "\n\n"))
	if headEnd == len(part) {
		r.within(text, at, nil, (*reader).prose)
		return
	}
	content := span{at.start + until(part, headEnd+1, "\n") + 1, at.end}
	if content.end > content.start && text[content.end-1] == '\r' {
		content.end--
	}
	name := partName(part[:headEnd])
	r.meet([]byte(name))
	m := r.member([]byte(name))
	if name == "code" && atOAuth {
		m = oauthCode
	}
	if !r.named(m, content, content.of(text), false) {
		r.within(text, content, nil, (*reader).any)
	}
}

func partName(head []byte) string {
	unfolded := strings.NewReplacer("\r\n ", " ", "\n ", " ", "\r\n\t", " ").Replace(string(head))
	name, _ := httptext.Parameter(string(run.Headers(unfolded).Get("Content-Disposition")), "name")
	return name
}
