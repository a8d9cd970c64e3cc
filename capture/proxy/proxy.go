// Package proxy relays HTTP/1.x and HTTP/2 between clients and one target, and records what passes. Each client
// connection has a target connection of its own, and bytes are copied between the two while a
// lenient parser reads along. So the proxy never refuses, repairs or repeats a request, and never
// answers in the target's place.
package proxy

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/capture/wire"
)

// HostMode says what becomes of a request's Host header.
type HostMode string

// The modes.
const (
	// HostAuto is HostTarget for a target that is a DNS name other than localhost, else HostKeep.
	HostAuto   HostMode = ""
	HostKeep   HostMode = "keep"
	HostTarget HostMode = "target"
)

// Options describe a proxy.
type Options struct {
	Target wire.TargetOptions
	// Listen is host:port. With no host it is loopback, and with port 0 the system chooses.
	Listen string
	Host   HostMode
	// TLS lets clients speak TLS to the proxy, under an authority that is made for it alone.
	TLS bool
	// Headers are "Name: value" lines, each added to the requests that have no header of its name.
	Headers []string
	// MaxBody is how many bytes of each body are kept; 0 means run.MaxBody.
	MaxBody int
	// Note, if set, is told once of each thing that the user should put right.
	Note func(string)
}

const (
	// lastCall is how long a proxy that is stopping still takes requests, for those already on their way.
	lastCall = 50 * time.Millisecond
	// drainFor is how long it then waits for replies.
	drainFor = time.Second
	maxNotes = 20
)

// Proxy is a listening proxy.
type Proxy struct {
	options     Options
	target      *wire.Target
	listener    *net.TCPListener
	port        string
	replaceHost bool
	headers     []header
	// certificate is nil without Options.TLS.
	certificate *tls.Certificate
	record      func(*run.Exchange)

	room       *room
	unrecorded unrecorded
	draining   atomic.Bool
	cutAt      atomic.Pointer[time.Time]

	mu     sync.Mutex
	relays map[*relay]struct{}
	noted  map[string]struct{}
}

// Listen checks the options and takes the address. Nothing is relayed until Serve.
func Listen(o Options) (*Proxy, error) {
	target, err := wire.NewTarget(o.Target)
	if err != nil {
		return nil, err
	}
	if o.Host != HostAuto && o.Host != HostKeep && o.Host != HostTarget {
		return nil, fmt.Errorf("--host is %q, and must be keep or target", o.Host)
	}
	if o.MaxBody < 0 || o.MaxBody > run.MaxBody {
		return nil, fmt.Errorf("--max-body must be from 1 to %d bytes", run.MaxBody)
	}
	headers, err := parseHeaders(o.Headers)
	if err != nil {
		return nil, err
	}
	host, port, err := net.SplitHostPort(o.Listen)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %q: give a host and a port, such as 127.0.0.1:8080", o.Listen)
	}
	if host == "" {
		host = "127.0.0.1"
	}
	listener, err := (&net.ListenConfig{KeepAlive: -1}).Listen(context.Background(), "tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen, or port 0 for a free one", err)
	}
	p := &Proxy{
		options: o, target: target, listener: listener.(*net.TCPListener), room: newRoom(), headers: headers,
		replaceHost: o.Host == HostTarget || o.Host == HostAuto && target.Named(),
		relays:      map[*relay]struct{}{}, noted: map[string]struct{}{},
	}
	_, p.port, _ = net.SplitHostPort(listener.Addr().String())
	if target.Port == p.port && p.listensOn(target.Host) {
		_ = listener.Close()
		return nil, fmt.Errorf("the proxy would forward to itself on port %s; listen on another port than the target's", p.port)
	}
	if o.TLS {
		p.certificate, err = newCertificate(target.Host, p.address().IP)
	}
	if err != nil {
		_ = listener.Close()
		return nil, fmt.Errorf("--tls cannot make a certificate for %s: %w", target.Host, err)
	}
	if o.TLS && !p.address().IP.IsLoopback() {
		p.note("the certificate is only for the target and loopback, so clients must use " + p.ProxyURL() + " as a proxy")
	}
	return p, nil
}

func (p *Proxy) listensOn(host string) bool {
	own := p.listener.Addr().(*net.TCPAddr).IP
	other := net.ParseIP(host)
	if own.IsUnspecified() {
		return wire.Loopback(host) || other.IsUnspecified()
	}
	return own.Equal(other) || own.IsLoopback() && (other.IsUnspecified() || other == nil && wire.Loopback(host))
}

// address is where a client on this machine finds the proxy.
func (p *Proxy) address() *net.TCPAddr {
	address := p.listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: address.Port}
	}
	return address
}

// URL is what a client uses in place of the target's URL.
func (p *Proxy) URL() string {
	if p.options.TLS {
		return "https://" + p.address().String() + p.target.Path
	}
	return p.ProxyURL() + p.target.Path
}

// ProxyURL is what a client that keeps the target's URL is given as its proxy.
func (p *Proxy) ProxyURL() string { return "http://" + p.address().String() }

// Close gives up the address of a proxy that will not Serve.
func (p *Proxy) Close() error { return p.listener.Close() }

// Cut says that the clients are about to be stopped. One that leaves from now on has not given up
// on its request: the capture has ended under it.
func (p *Proxy) Cut() {
	now := time.Now()
	p.cutAt.CompareAndSwap(nil, &now)
}

// Serve relays until ctx ends, waits briefly for the replies that are due, and returns once every
// request that it took has been given to record. record is called from many goroutines, may change
// the exchange, and must not keep it. While it blocks, its connection waits.
func (p *Proxy) Serve(ctx context.Context, record func(*run.Exchange)) {
	p.record = record
	defer context.AfterFunc(ctx, func() { _ = p.listener.SetDeadline(time.Now().Add(lastCall)) })()
	dialing, stopDialing := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	p.accept(dialing, &running)
	_ = p.listener.Close()

	p.draining.Store(true)
	for deadline := time.Now().Add(drainFor); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		if busy := slices.DeleteFunc(p.openRelays(), (*relay).stopIfIdle); len(busy) == 0 {
			break
		}
	}
	for _, r := range p.openRelays() {
		r.stop()
	}
	stopDialing()
	running.Wait()
}

func (p *Proxy) accept(dialing context.Context, running *sync.WaitGroup) {
	for {
		client, err := p.listener.AcceptTCP()
		if errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			// The client stays in the backlog meanwhile, and may give up there unseen.
			p.unrecorded.shortage.CompareAndSwap(nil, wire.AsShortage(err))
			p.note("clients are kept waiting: " + err.Error())
			time.Sleep(10 * time.Millisecond)
			continue
		}
		if !p.room.enter() {
			p.ranShort(&wire.ShortageError{Of: "file descriptors"})
			reset(client)
			continue
		}
		r := newRelay(p, client)
		p.mu.Lock()
		p.relays[r] = struct{}{}
		p.mu.Unlock()
		running.Go(func() {
			r.run(dialing)
			p.room.leave()
			p.mu.Lock()
			defer p.mu.Unlock()
			delete(p.relays, r)
		})
	}
}

func (p *Proxy) openRelays() []*relay {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Collect(maps.Keys(p.relays))
}

func (p *Proxy) note(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if _, told := p.noted[text]; !told && len(p.noted) < maxNotes && p.options.Note != nil {
		p.noted[text] = struct{}{}
		p.options.Note(text)
	}
}
