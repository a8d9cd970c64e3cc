// Package result writes the rows of an SQL query for a terminal, a spreadsheet or a program.
package result

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/rejudge/rejudge/report/escape"
)

// Rows is a result as CSV with no header line.
type Rows struct {
	Names []string
	// Numeric marks the columns of numbers, which are aligned right and may begin with a minus.
	Numeric []bool
	// Null is the cell that stands for NULL.
	Null string
	CSV  io.Reader
}

func (r Rows) each(use func(cells []string) error) error {
	in := csv.NewReader(bufio.NewReaderSize(r.CSV, 256<<10))
	in.ReuseRecord = true
	for {
		cells, err := in.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = use(cells)
		}
		if err != nil {
			return err
		}
	}
}

// WriteCSV writes the rows under a header line, with no cell that a spreadsheet takes for a formula.
func (r Rows) WriteCSV(w io.Writer) error {
	buffered := bufio.NewWriterSize(w, 256<<10)
	out := csv.NewWriter(buffered)
	header := slices.Clone(r.Names)
	for i, name := range header {
		header[i] = escape.CSV(name)
	}
	_ = out.Write(header)
	err := r.each(func(cells []string) error {
		for i, cell := range cells {
			if cell == r.Null {
				cells[i] = ""
			} else if !r.Numeric[i] {
				cells[i] = escape.CSV(cell)
			}
		}
		if len(cells) == 1 && cells[0] == "" {
			// Readers pass over a blank line, which would lose the row.
			_, err := buffered.WriteString("\"\"\n")
			return err
		}
		return out.Write(cells)
	})
	if err != nil {
		return err
	}
	return buffered.Flush()
}

// A table takes its widths from its first rows, so that the rest can stream.
const (
	measuredRows = 1000
	widestCell   = 100
)

// WriteTable writes the rows in aligned columns. Long cells are cut, unless there is only one column.
func (r Rows) WriteTable(w io.Writer) error {
	out := bufio.NewWriterSize(w, 64<<10)
	widths := make([]int, len(r.Names))
	line := func(cells []string) error {
		var text strings.Builder
		for i, cell := range cells {
			gap := strings.Repeat(" ", max(0, widths[i]-utf8.RuneCountInString(cell)))
			if r.Numeric[i] {
				text.WriteString(gap + cell + "  ")
			} else {
				text.WriteString(cell + gap + "  ")
			}
		}
		_, err := fmt.Fprintln(out, strings.TrimRight(text.String(), " "))
		return err
	}
	held := [][]string{r.shown(r.Names)}
	release := func() {
		for _, cells := range held {
			for i, cell := range cells {
				widths[i] = max(widths[i], utf8.RuneCountInString(cell))
			}
		}
		for _, cells := range held {
			_ = line(cells)
		}
		held = nil
	}
	err := r.each(func(cells []string) error {
		if held == nil {
			return line(r.shown(cells))
		}
		if held = append(held, r.shown(cells)); len(held) > measuredRows {
			release()
		}
		return nil
	})
	if err != nil {
		return err
	}
	release()
	return out.Flush()
}

func (r Rows) shown(cells []string) []string {
	shown := make([]string, len(cells))
	for i, cell := range cells {
		switch {
		case cell == r.Null:
			shown[i] = "NULL"
		case len(cells) == 1:
			shown[i] = escape.Lines(cell)
		default:
			shown[i] = escape.Terminal(escape.Cut(cell, widestCell))
		}
	}
	return shown
}

var stringOrNonNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`) })

// finite writes null for the numbers that JSON has no way to write.
func finite(line []byte) []byte {
	if !bytes.Contains(line, []byte("NaN")) && !bytes.Contains(line, []byte("Infinity")) {
		return line
	}
	return stringOrNonNumber().ReplaceAllFunc(line, func(token []byte) []byte {
		if token[0] == '"' {
			return token
		}
		return []byte("null")
	})
}

// WriteJSON copies JSON, making it valid and safe to print.
func WriteJSON(w io.Writer, encoded io.Reader) error {
	in, out := bufio.NewReaderSize(encoded, 256<<10), bufio.NewWriterSize(w, 256<<10)
	for {
		line, readErr := in.ReadBytes('\n')
		if _, err := out.Write(escape.JSON(finite(line))); err != nil {
			return err
		}
		if errors.Is(readErr, io.EOF) {
			return out.Flush()
		} else if readErr != nil {
			return readErr
		}
	}
}
