package proxy

import (
	"fmt"
	"sync/atomic"

	"github.com/rejudge/rejudge/capture/wire"
)

// omission is a kind of traffic that is not in the run.
type omission int

const (
	webSocketMessages omission = iota
	tunnels
	pushes
	lostFrames
	unasked
	unreadTLS
	refusals
	linksAround
	undeliverable
	omissionKinds
)

// omissionSentences take the count of each kind.
var omissionSentences = [omissionKinds]string{
	webSocketMessages: "WebSocket messages that passed and were not recorded: %d.",
	tunnels:           "Tunnels and upgrades to other protocols whose traffic passed and was not recorded: %d.",
	pushes:            "Replies that the target pushed over HTTP/2 and that were not recorded: %d.",
	lostFrames:        "HTTP/2 connections whose later frames could not be read and were not recorded: %d.",
	unasked:           "Bytes that the target sent in reply to no request and that were not recorded: %d.",
	unreadTLS:         "Connections on which a client began TLS, which only --tls can record: %d.",
	refusals:          "Requests and tunnels that the proxy refused to forward and did not record: %d.",
	linksAround:       "Replies with a link that leads around the proxy, to requests that would not be recorded: %d.",
	undeliverable:     "Connections not recorded because the proxy ran out of descriptors, ports or memory: %d.",
}

// unrecorded counts what the run lacks. It is safe for concurrent use.
type unrecorded struct {
	counts [omissionKinds]atomic.Int64
	// shortage is the first that the proxy met.
	shortage atomic.Pointer[wire.ShortageError]
}

// add returns the kind's new count.
func (u *unrecorded) add(kind omission, n int) int64 { return u.counts[kind].Add(int64(n)) }

// Unrecorded has a sentence for each kind of traffic that is not in the run.
func (p *Proxy) Unrecorded() (sentences []string) {
	for kind, sentence := range omissionSentences {
		if n := p.unrecorded.counts[kind].Load(); n > 0 {
			sentences = append(sentences, fmt.Sprintf(sentence, n))
		}
	}
	return sentences
}

// ranShort counts a connection that the proxy itself has failed.
func (p *Proxy) ranShort(shortage *wire.ShortageError) {
	p.unrecorded.add(undeliverable, 1)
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
