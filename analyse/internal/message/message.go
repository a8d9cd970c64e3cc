// Package message reads what a server error says, without the ids, times, secrets and echoed input that differ from
// one occurrence to the next. It is the one criterion by which problems, studies and queries tell such errors apart.
//
// It looks at one exchange at a time. The named query messages finishes the work with what only the whole run shows.
package message

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
)

// Message is what one reply says.
type Message struct {
	// Text has the words that are left, and Words counts them. A long text is cut, and gets a hash of all of it.
	Text  string
	Words int
	// Key is a hash of the words with the echoes still among them. A request may hold one of the message's own words
	// by chance, so of the replies with one Key, that with the most Words has the true Text.
	Key uint64
	// Generic means that the words would fit any failure, as "Internal Server Error" does.
	Generic bool
}

const (
	// mostRead is how much of a body is read. Whatever tells two errors apart comes well within it.
	mostRead = 64 << 10
	// longestText is how many bytes of a message are spelt out.
	longestText = 300
)

// Read returns the message of a reply. template is that of the request's operation, or empty.
func (v *Vocabulary) Read(recorded *run.Exchange, template string) Message {
	x := *recorded
	x.Request.Body, x.Reply.Body = head(x.Request.Body), head(x.Reply.Body)
	mask.Share(&x, v.schemes...)

	told := said(x.Reply.Body)
	// The frame and the codes are the server's own, whatever the request held.
	ending := slices.Concat(told.frameWords(), codes(x.Reply.Body, x.Status))
	whole := unescape(told.text)
	text := withoutData(whole)
	left := split(text)
	words := slices.Concat(left, ending)
	if len(words) == 0 {
		return Message{Generic: true}
	}
	if shorter := withoutRequest(text, &x); shorter != text {
		left = split(shorter)
	}
	inputs := v.inputs(&x, template)
	left = withoutEchoes(left, inputs)
	if text != whole {
		// What looks like quoted data may be a piece of an echo, such as ' OR 'a'='a, which is only found whole.
		uncut := withoutEchoes(split(withoutRequest(whole, &x)), inputs)
		if len(uncut) < len(left) {
			left = uncut
		}
	}
	left = append(left, ending...)
	return Message{
		Text:    shortened(spell(left)),
		Words:   len(left),
		Key:     xxh3.HashString(spell(words)),
		Generic: isGeneric(left),
	}
}

// Text returns the part of a reply's body that says what went wrong, unescaped, with nothing masked or taken out.
func Text(body []byte) string { return unescape(said(head(body)).String()) }

func head(body []byte) []byte { return body[:min(len(body), mostRead)] }

// lastFrame fits the frame at the end of a message, with the error codes that follow it.
var lastFrame = regexp.MustCompile(` at \S{1,80}:\d{1,9}( \S{0,16}\d){0,3}$`)

// shortened keeps the frame out of the hash, so that a baseline can tell a moved line from another message.
func shortened(text string) string {
	if len(text) <= longestText {
		return text
	}
	frame := lastFrame.FindString(text)
	rest := strings.TrimSuffix(text, frame)
	if len(rest) <= longestText {
		return text
	}
	start := strings.ToValidUTF8(rest[:longestText], "")
	return fmt.Sprintf("%s… (%08x)%s", start, uint32(xxh3.HashString(rest)), frame)
}
