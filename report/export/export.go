// Package export writes exchanges out again as HAR, NDJSON or curl lines. It streams, and masks
// nothing: the caller does.
package export

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/rejudge/rejudge/capture/importer"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/report"
	"github.com/rejudge/rejudge/report/escape"
)

// Traffic is what is exported.
type Traffic struct {
	Exchanges iter.Seq2[*run.Exchange, error]
	// Source says what the recording cannot show, and Version is rejudge's own.
	Source  run.Source
	Version string
}

// Write writes traffic as "har", "ndjson" or "curl".
func Write(w io.Writer, format string, traffic Traffic) error {
	out := &writer{Writer: bufio.NewWriterSize(w, 256<<10)}
	out.encoder = json.NewEncoder(&out.encoded)
	out.encoder.SetEscapeHTML(false)
	var err error
	switch format {
	case "har":
		err = out.har(traffic)
	case "ndjson":
		err = out.ndjson(traffic)
	case "curl":
		err = each(traffic, func(x *run.Exchange) error {
			_, err := fmt.Fprintln(out, report.Curl(x))
			return err
		})
	default:
		err = fmt.Errorf("there is no format %q: use har, ndjson or curl", format)
	}
	if err != nil {
		return err
	}
	return out.Flush()
}

// A batch ends at either of these, so that memory stays flat whatever the bodies' sizes.
const (
	batchExchanges = 256
	batchBytes     = 1 << 20
)

// each writes on one core while the next batch is read and masked on another.
func each(traffic Traffic, write func(*run.Exchange) error) error {
	batches, stop := make(chan []*run.Exchange, 2), make(chan struct{})
	var readErr error
	go func() {
		defer close(batches)
		readErr = readBatches(traffic, func(batch []*run.Exchange) bool {
			select {
			case batches <- batch:
				return true
			case <-stop:
				return false
			}
		})
	}()
	var writeErr error
	for batch := range batches {
		for i := 0; i < len(batch) && writeErr == nil; i++ {
			if writeErr = write(batch[i]); writeErr != nil {
				close(stop)
			}
		}
	}
	return cmp.Or(writeErr, readErr)
}

func readBatches(traffic Traffic, send func([]*run.Exchange) bool) error {
	var batch []*run.Exchange
	size := 0
	for x, err := range traffic.Exchanges {
		if err != nil {
			return err
		}
		batch, size = append(batch, x.Clone()), size+len(x.Request.Body)+len(x.Reply.Body)
		if len(batch) == batchExchanges || size >= batchBytes {
			if !send(batch) {
				return nil
			}
			batch, size = nil, 0
		}
	}
	send(batch)
	return nil
}

type writer struct {
	*bufio.Writer
	encoded bytes.Buffer
	encoder *json.Encoder
}

// json writes value on one printable line, between two pieces of text.
func (w *writer) json(before string, value any, after string) error {
	w.encoded.Reset()
	if err := w.encoder.Encode(value); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, "%s%s%s", before, escape.JSON(bytes.TrimSpace(w.encoded.Bytes())), after)
	return err
}

// line is an exchange as findings show it, with what people filter on at the top. The members that begin
// with _rejudge let it be imported again.
type line struct {
	Seq    int64  `json:"seq"`
	Method string `json:"method"`
	URL    string `json:"url"`
	Status *int   `json:"status"`
	Caller string `json:"caller,omitempty"`
	// Source is on the first line alone.
	Source *run.Source `json:"_rejudgeSource,omitempty"`
	report.Interaction
	Extension importer.HARExtension `json:"_rejudge"`
}

func (w *writer) ndjson(traffic Traffic) error {
	source := new(traffic.Source)
	source.Command = ""
	return each(traffic, func(x *run.Exchange) error {
		l := line{
			Seq: x.Seq, Method: x.Method, URL: x.URL(), Caller: x.Caller, Source: source,
			Interaction: report.NewInteraction(x, report.OperationName(x.Operation), math.MaxInt),
			Extension:   importer.ExtensionOf(x),
		}
		source = nil
		if x.Status != 0 {
			l.Status = &x.Status
		}
		if !strings.HasPrefix(x.Target, "/") || strings.Contains(x.Target, "#") || !utf8.ValidString(x.Target) {
			l.Extension.Origin, l.Extension.Target = new(x.Origin), new(asText(x.Target))
		}
		return w.json("", l, "\n")
	})
}
