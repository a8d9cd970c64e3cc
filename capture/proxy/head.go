package proxy

import (
	"bytes"
	"fmt"
	"net"
	"strings"

	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/capture/wire"
)

// headEditor makes the only changes that the proxy ever makes: it replaces Host if asked to, and
// turns a request addressed to a proxy into the one that the client would have sent to the target.
// It holds back an unfinished line only while that line may yet need changing, so that a target
// sees a request that stops midway as it would without the proxy.
type headEditor struct {
	proxy *Proxy
	step  editStep
	// proxied marks a request that was addressed to a proxy.
	proxied bool
	// passing marks a line whose beginning has already gone out.
	passing bool
	held    []byte
}

type editStep uint8

const (
	editsDone editStep = iota
	atRequestLine
	atHeaders
	// inConnect is the head of a CONNECT to the target, which is for the proxy alone.
	inConnect
	// connected and foreign are for the relay to act on.
	connected
	foreign
)

const plainScheme = "http://"

func (e *headEditor) begin() { e.step, e.proxied, e.passing = atRequestLine, false, false }

// take consumes b up to the end of a line, and appends to out what goes to the target.
func (e *headEditor) take(out, b []byte) (_, rest []byte) {
	n := bytes.IndexByte(b, '\n') + 1
	complete := n > 0
	if !complete {
		n = len(b)
	}
	line, rest := b[:n], b[n:]
	if len(e.held) > 0 {
		line, e.held = append(e.held, line...), nil
	}
	switch {
	case e.passing:
		out = append(out, line...)
	case !complete && len(line) < wire.MaxHead && e.mayChange(line):
		if len(line) == n {
			line = bytes.Clone(line)
		}
		e.held = line
		return out, rest
	case !complete:
		out = append(out, line...)
	case e.step == atRequestLine:
		out = e.requestLine(out, line)
	default:
		out = e.headerLine(out, line)
	}
	if e.passing = !complete; complete && e.step == atRequestLine {
		if e.step = editsDone; e.proxied || e.proxy.replaceHost {
			e.step = atHeaders
		}
	}
	return out, rest
}

// release gives up the unfinished line of a client that sends no more.
func (e *headEditor) release() []byte {
	held := e.held
	if e.held = nil; e.step == inConnect {
		return nil
	}
	return held
}

func (e *headEditor) mayChange(start []byte) bool {
	switch e.step {
	case inConnect:
		return true
	case atHeaders:
		return agrees(start, "\r") || agrees(start, "Host:") || agrees(start, "Proxy-")
	}
	method, target, _ := bytes.Cut(start, []byte{' '})
	return wire.MayBeginRequest(method) && (agrees(target, plainScheme) || string(method) == "CONNECT")
}

// agrees reports whether b and prefix are the same, ignoring case, for as far as both go.
func agrees(b []byte, prefix string) bool {
	n := min(len(b), len(prefix))
	return run.SameName(b[:n], prefix[:n])
}

func (e *headEditor) requestLine(out, line []byte) []byte {
	method, target, _ := bytes.Cut(line, []byte{' '})
	absolute := len(target) > len(plainScheme) && agrees(target, plainScheme)
	if !absolute && string(method) != "CONNECT" {
		return append(out, line...)
	}
	if absolute {
		target = target[len(plainScheme):]
	}
	end := max(0, bytes.IndexAny(target, "/?# \r\n"))
	authority, path := string(target[bytes.LastIndexByte(target[:end], '@')+1:end]), target[end:]
	switch {
	case !absolute && (!strings.Contains(authority, ":") || !bytes.HasPrefix(path, []byte{' '})):
		return append(out, line...) // a test of the method, not a request for a tunnel
	case !e.proxy.serves(authority):
		e.step = foreign
		e.proxy.note(fmt.Sprintf("a request for %.80q was refused: the proxy forwards only to %s", authority, e.proxy.target.Origin))
		return out
	case !absolute && e.proxy.target.Secure():
		e.step = foreign
		e.proxy.note("a tunnel to the target was refused, since what is encrypted cannot be recorded; point the client at " + e.proxy.URL())
		return out
	case !absolute:
		e.step = inConnect
		return out
	}
	e.proxied = true
	if out = append(append(out, method...), ' '); !bytes.HasPrefix(path, []byte{'/'}) {
		out = append(out, '/')
	}
	return append(out, path...)
}

func (e *headEditor) headerLine(out, line []byte) []byte {
	content := bytes.TrimRight(line, "\r\n")
	name, _, isHeader := bytes.Cut(content, []byte{':'})
	switch {
	case e.step == inConnect:
		if len(content) == 0 {
			e.step = connected
		}
		return out
	case len(content) == 0:
		e.step = editsDone
	case isHeader && e.proxy.replaceHost && run.SameName(name, "Host"):
		out = append(append(append(out, name...), ": "...), e.proxy.target.Authority...)
		return append(out, line[len(content):]...)
	case e.proxied && (run.SameName(name, "Proxy-Connection") || run.SameName(name, "Proxy-Authorization")):
		return out
	}
	return append(out, line...)
}

// serves reports whether a client that asks a proxy for authority means the target.
func (p *Proxy) serves(authority string) bool {
	host, port, err := net.SplitHostPort(authority)
	if err != nil {
		// With no port, http://name stands for an https target too.
		if host, port = strings.Trim(authority, "[]"), "80"; p.target.Port == "443" {
			port = "443"
		}
	}
	sameHost := strings.EqualFold(host, p.target.Host) || wire.Loopback(host) && wire.Loopback(p.target.Host)
	return sameHost && port == p.target.Port || port == p.port && p.listensOn(host)
}
