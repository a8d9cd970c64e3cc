package importer

import (
	"bytes"
	"encoding/base64"

	"github.com/rejudge/rejudge/capture/internal/jsonscan"
	"github.com/rejudge/rejudge/capture/run"
)

// batch is a stretch of a recording and the exchanges parsed from it. They point into its memory,
// which is used again once they are stored.
type batch struct {
	data []byte
	// rows are a database's, in place of data, and size is their bytes.
	rows []row
	size int
	// file is the path of data, if that is a whole file, and fileErr is why it cannot be used.
	file    string
	fileErr error
	// last marks the stretch that ends the input.
	last bool

	json    jsonscan.Cursor
	entries []entry
	skips   []skipped
	// records counts the source's entries, lines its lines, and used the bytes that they took.
	records, lines int64
	used           int
	// closed is set once the list of entries has ended, and finished once the tool has said it was done.
	closed, finished bool
	// flaw is why nothing can be read from flawAt on.
	flaw   string
	flawAt int

	decoded int
	// headers is where a list is put together, since its values may be going into the arena meanwhile.
	headers run.Headers
	knownTexts
	parsed chan struct{}
	weight int64
}

type entry struct {
	run.Exchange
	// record is its number in the batch. encoded marks a reply whose Content-Encoding is still on it.
	record  int64
	encoded bool
	// requestFile and replyFile are set for a body that has yet to be read.
	requestFile, replyFile bodyFile
}

type skipped struct {
	record int64
	offset int
	reason string
}

func (b *batch) reset() {
	b.json.Arena = b.json.Arena[:0]
	b.json.Reset(b.data)
	b.entries, b.skips = b.entries[:0], b.skips[:0]
	b.records, b.used, b.decoded, b.closed, b.finished, b.flaw = 0, 0, 0, false, false, ""
}

// begin adds an empty exchange, which holds until the next call. settle must follow.
func (b *batch) begin() *run.Exchange {
	b.entries, b.headers = append(b.entries, entry{record: b.records}), b.headers[:0]
	return &b.entries[len(b.entries)-1].Exchange
}

// settle keeps the exchange that was begun at offset, or skips it if there is a reason to.
func (b *batch) settle(offset int, reason string) {
	if reason != "" {
		b.drop()
		b.skips = append(b.skips, skipped{b.records, offset, reason})
	}
	b.records++
}

// newest is the entry that was begun last.
func (b *batch) newest() *entry { return &b.entries[len(b.entries)-1] }

func (b *batch) drop() { b.entries = b.entries[:len(b.entries)-1] }

func (b *batch) fail(offset int, cause string) { b.flaw, b.flawAt = cause, offset }

// decodeReply removes the Content-Encoding from the newest exchange. Bodies can grow a thousandfold,
// so past a budget that is left until each is stored.
func (b *batch) decodeReply() {
	e := b.newest()
	if e.encoded = b.decoded > run.MaxBody; !e.encoded {
		run.DecodeReply(&e.Exchange)
		b.decoded += len(e.Reply.Body)
	}
}

// knownTexts makes strings of values that mostly repeat, such as methods.
type knownTexts [256]string

func (known *knownTexts) text(value []byte) string {
	n := len(value)
	if n == 0 {
		return ""
	}
	slot := &known[byte(n*31)+value[0]*7+value[n/2]*3+value[n-1]]
	if *slot != string(value) {
		*slot = string(value)
	}
	return *slot
}

// keep copies bytes into the batch's own memory.
func (b *batch) keep(value []byte) []byte {
	return b.build(func(out []byte) []byte { return append(out, value...) })
}

// build returns what fill appends to the batch's own memory.
func (b *batch) build(fill func(out []byte) []byte) []byte {
	start := len(b.json.Arena)
	b.json.Arena = fill(b.json.Arena)
	return b.json.Arena[start:len(b.json.Arena):len(b.json.Arena)]
}

// addHeader adds to the list being put together. HTTP/2's pseudo-headers are no headers.
func (b *batch) addHeader(name, value []byte) {
	if len(name) > 0 && name[0] != ':' {
		b.headers = run.AppendHeader(b.headers, name, value)
	}
}

// takeHeaders gives m the list that has been put together.
func (b *batch) takeHeaders(m *run.Message, state run.State) {
	m.Headers, m.HeadersState = b.keep(b.headers), state
	b.headers = b.headers[:0]
}

func (b *batch) base64(text []byte) (decoded []byte, ok bool) {
	encoding := base64.StdEncoding
	if len(text)%4 != 0 && !bytes.ContainsAny(text, "=\r\n") {
		encoding = base64.RawStdEncoding
	}
	decoded = b.build(func(out []byte) []byte {
		out, err := encoding.AppendDecode(out, text)
		ok = err == nil
		return out
	})
	return decoded, ok
}
