package mask

import (
	"bytes"
	"encoding/json"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/run"
)

// bodyField decodes a compressed body. It is stored that way only if it turns out to hold a secret.
func bodyField(message *run.Message, inRequest bool) field {
	f := field{syntax: bodySyntax, text: message.Body, inRequest: inRequest, message: message, state: message.BodyState}
	if message.BodyState != run.Decoded && message.Headers.Get("Content-Encoding") != nil {
		// What cannot be decoded is read as it is.
		plain := *message
		err := plain.Decode()
		f.text = plain.Body
		if message.BodyState == run.Whole && (err == nil || !bytes.Equal(plain.Body, message.Body)) {
			f.state = plain.BodyState
		}
	}
	if f.charset = charsetOf(f.text, message.Headers); f.charset != nil {
		// The decoder replaces what it cannot read, and does not fail.
		f.text, _ = f.charset.NewDecoder().Bytes(f.text)
	}
	return f
}

// charsetOf returns the encoding of a body in UTF-16 or Latin-1, or nil. A fuzzer names a charset
// for text in UTF-8 too, so the bytes must agree. A byte-order mark stays part of the text.
func charsetOf(body []byte, headers run.Headers) encoding.Encoding {
	named := func(prefix string) bool {
		charset, _ := httptext.Parameter(string(headers.Get("Content-Type")), "charset")
		return strings.HasPrefix(strings.ToLower(charset), prefix)
	}
	switch {
	case len(body) < 2:
		return nil
	case standsAt(body, 0, "\xfe\xff"), body[0] == 0 && named("utf-16"):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case standsAt(body, 0, "\xff\xfe"), body[1] == 0 && named("utf-16"):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case !utf8.Valid(body) && (named("iso-8859-1") || named("windows-1252")):
		return charmap.ISO8859_1
	}
	return nil
}

// setBody stores a masked body. It can no longer be judged once it is altered in more than its
// strings: a number has become a string, or a flaw has gone with the secret that it was in.
func (f *field) setBody(text []byte, altered bool) {
	f.message.BodyState = f.state
	if f.state.Complete() && (altered || !json.Valid(f.text) && json.Valid(text)) {
		f.message.BodyState = run.Lossy
	}
	if f.charset != nil {
		// Labels are ASCII, and the rest came from this charset, so the encoder does not fail.
		text, _ = f.charset.NewEncoder().Bytes(text)
	}
	f.message.Body = text
}
