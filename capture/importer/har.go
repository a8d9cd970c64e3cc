package importer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/capture/internal/jsonscan"
	"github.com/rejudge/rejudge/capture/run"
)

// harDialect is what a HAR's creator says about how to read it.
type harDialect struct {
	// schemathesis stamps the end of a reply, and writes request bodies in base64 without saying so.
	schemathesis bool
	// mitmproxy gives a body's encoded size, and reads bodies of no known charset as Latin-1.
	mitmproxy bool
	browser   bool
	// chrome drops Authorization and cookies from what it exports, unless told not to.
	chrome bool
	// firefox marks an answer from its cache only by giving it no time and no server.
	firefox bool
	// insomnia lists the parameters and cookies that it adds apart from the URL and the headers.
	insomnia bool
}

var browsers = []string{"webinspector", "web inspector", "firefox", "firebug", "playwright", "chrom", "puppeteer", "safari", "edge", "devtools", "developer tools", "cypress"}

func (d *harDialect) learn(creator string) {
	creator = strings.ToLower(creator)
	d.schemathesis = strings.HasPrefix(creator, "harfile") || strings.HasPrefix(creator, "schemathesis")
	d.mitmproxy = strings.HasPrefix(creator, "mitmproxy")
	d.chrome = strings.HasPrefix(creator, "webinspector")
	d.firefox, d.insomnia = strings.HasPrefix(creator, "firefox"), strings.HasPrefix(creator, "insomnia")
	d.browser = d.browser || slices.ContainsFunc(browsers, func(name string) bool { return strings.Contains(creator, name) })
}

func readHAR(s *session, in *stream) error {
	o, source := outline{session: s, in: in}, &s.summary.Source
	var dialect harDialect
	var listed, exported, sawCredentials, sawCases bool
	var brokeOff int64
	before := s.summary.Stored
	store := func(e *entry) error {
		if !sawCredentials {
			// A browser that has left the cookies in its export has removed nothing.
			sawCredentials = s.hasCredential(&e.Exchange) || dialect.browser && e.Request.Headers.Get("Cookie") != nil
		}
		if dialect.chrome && !sawCredentials && len(e.Request.Headers) > 0 {
			e.Request.HeadersState = run.Cut
		}
		sawCases = sawCases || e.SourceID != ""
		if e.Outcome == run.Malformed {
			brokeOff++
		}
		return s.store(&e.Exchange)
	}
	o.members(func(key string) {
		if key != "log" {
			o.skip()
			return
		}
		o.members(func(key string) {
			switch {
			case key == "creator":
				o.step(func(c *jsonscan.Cursor) { source.Creator = readProgram(c) })
				dialect.learn(source.Creator)
			case key == "_rejudge":
				exported = true
				o.step(func(c *jsonscan.Cursor) { s.inherit(c.Raw()) })
			case key == "pages":
				o.step(func(c *jsonscan.Cursor) {
					pages := c.Raw()
					dialect.browser = dialect.browser || slices.Contains(pages, '{')
				})
			case key == "entries" && o.atList():
				listed = true
				o.entries("entry", dialect.readEntry, store)
			default:
				o.skip()
			}
		})
	})
	source.Browser = source.Browser || dialect.browser
	if !sawCredentials && !exported && s.summary.Stored > before {
		s.credentialsRemoved()
	}
	if brokeOff > 0 && (dialect.mitmproxy || dialect.browser) {
		s.gap("No fault is claimed in " + count(brokeOff, "reply", "replies") + " that broke off. A body that mitmproxy streamed, or that a page left unread, looks the same.")
	}
	if dialect.schemathesis && sawCases {
		source.RepeatsDropped = true
		s.gap("Schemathesis's HAR keeps only the first value of a repeated reply header.")
		s.describeSchemathesis()
	}
	if o.err == nil && !listed {
		return fmt.Errorf("%s is not a HAR: it has no list under log.entries", s.file)
	}
	return o.finish()
}

func readProgram(c *jsonscan.Cursor) string {
	if c.Peek() == '"' {
		return string(c.String())
	}
	var name, version string
	for more := c.Object(); more; more = c.More() {
		switch string(c.Key()) {
		case "name":
			name = string(c.Scalar())
		case "version":
			version = string(c.Scalar())
		default:
			c.Skip()
		}
	}
	return strings.TrimSpace(name + " " + version)
}
