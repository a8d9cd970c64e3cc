package wire

import "encoding/binary"

// MessageCounter counts the messages in one direction of a WebSocket, by the frame heads of RFC 6455,
// section 5.2. It keeps nothing of them.
type MessageCounter struct {
	head []byte
	// skip is how much of the present frame's payload is still to come.
	skip uint64
}

// Feed takes the next bytes, and returns how many messages' last frames begin in them.
func (c *MessageCounter) Feed(b []byte) (messages int) {
	for len(b) > 0 {
		if c.skip > 0 {
			n := min(c.skip, uint64(len(b)))
			c.skip, b = c.skip-n, b[n:]
			continue
		}
		c.head, b = append(c.head, b[0]), b[1:]
		length, whole := payloadLength(c.head)
		if !whole {
			continue
		}
		const final, control = 0x80, 0x08
		if c.head[0]&final != 0 && c.head[0]&control == 0 {
			messages++
		}
		c.head, c.skip = c.head[:0], length
	}
	return messages
}

// payloadLength reads a frame's head, if all of it has come.
func payloadLength(head []byte) (length uint64, whole bool) {
	const masked, twoBytes, eightBytes = 0x80, 126, 127
	if len(head) < 2 {
		return 0, false
	}
	rest := len(head) - 2
	if head[1]&masked != 0 {
		rest -= 4
	}
	switch short := head[1] &^ masked; {
	case short == twoBytes && rest == 2:
		return uint64(binary.BigEndian.Uint16(head[2:])), true
	case short == eightBytes && rest == 8:
		return binary.BigEndian.Uint64(head[2:]), true
	default:
		return uint64(short), short < twoBytes && rest == 0
	}
}
