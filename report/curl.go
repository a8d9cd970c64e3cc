package report

import (
	"fmt"
	"net"
	"net/url"
	"strings"

	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/capture/wire"
	"github.com/rejudge/rejudge/report/escape"
)

// longestArgument is well under what any system allows one argument. A longer body is piped in.
const longestArgument = 32 << 10

// Curl returns one printable line for a POSIX shell that sends x's method, target, headers and body
// again. It masks nothing.
func Curl(x *run.Exchange) string {
	body := string(x.Request.Body)
	piped := len(body) > longestArgument || !escape.Printable(body)
	var line strings.Builder
	add := func(words ...string) {
		for _, word := range words {
			line.WriteByte(' ')
			line.WriteString(escape.Shell(word))
		}
	}
	if piped {
		line.WriteString(escape.Printf(body) + " | ")
	}
	line.WriteString("curl")
	if x.Method == "HEAD" && body == "" {
		add("--head")
	} else {
		add("-i", "-X", oneArgument(x.Method))
	}
	// Over TLS, curl offers HTTP/2 by itself. In clear, the target may speak nothing else.
	// A request that asked for an upgrade was itself sent as HTTP/1.1.
	if x.Protocol == wire.HTTP2 && strings.HasPrefix(x.Origin, "http://") && x.Request.Headers.Get("Upgrade") == nil {
		add("--http2-prior-knowledge")
	}
	origin := curlOrigin(x)
	add(curlAddress(origin, x.Target)...)
	add(curlHeaders(x, origin)...)
	switch {
	case piped:
		line.WriteString(" --data-binary @-")
	case strings.HasPrefix(body, "@"): // which --data-binary would take for a file to send
		add("--data-raw", body)
	case body != "":
		add("--data-binary", body)
	}
	if m := x.Request; m.BodyState == run.Cut || m.BodyState == run.Lossy || m.BodyState == run.NotRecorded && m.FullLength > 0 {
		line.WriteString(" # the body was not recorded exactly")
	}
	return line.String()
}

// curlOrigin lets through nothing but a web address: curl would obey an option or a file: URL.
func curlOrigin(x *run.Exchange) string {
	for _, origin := range []string{x.Origin, "http://" + string(x.Request.Headers.Get("Host"))} {
		if u, err := url.Parse(origin); err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" {
			return u.Scheme + "://" + u.Host
		}
	}
	return "http://localhost"
}

func curlAddress(origin, target string) []string {
	var words []string
	// In a URL, curl would refuse, encode or drop these.
	verbatim := !strings.HasPrefix(target, "/") || strings.HasSuffix(target, "?") ||
		strings.ContainsFunc(target, func(r rune) bool { return r <= ' ' || r > '~' || r == '#' })
	if verbatim && target != "" {
		words, target = []string{"--request-target", oneArgument(target)}, ""
	}
	if strings.ContainsAny(origin+target, "[]{}") {
		words = append(words, "--globoff")
	}
	if strings.Contains(target, "/.") || strings.Contains(strings.ToLower(target), "/%2e") {
		words = append(words, "--path-as-is")
	}
	return append(words, origin+target)
}

func curlHeaders(x *run.Exchange, origin string) []string {
	var words []string
	for rawName, value := range x.Request.Headers.All() {
		name := string(rawName)
		// HTTP/2's pseudo-headers have no name here, and curl reads a file for a name that starts with @.
		if name == "" || name[0] == '@' {
			continue
		}
		switch strings.ToLower(name) {
		case "connection", "transfer-encoding":
			continue
		case "content-length":
			if len(x.Request.Body) > 0 || string(value) != "0" {
				continue
			}
		case "content-encoding":
			if x.Request.BodyState == run.Decoded {
				continue
			}
		case "host":
			if strings.HasSuffix(origin, "//"+string(value)) || namesProxy(string(value), origin) {
				continue
			}
		case "accept-encoding":
			words = append(words, "--compressed")
		}
		header := name + ": " + string(value)
		if len(value) == 0 {
			header = name + ";" // curl's way to send an empty value
		}
		words = append(words, "-H", oneArgument(header))
	}
	if len(x.Request.Body) > 0 && x.Request.Headers.Get("Content-Type") == nil {
		words = append(words, "-H", "Content-Type:") // or curl would call it a form
	}
	return words
}

// namesProxy reports whether a Host is the address at which the client reached a recording proxy, which is long gone.
// A virtual host is a name, on the usual port or the origin's own. An address or another port is the proxy's.
func namesProxy(host, origin string) bool {
	name, port, err := net.SplitHostPort(host)
	if err != nil {
		return false
	}
	isAddress := net.ParseIP(name) != nil || name == "localhost"
	return isAddress || port != "80" && port != "443" && !strings.HasSuffix(origin, ":"+port)
}

// oneArgument percent-encodes the bytes that no argument or line of a request's head can hold.
func oneArgument(s string) string {
	if !strings.ContainsAny(s, "\x00\r\n") {
		return s
	}
	return strings.NewReplacer("\x00", "%00", "\r", "%0D", "\n", "%0A").Replace(s)
}

// exportCommand stands in for curl lines that are too long to show, and does the same.
func exportCommand(runPath string, seqs ...int64) string {
	where := "seq = " + seqList(seqs)
	if len(seqs) > 1 {
		where = "seq IN (" + seqList(seqs) + ")"
	}
	return fmt.Sprintf("rejudge export %s --format curl --where '%s' | sh", escape.Shell(runPath), where)
}
