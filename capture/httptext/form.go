package httptext

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"mime/multipart"
	"strings"
)

// Field is one name and value of a query, a form or a list of cookies, as they were written.
type Field struct {
	Name, Value string
	// ValueAt is the offset of the value in the text that was read.
	ValueAt int
	// Bare means that the field has no equals sign.
	Bare bool
}

// Fields yields the fields of a query or a form in order, repeats included.
func Fields(text string) iter.Seq[Field] { return split(text, "&") }

// DecodedFields yields each name and value of a query or a form, decoded.
func DecodedFields(text string) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for field := range Fields(text) {
			if !yield(FormDecoded(field.Name), FormDecoded(field.Value)) {
				return
			}
		}
	}
}

// Cookies yields the fields of a Cookie header.
func Cookies(header string) iter.Seq[Field] { return split(header, ";") }

// split passes over empty fields, and over white space around a field.
func split(text, separator string) iter.Seq[Field] {
	const space = " \t\r\n"
	return func(yield func(Field) bool) {
		next := 0
		for padded := range strings.SplitSeq(text, separator) {
			pair := strings.TrimRight(padded, space)
			end := next + len(pair)
			next += len(padded) + len(separator)
			if pair == "" {
				continue
			}
			name, value, hasValue := strings.Cut(strings.TrimLeft(pair, space), "=")
			if !yield(Field{Name: name, Value: value, ValueAt: end - len(value), Bare: !hasValue}) {
				return
			}
		}
	}
}

// Part is one part of a multipart form.
type Part struct {
	Name, FileName, Value string
}

// Parts yields the parts of a multipart form. If the body breaks off, an error comes last.
func Parts(contentType string, body []byte) iter.Seq2[Part, error] {
	return func(yield func(Part, error) bool) {
		boundary, _ := Parameter(contentType, "boundary")
		if boundary == "" {
			yield(Part{}, errors.New("the media type names no boundary"))
			return
		}
		parts := multipart.NewReader(bytes.NewReader(body), boundary)
		for {
			part, err := parts.NextPart()
			if err == io.EOF { //nolint:errorlint // A wrapped EOF is a body that broke off.
				return
			}
			if err != nil {
				yield(Part{}, err)
				return
			}
			value, err := io.ReadAll(part)
			if !yield(Part{part.FormName(), part.FileName(), string(value)}, err) || err != nil {
				return
			}
		}
	}
}

// IsForm reports whether an Essence is that of a form, multipart or not.
func IsForm(essence string) bool { return essence == FormType || essence == MultipartType }

// Form yields each decoded name and value of a body that is a form, as far as it can be read.
func Form(contentType string, body []byte) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		switch Essence(contentType) {
		case FormType:
			DecodedFields(string(body))(yield)
		case MultipartType:
			for part, err := range Parts(contentType, body) {
				if err != nil || !yield(part.Name, part.Value) {
					return
				}
			}
		}
	}
}
