package importer

import (
	"bytes"
	"slices"

	"github.com/rejudge/rejudge/capture/internal/jsonscan"
	"github.com/rejudge/rejudge/capture/run"
)

const cutShort = "the file is cut short"

// outline walks the outer levels of one large JSON value, down to its list of entries. Like a
// cursor, it keeps its first error and then does nothing.
type outline struct {
	*session
	in  *stream
	err error
}

// step reads something small. It tries again with more text for as long as read runs out.
func (o *outline) step(read func(c *jsonscan.Cursor)) {
	var c jsonscan.Cursor
	for want := 1; o.err == nil; want = max(2*len(o.in.pending), 32<<10) {
		c.Reset(o.in.peek(want))
		read(&c)
		cause, at := c.Flaw()
		switch {
		case c.OK():
			o.in.take(c.Offset())
			o.err = o.ctx.Err()
			return
		case !c.Short():
			o.err = o.damage(o.in.place(o.in.pending[:at]), notJSON(cause))
		case o.in.ended:
			o.err = o.damage(o.in.place(o.in.pending), cutShort)
		case len(o.in.pending) >= MaxRecord:
			o.err = o.damage(o.in.place(nil), recordTooLong)
		}
	}
}

func notJSON(cause string) string { return "this is not JSON: " + cause }

func (o *outline) ask(question func(c *jsonscan.Cursor) bool) (yes bool) {
	o.step(func(c *jsonscan.Cursor) { yes = question(c) })
	return yes && o.err == nil
}

func (o *outline) atList() bool {
	return o.ask(func(c *jsonscan.Cursor) bool {
		if c.AtEnd() {
			c.Fail("a value is missing")
		}
		return c.Peek() == '['
	})
}

// members calls visit for each member of an object. It must read the value.
func (o *outline) members(visit func(key string)) {
	for more := o.ask((*jsonscan.Cursor).Object); more; more = o.ask((*jsonscan.Cursor).More) {
		var key string
		if o.step(func(c *jsonscan.Cursor) { key = string(c.Key()) }); o.err == nil {
			visit(key)
		}
	}
}

// skip passes over a value, and over a list an element at a time: it may be as long as the recording.
func (o *outline) skip() {
	if !o.atList() {
		o.step((*jsonscan.Cursor).Skip)
		return
	}
	for more := o.ask((*jsonscan.Cursor).Array); more; more = o.ask((*jsonscan.Cursor).Next) {
		o.step((*jsonscan.Cursor).Skip)
	}
}

// finish checks that nothing follows the value. A second recording there would be lost unseen.
func (o *outline) finish() error {
	for o.err == nil && len(o.in.peek(32<<10)) > 0 {
		if o.in.take(jsonscan.SkipSpace(o.in.pending, 0)); len(o.in.pending) > 0 {
			return o.damage(o.in.place(nil), "more text follows the end of the recording")
		}
		o.err = o.ctx.Err()
	}
	return o.err
}

// entries stores the list at the cursor. read returns why an entry cannot be used, if it cannot.
//
// Finding where entries end would take as long as parsing them, so batches are cut where an object
// begins with the first entry's first name. If that was no entry, the batch before it does not
// parse to its end, and readEntries goes on from there.
func (o *outline) entries(noun string, read func(*batch, *run.Exchange) string, store func(*entry) error) {
	if !o.ask((*jsonscan.Cursor).Array) {
		return
	}
	var first jsonscan.Cursor
	first.Reset(o.in.peek(4096))
	first.Object()
	name := slices.Concat([]byte(`"`), first.Key(), []byte(`"`))
	o.err = o.readEntries(o.in, layout{
		noun: noun, guessed: true, store: store,
		boundary: func(data []byte) int { return lastObjectWith(data, name) },
		parse:    func(b *batch) { parseElements(b, read) },
	})
}

// lastObjectWith returns the offset after the comma in the last `},{"name"`.
func lastObjectWith(data, name []byte) int {
	for {
		at := bytes.LastIndex(data, name)
		if at < 0 {
			return 0
		}
		data = data[:at]
		before, opens := bytes.CutSuffix(bytes.TrimRight(data, " \t\r\n"), []byte("{"))
		before = bytes.TrimRight(before, " \t\r\n")
		if opens && bytes.HasSuffix(before, []byte(",")) {
			return len(before)
		}
	}
}

func parseElements(b *batch, read func(*batch, *run.Exchange) string) {
	c := &b.json
	for !b.closed && (b.used < len(b.data) || b.last) {
		reason := read(b, b.begin())
		more := c.Next()
		if cause, at := c.Flaw(); cause != "" {
			b.drop()
			if !c.Short() {
				b.fail(at, notJSON(cause))
			} else if b.last {
				b.fail(at, cutShort)
			}
			return
		}
		b.settle(b.used, reason)
		b.used, b.closed = c.Offset(), !more
	}
}

// lineBoundary cuts after the last line end.
func lineBoundary(data []byte) int { return bytes.LastIndexByte(data, '\n') + 1 }

// parseLines reads one JSON value after another. read begins and settles any exchanges in it.
func parseLines(b *batch, read func(b *batch, offset int)) {
	for c := &b.json; !c.AtEnd(); {
		start, entries, skips := c.Offset(), len(b.entries), len(b.skips)
		read(b, start)
		if cause, at := c.Flaw(); cause != "" {
			b.entries, b.skips = b.entries[:entries], b.skips[:skips]
			// A line that breaks off shows as a flaw somewhere in the next.
			end := start + indexOrEnd(b.data[start:], '\n')
			switch {
			case c.Short() && b.last && end >= len(b.data)-1:
				b.fail(end, cutShort)
			case c.Short() && b.last && string(bytes.TrimSpace(b.data[start:end])) == "{":
				// The value is spread over many lines.
				b.fail(len(b.data), cutShort)
			case at > end:
				b.fail(end, "the line breaks off")
			default:
				b.fail(at, notJSON(cause))
			}
			return
		}
	}
}

func indexOrEnd(data []byte, c byte) int {
	if i := bytes.IndexByte(data, c); i >= 0 {
		return i
	}
	return len(data)
}
