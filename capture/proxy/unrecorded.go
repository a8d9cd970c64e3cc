package proxy

import (
	"fmt"
	"sync/atomic"

	"github.com/rejudge/rejudge/capture/wire"
)

// omission is a kind of traffic that reaches the proxy and is not in the run.
type omission int

const (
	undeliverable omission = iota
	omissionKinds
)

// omissionNames say what is counted of each kind.
var omissionNames = [omissionKinds]string{
	undeliverable: "Connections that failed because the recording machine ran out of descriptors, ports or memory",
}

// unrecorded counts what the run lacks. It is safe for concurrent use.
type unrecorded struct {
	counts [omissionKinds]atomic.Int64
	// shortage is the first that the proxy met.
	shortage atomic.Pointer[wire.ShortageError]
}

func (u *unrecorded) add(kind omission) { u.counts[kind].Add(1) }

// Unrecorded has a sentence for each kind of traffic that has reached the proxy and is not in the run.
func (p *Proxy) Unrecorded() (sentences []string) {
	for kind, name := range omissionNames {
		if n := p.unrecorded.counts[kind].Load(); n > 0 {
			sentences = append(sentences, fmt.Sprintf("%s, and so are not in the run: %d.", name, n))
		}
	}
	return sentences
}

// ranShort counts a connection that the proxy itself has failed.
func (p *Proxy) ranShort(shortage *wire.ShortageError) {
	p.unrecorded.add(undeliverable)
	p.unrecorded.shortage.CompareAndSwap(nil, shortage)
	p.note("clients are turned away, since " + shortage.Error())
}

// Err is nil unless the proxy has failed a client for want of something of its own.
func (p *Proxy) Err() error {
	shortage := p.unrecorded.shortage.Load()
	if shortage == nil {
		return nil
	}
	const advice = "use fewer connections at once, or raise the limit, such as ulimit -n"
	return fmt.Errorf("%w, so the run lacks requests that the tool sent; %s", shortage, advice)
}
