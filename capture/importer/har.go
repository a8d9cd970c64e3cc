package importer

import (
	"fmt"
	"path/filepath"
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
	// folder is where the files of bodies lie, or "" within an archive.
	folder string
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

func isHAR(head []byte) bool { return firstOf(head, "log") == '{' }

// harReader stores the entries of one HAR, and notes what they show as a whole.
type harReader struct {
	harDialect
	session                            *session
	exported, sawCredentials, sawCases bool
	stored, brokeOff                   int64
}

func readHAR(s *session, in *stream) error {
	h := &harReader{session: s}
	if in.origin != Stdin {
		h.folder = filepath.Dir(in.origin)
	}
	o := outline{session: s, in: in}
	listed := false
	o.members(func(key string) {
		if key != "log" {
			o.skip()
			return
		}
		o.members(func(key string) {
			switch {
			case key == "creator":
				o.step(func(c *jsonscan.Cursor) { s.summary.Source.Creator = readProgram(c) })
				h.learn(s.summary.Source.Creator)
			case key == "_rejudge":
				h.exported = true
				o.step(func(c *jsonscan.Cursor) { s.inherit(c.Raw()) })
			case key == "pages":
				o.step(func(c *jsonscan.Cursor) { h.browser = slices.Contains(c.Raw(), '{') || h.browser })
			case key == "entries" && o.atList():
				listed = true
				o.entries("entry", h.readEntry, h.store)
			default:
				o.skip()
			}
		})
	})
	h.conclude()
	if o.err == nil && !listed {
		return fmt.Errorf("%s is not a HAR: it has no list under log.entries", s.file)
	}
	return o.finish()
}

func (h *harReader) store(e *entry) error {
	s := h.session
	// These record what was on the wire. Any other program may be a test suite's recorder.
	isExact := h.exported || h.browser || h.schemathesis || h.mitmproxy
	// Masking names the caller anyway, but too late for a request that may be changed before it.
	asksFirst := h.chrome || !isExact
	if !h.sawCredentials {
		// A browser that has left the cookies in its export has removed nothing.
		keptCookies := h.browser && e.Request.Headers.Get("Cookie") != nil
		h.sawCredentials = keptCookies || asksFirst && s.hasCredential(&e.Exchange)
	}
	if h.chrome && !h.sawCredentials && len(e.Request.Headers) > 0 {
		e.Request.HeadersState = run.Cut
	}
	h.sawCases = h.sawCases || e.SourceID != ""
	h.stored++
	if e.Outcome == run.Malformed {
		h.brokeOff++
	}
	if err := s.loadBodies(e); err != nil {
		return err
	}
	if !isExact {
		s.hidePlaceholders(&e.Exchange, plainPlaceholder)
	}
	err := s.store(&e.Exchange)
	h.sawCredentials = h.sawCredentials || !asksFirst && isSomebody(e.Caller)
	return err
}

func (h *harReader) conclude() {
	s := h.session
	source := &s.summary.Source
	source.Browser = source.Browser || h.browser
	if !h.sawCredentials && !h.exported && h.stored > 0 {
		s.credentialsRemoved()
	}
	if h.brokeOff > 0 && (h.mitmproxy || h.browser) {
		s.gap("No fault is claimed in " + count(h.brokeOff, "reply", "replies") + " that broke off. " +
			"A body that mitmproxy streamed, or that a page left unread, looks the same.")
	}
	if h.schemathesis && h.sawCases {
		source.RepeatsDropped = true
		s.gap("Schemathesis's HAR keeps only the first value of a repeated reply header.")
		s.describeSchemathesis()
	}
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
