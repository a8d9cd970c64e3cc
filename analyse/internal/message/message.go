// Package message reads what a server error says, without the ids, times, secrets and echoed input that differ from
// one occurrence to the next. It is the one criterion by which problems, studies and queries tell such errors apart.
//
// It looks at one exchange at a time. The named query messages finishes the work with what only the whole run shows.
package message

import (
	"fmt"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
)

// Message is what one reply says.
type Message struct {
	// Text has the words that are left, and Words counts them. A long text is cut, and ends in a hash of all of it.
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

	text, ownCodes := Text(x.Reply.Body), codes(x.Reply.Body, x.Status)
	words := append(split(text), ownCodes...)
	if len(words) == 0 {
		return Message{Generic: true}
	}
	left := withoutEchoes(split(withoutRequest(text, &x)), v.inputs(&x, template))
	left = append(left, ownCodes...)
	return Message{
		Text:    shortened(spell(left)),
		Words:   len(left),
		Key:     xxh3.HashString(spell(words)),
		Generic: isGeneric(left),
	}
}

// Text returns the part of a reply's body that says what went wrong, unescaped, with nothing masked or taken out.
func Text(body []byte) string { return unescape(said(head(body))) }

func head(body []byte) []byte { return body[:min(len(body), mostRead)] }

func shortened(text string) string {
	if len(text) <= longestText {
		return text
	}
	return fmt.Sprintf("%s… (%08x)", strings.ToValidUTF8(text[:longestText], ""), uint32(xxh3.HashString(text)))
}
