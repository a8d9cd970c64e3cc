package run

import (
	"encoding/binary"
	"time"
)

// A journal of format 1 has no heading. Each record is five numbers, twenty texts and six byte strings, in
// the order of the lists here, which must never change.

func (x *Exchange) setNumbers(n [5]int64) {
	if x.SentAt = (time.Time{}); n[0] != 0 {
		x.SentAt = time.UnixMicro(n[0]).UTC()
	}
	x.Elapsed, x.Timed = time.Duration(max(0, n[1])), n[1] >= 0
	x.Status, x.Request.FullLength, x.Reply.FullLength = int(n[2]), n[3], n[4]
}

func (x *Exchange) texts() [20]*string {
	return [...]*string{
		&x.Method, &x.Origin, &x.Target, &x.Protocol,
		(*string)(&x.Request.HeadersState), (*string)(&x.Request.BodyState),
		(*string)(&x.Outcome), &x.StatusText, (*string)(&x.Ending), &x.Reason, (*string)(&x.TimedOut),
		(*string)(&x.Reply.HeadersState), (*string)(&x.Reply.BodyState),
		&x.Caller, &x.SourceID, &x.Operation, (*string)(&x.Intent), &x.Mutation, &x.Series, &x.Labels,
	}
}

func (x *Exchange) byteStrings() [6]*[]byte {
	return [...]*[]byte{
		(*[]byte)(&x.Request.Headers), &x.Request.Body, (*[]byte)(&x.Request.Trailers),
		(*[]byte)(&x.Reply.Headers), &x.Reply.Body, (*[]byte)(&x.Reply.Trailers),
	}
}

// cutFormat1Record reads the first record of b into x, whose bytes then point into b.
func cutFormat1Record(b []byte, x *Exchange) (rest []byte, ok bool) {
	var numbers [5]int64
	for i := range numbers {
		var width int
		if numbers[i], width = binary.Varint(b); width <= 0 {
			return nil, false
		}
		b = b[width:]
	}
	x.setNumbers(numbers)
	var value []byte
	for _, s := range x.texts() {
		if value, b, ok = cutCounted(b); !ok {
			return nil, false
		}
		// Most texts are those of the record before, and then nothing is allocated.
		if *s != string(value) {
			*s = string(value)
		}
	}
	for _, s := range x.byteStrings() {
		if *s, b, ok = cutCounted(b); !ok {
			return nil, false
		}
	}
	return b, true
}

func cutCounted(b []byte) (value, rest []byte, ok bool) {
	n, width := binary.Uvarint(b)
	if width <= 0 || n > uint64(len(b)-width) {
		return nil, nil, false
	}
	return b[width:][:n], b[width:][n:], true
}
