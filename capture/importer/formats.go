package importer

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/capture/internal/jsonscan"
)

// format is one kind of recording.
type format struct {
	name string
	// matches looks at the first headSize bytes. It is nil for a format that the user must name.
	matches func(head []byte) bool
	read    func(s *session, in *stream) error
}

const headSize = 64 << 10

// The formats that are also found by the names of their files and folders.
const (
	harName          = "har"
	flowsName        = "mitmproxy"
	restestName      = "restest"
	restgymName      = "restgym"
	restlerName      = "restler"
	restlerTraceName = "restler-trace"
	catsName         = "cats"
	wfdName          = "wfd"
)

func formats() []*format {
	return []*format{
		{harName, func(head []byte) bool { return firstOf(head, "log") == '{' }, readHAR},
		{restestName, isSQLite, readRESTest},
		{"restest-findings", nil, readRESTestFindings},
		{"schemathesis-ndjson", func(head []byte) bool { return firstOf(head, schemathesisEvents...) == '{' }, readNDJSON},
		{"schemathesis-vcr", isVCR, readVCR},
		{restgymName, isSQLite, readRESTgym},
		{flowsName, isFlows, readFlows},
		{"newman", isNewman, readNewman},
		{restlerTraceName, func(head []byte) bool { return firstOf(head, "sent_timestamp", "received_timestamp") != 0 }, readTrace},
		{catsName, func(head []byte) bool { return firstOf(head, "testId") != 0 }, readCATS},
		{wfdName, isWFD, readWFD},
		{restlerName, isRESTlerLog, readRESTlerLog},
	}
}

func (f *format) isBinary() bool {
	return f.name == restestName || f.name == restgymName || f.name == flowsName
}

// CheckFormat refuses a name that Options.From does not take.
func CheckFormat(name string) error {
	_, err := formatNamed(name)
	return err
}

func formatNamed(name string) (*format, error) {
	if f := mustFormat(name); f != nil || name == "" {
		return f, nil
	}
	return nil, fmt.Errorf("%q is not a format; choose from %s", name, strings.Join(Formats(), ", "))
}

func mustFormat(name string) *format {
	for _, f := range formats() {
		if f.name == name {
			return f
		}
	}
	return nil
}

func sniff(head []byte) *format {
	for _, f := range formats() {
		if f.matches != nil && f.matches(head) {
			return f
		}
	}
	return nil
}

// firstOf returns the first byte of the value of whichever of the named members the JSON object at
// the start of head has first, or 0.
func firstOf(head []byte, names ...string) byte {
	var c jsonscan.Cursor
	c.Reset(head)
	for more := c.Object(); more; more = c.More() {
		if slices.Contains(names, string(c.Key())) {
			return c.Peek()
		}
		c.Skip()
	}
	return 0
}

// whatElse ends a sentence about a file that is no recording.
func whatElse(head []byte) string {
	start := bytes.TrimSpace(head)
	has := func(prefix string) bool { return bytes.HasPrefix(start, []byte(prefix)) }
	hasLine := func(prefix string) bool { return has(prefix) || bytes.Contains(head, []byte("\n"+prefix)) }
	switch {
	case len(start) == 0:
		return "is empty; check that the tool wrote its recording"
	case firstOf(head, "openapi", "swagger") != 0 || hasLine("openapi:") || hasLine("swagger:"):
		return "is an OpenAPI document, not a recording; give it with --spec"
	case firstOf(head, "faultCatalogue", "schemaVersion", "schema_version") != 0:
		return "is a report, which holds counts and not the traffic; import the recording (RESTest writes run.sqlite with --store), or translate the report with `rejudge migrate`"
	case has("<"):
		return "is XML or HTML, not a recording; a JUnit or HTML report holds no exchanges, so have the tool write a HAR"
	case has("PK\x03\x04") || has("\xFD7zXZ") || has("7z\xBC\xAF") || len(head) > 262 && string(head[257:262]) == "ustar":
		return "is an archive; unpack it first (gzip, zstd, zlib and bzip2 files are read as they are)"
	case has("\x1F\x8B") || has("\x28\xB5\x2F\xFD"):
		return "is compressed twice; unpack it once"
	case has(logMagic):
		return "is the -wal file of a SQLite database; name the database, and keep this beside it"
	case len(bytes.Trim(head, "\x00")) == 0:
		return "begins with nothing but zero bytes; copy or record it again"
	case len(head) > 3 && (head[0] == 0 && head[2] == 0 || head[1] == 0 && head[3] == 0):
		return "seems to be UTF-32, or UTF-16 with no byte order mark; save it as UTF-8"
	case has("version https://git-lfs"):
		return "is a Git LFS pointer, not the recording; fetch it with `git lfs pull`"
	}
	if has("{") {
		var c jsonscan.Cursor
		c.Reset(head)
		c.Skip()
		if cause, at := c.Flaw(); cause != "" && (!c.Short() || len(head) < headSize) {
			if c.Short() {
				cause = cutShort
			}
			return fmt.Sprintf("is not JSON from byte %d on (%s); copy or record it again", at, cause)
		}
	}
	return "is not a recording in a format that rejudge reads (" + strings.Join(Formats(), ", ") + "); if it is one, name it with --from"
}
