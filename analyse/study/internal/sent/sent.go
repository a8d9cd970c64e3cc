// Package sent lists the names and values that a request carries, as generously as a server reads them.
package sent

import (
	"bytes"
	"io"
	"mime"
	"mime/multipart"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/capture/run"
)

// Fields visits each name and value of a query or a form, decoded. A name with no value has an empty one.
func Fields(text string, visit func(name, value string)) {
	for pair := range strings.SplitSeq(text, "&") {
		if name, value, _ := strings.Cut(pair, "="); pair != "" {
			visit(decode(name), decode(value))
		}
	}
}

func decode(text string) string { return contract.Decoded(strings.ReplaceAll(text, "+", " ")) }

// Cookies visits each name and value of a Cookie header.
func Cookies(header string, visit func(name, value string)) {
	for pair := range strings.SplitSeq(header, ";") {
		name, value, _ := strings.Cut(strings.TrimSpace(pair), "=")
		visit(name, value)
	}
}

// longestPart is how many bytes of one part of a multipart body are read.
const longestPart = 4096

// Form visits each field of a request's body, and reports whether that is a form at all.
func Form(request *run.Message, visit func(name, value string)) bool {
	if len(request.Body) == 0 {
		return false
	}
	contentType := string(request.Headers.Get("Content-Type"))
	switch contract.Essence(contentType) {
	case contract.FormType:
		Fields(string(request.Body), visit)
	case contract.MultipartType:
		_, parameters, _ := mime.ParseMediaType(contentType)
		parts := multipart.NewReader(bytes.NewReader(request.Body), parameters["boundary"])
		for part, err := parts.NextRawPart(); err == nil; part, err = parts.NextRawPart() {
			value, _ := io.ReadAll(io.LimitReader(part, longestPart))
			visit(part.FormName(), string(value))
		}
	default:
		return false
	}
	return true
}
