package proxy

import (
	"slices"
	"time"

	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/capture/wire"
)

// tunnel is a connection that has gone over to a protocol that is not recorded.
type tunnel struct {
	webSocket              bool
	fromClient, fromTarget wire.MessageCounter
}

// switchProtocol follows the target into the protocol that its reply to e names. rest came after that reply.
func (l *ledger) switchProtocol(e *exchange, rest []byte, now time.Time) {
	l.waiting = slices.Delete(l.waiting, 0, 1)
	protocol := e.reply.Header("Upgrade")
	switch {
	case run.SameName(protocol, "h2c"):
		l.asking = nil
		l.beginHTTP2()
		l.streams.adopt(e)
	case run.SameName(protocol, "websocket"):
		l.tunnel = &tunnel{webSocket: true}
	default:
		l.tunnel = &tunnel{}
		l.proxy.unrecorded.add(tunnels, 1)
	}
	l.fromTarget(rest, now)
}

// countMessages counts what passes in one direction of the tunnel.
func (l *ledger) countMessages(direction *wire.MessageCounter, b []byte) {
	if l.tunnel.webSocket {
		l.proxy.unrecorded.add(webSocketMessages, direction.Feed(b))
	}
}
