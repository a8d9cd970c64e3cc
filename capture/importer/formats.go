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
	binary  bool
	// suite marks a test suite's files, of which a whole folder is one run.
	suite bool
	// incidental marks what often lies around beside a study's real recordings, such as a server's log.
	incidental bool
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
	playwrightName   = "playwright"
	wfdName          = "wfd"
)

// formats are tried in this order.
func formats() []*format {
	// beginsWith matches a JSON object that has one of the members.
	beginsWith := func(names ...string) func([]byte) bool {
		return func(head []byte) bool { return firstOf(head, names...) != 0 }
	}
	return []*format{
		{name: harName, matches: isHAR, read: readHAR},
		{name: restestName, matches: isSQLite, read: readRESTest, binary: true},
		{name: "restest-findings", read: readRESTestFindings},
		{name: "schemathesis-ndjson", matches: isNDJSON, read: readNDJSON},
		{name: "schemathesis-vcr", matches: isVCR, read: readVCR},
		{name: restgymName, matches: isSQLite, read: readRESTgym, binary: true},
		{name: flowsName, matches: isFlows, read: readFlows, binary: true},
		{name: "newman", matches: isNewman, read: readNewman},
		{name: restlerTraceName, matches: beginsWith("sent_timestamp", "received_timestamp"), read: readTrace},
		{name: catsName, matches: beginsWith("testId"), read: readCATS},
		{name: wfdName, matches: isWFD, read: readWFD},
		{name: playwrightName, matches: isZip, read: readPlaywright, binary: true, incidental: true},
		{name: "vcr", matches: isCassette, read: readCassettes, suite: true, incidental: true},
		{name: "keploy", matches: isKeploy, read: readKeploy, suite: true, incidental: true},
		{name: "wiremock", matches: isWireMock, read: readWireMock, suite: true, incidental: true},
		{name: "rejudge-ndjson", matches: isExport, read: readExport, incidental: true},
		{name: "proxy-log", matches: isProxyLog, read: readProxyLog, incidental: true},
		{name: "gateway-json", matches: isGatewayLog, read: readGatewayLog, incidental: true},
		{name: "access-log", matches: isAccessLog, read: readAccessLog, incidental: true},
		{name: restlerName, matches: isRESTlerLog, read: readRESTlerLog},
	}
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
	case has("\xFD7zXZ") || has("7z\xBC\xAF") || len(head) > 262 && string(head[257:262]) == "ustar":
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
