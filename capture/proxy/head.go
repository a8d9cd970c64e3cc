package proxy

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/capture/wire"
)

// headEditor makes the only changes that the proxy ever makes: it replaces Host and adds headers if
// asked to, and turns a request addressed to a proxy into the one that the client would have sent to the target.
// It holds back an unfinished line only while that line may yet need changing, so that a target
// sees a request that stops midway as it would without the proxy.
type headEditor struct {
	proxy *Proxy
	step  editStep
	// proxied marks a request that was addressed to a proxy.
	proxied bool
	// knowsProxy marks a client that takes the proxy for one, and so sends it the requests for the target's URL.
	knowsProxy bool
	// asked is true once anything has gone to the target.
	asked bool
	// passing marks a line whose beginning has already gone out.
	passing bool
	held    []byte
	// lacking are the headers to add that the request has not shown so far.
	lacking []header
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
	// prefaced means that the line was the first of HTTP/2's preface. It has not gone out.
	prefaced
)

const (
	plainScheme = "http://"
	prefaceLine = "PRI * HTTP/2.0\r\n"
)

func (e *headEditor) begin() {
	e.step = atRequestLine
	e.proxied, e.passing = false, false
	e.lacking = append(e.lacking[:0], e.proxy.headers...)
}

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
	e.passing = !complete
	if complete && e.step == atRequestLine {
		e.step = editsDone
		if e.proxied || e.proxy.editsHeaders() {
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
		mayBeAdded := slices.ContainsFunc(e.lacking, func(h header) bool { return agrees(start, h.name+":") })
		return agrees(start, "\r") || agrees(start, "Host:") || agrees(start, "Proxy-") || mayBeAdded
	}
	if agrees(start, prefaceLine) {
		return true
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
	if string(line) == prefaceLine && !e.asked {
		e.step = prefaced
		return out
	}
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
	case !absolute && e.proxy.target.Secure() && e.proxy.certificate == nil:
		e.step = foreign
		e.proxy.note("a tunnel to the target was refused; pass --tls, or point the client at " + e.proxy.URL())
		return out
	case !absolute:
		e.step, e.knowsProxy = inConnect, true
		return out
	}
	e.proxied, e.knowsProxy = true, true
	if out = append(append(out, method...), ' '); !bytes.HasPrefix(path, []byte{'/'}) {
		out = append(out, '/')
	}
	return append(out, path...)
}

func (e *headEditor) headerLine(out, line []byte) []byte {
	content := bytes.TrimRight(line, "\r\n")
	name, _, isHeader := bytes.Cut(content, []byte{':'})
	e.lacking = slices.DeleteFunc(e.lacking, func(h header) bool { return run.SameName(name, h.name) })
	switch {
	case e.step == inConnect:
		if len(content) == 0 {
			e.step = connected
		}
		return out
	case len(content) == 0:
		e.step = editsDone
		for _, h := range e.lacking {
			out = run.AppendHeader(out, h.name, h.value)
		}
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
	host, port := p.splitAuthority(authority)
	return p.isTarget(host, port) || port == p.port && p.listensOn(host)
}
