package proxy

import (
	"bytes"
	"net"
	"strings"

	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/capture/wire"
)

// linkHeaders are those in which a reply tells a client where to go.
var linkHeaders = []string{"Location", "Content-Location", "Link", "Operation-Location"}

// checkLinks counts a reply that holds the target's own address. A client that follows such a link no longer
// talks to the proxy.
func (p *Proxy) checkLinks(reply *run.Message) {
	found := p.linksToTarget(reply.Body)
	for name, value := range reply.Headers.All() {
		for _, link := range linkHeaders {
			found = found || run.SameName(name, link) && p.linksToTarget(value)
		}
	}
	if found && p.unrecorded.add(linksAround, 1) == 1 {
		p.note("a reply links to " + p.target.Origin + " itself, and a client that follows the link goes around " +
			"the proxy; give the client the proxy in HTTP_PROXY or HTTPS_PROXY, or the API the proxy's URL as its own")
	}
}

// linksToTarget reports whether text holds a URL of the target, with its slashes escaped for JSON or not.
func (p *Proxy) linksToTarget(text []byte) bool {
	// A target on loopback goes by several names, and all have its port.
	mark := []byte(p.target.Host)
	if strings.HasSuffix(p.target.Authority, ":"+p.target.Port) && wire.Loopback(p.target.Host) {
		mark = []byte(":" + p.target.Port)
	}
	for from := 0; ; from += len(mark) {
		i := bytes.Index(text[from:], mark)
		if i < 0 {
			return false
		}
		from += i
		if p.isTargetAt(text, from) {
			return true
		}
	}
}

// isTargetAt reports whether the place lies in the authority of a URL of the target.
func (p *Proxy) isTargetAt(text []byte, place int) bool {
	const longestAuthority = 260
	from, to := max(0, place-longestAuthority), min(len(text), place+longestAuthority)
	start := from + bytes.LastIndexByte(text[from:place], '/') + 1
	if !bytes.HasSuffix(text[:start], []byte("//")) && !bytes.HasSuffix(text[:start], []byte(`\/\/`)) {
		return false
	}
	authority := text[start:to]
	if end := bytes.IndexAny(authority, "/\\?#\"'<>, \r\n"); end >= 0 {
		authority = authority[:end]
	}
	return p.isTarget(p.splitAuthority(string(authority)))
}

// splitAuthority supplies a missing port. With none, http://name stands for an https target too.
func (p *Proxy) splitAuthority(authority string) (host, port string) {
	host, port, err := net.SplitHostPort(authority)
	if err == nil {
		return host, port
	}
	host = strings.Trim(authority, "[]")
	if p.target.Port == "443" {
		return host, "443"
	}
	return host, "80"
}

func (p *Proxy) isTarget(host, port string) bool {
	sameHost := strings.EqualFold(host, p.target.Host) || wire.Loopback(host) && wire.Loopback(p.target.Host)
	return sameHost && port == p.target.Port
}
