package roundtrip

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/rejudge/rejudge/capture/run"
)

// output keeps its first error for the final flush.
type output struct{ *bufio.Writer }

func (o output) printf(format string, values ...any) { _, _ = fmt.Fprintf(o, format, values...) }

func toFile(write func(output, exchanges)) func(string, exchanges) error {
	return func(path string, all exchanges) error {
		file, err := os.Create(path)
		if err != nil {
			return err
		}
		out := output{bufio.NewWriterSize(file, 1<<20)}
		write(out, all)
		return errors.Join(out.Flush(), file.Close())
	}
}

func quoted[T string | []byte](text T) []byte {
	encoded, _ := json.Marshal(string(text))
	return encoded
}

func jsonValue(body []byte) []byte {
	if json.Valid(body) {
		return body
	}
	return quoted(body)
}

// joinHeaders gives format each quoted name and value.
func joinHeaders(h run.Headers, format, separator string) string {
	var items []string
	for name, value := range h.All() {
		items = append(items, fmt.Sprintf(format, quoted(name), quoted(value)))
	}
	return strings.Join(items, separator)
}

func headerList(h run.Headers, format string) string { return "[" + joinHeaders(h, format, ",") + "]" }

func withHost(x *run.Exchange) run.Headers {
	if x.Request.Headers.Get("Host") != nil {
		return x.Request.Headers
	}
	return slices.Concat(run.AppendHeader(nil, "Host", address(x).Host), x.Request.Headers)
}

func address(x *run.Exchange) *url.URL {
	parsed, _ := url.Parse(x.URL())
	return parsed
}

func rawRequest(x *run.Exchange) []byte {
	return fmt.Appendf(nil, "%s %s HTTP/1.1\r\n%s\r\n%s", x.Method, x.Target, withHost(x), x.Request.Body)
}

func rawReply(x *run.Exchange) []byte {
	return fmt.Appendf(nil, "HTTP/1.1 %d %s\r\n%s\r\n%s", x.Status, x.StatusText, x.Reply.Headers, x.Reply.Body)
}

func indented(compact []byte, prefix string) []byte {
	var text bytes.Buffer
	_ = json.Indent(&text, compact, prefix, "  ")
	return text.Bytes()
}

func end(x *run.Exchange) time.Time { return x.SentAt.Add(x.Elapsed) }
func seconds(t time.Time) float64   { return float64(t.UnixMicro()) / 1e6 }

// uuid looks random, as real identifiers do to a compressor.
func uuid(n int) string {
	a, b := uint64(n)*0x9E3779B97F4A7C15, uint64(n)*0xC2B2AE3D27D4EB4F
	return fmt.Sprintf("%08x-%04x-4%03x-a%03x-%012x", a>>32, a>>16&0xFFFF, a>>4&0xFFF, b>>52, b>>4&0xFFFFFFFFFFFF)
}
