package wire

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"time"
)

// The names of the protocols in a TLS handshake.
const (
	OfferHTTP1 = "http/1.1"
	OfferHTTP2 = "h2"
)

// probeWait is how long a target has to answer HTTP/2's preface. Some that do not speak it say nothing.
const probeWait = 2 * time.Second

// Agreed is the protocol that a TLS handshake has settled, or "".
func Agreed(conn net.Conn) string {
	if secure, ok := conn.(*tls.Conn); ok {
		return secure.ConnectionState().NegotiatedProtocol
	}
	return ""
}

// SpeaksClearHTTP2 reports whether an http target speaks HTTP/2. With no handshake to ask in, the only way
// to know is to send it the preface, on a connection of its own. That is done once.
func (t *Target) SpeaksClearHTTP2(ctx context.Context) (bool, error) {
	t.probing.Lock()
	defer t.probing.Unlock()
	if t.probed {
		return t.clearHTTP2, nil
	}
	conn, err := t.Dial(ctx)
	if err != nil {
		return false, err
	}
	defer func() { _ = conn.Close() }()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	_ = conn.SetDeadline(time.Now().Add(probeWait))
	greeting := NewFrameWriter()
	greeting.WriteBytes([]byte(Preface))
	_ = greeting.WriteSettings()
	_, _ = conn.Write(greeting.Take())
	head := make([]byte, frameHeadSize)
	_, err = io.ReadFull(conn, head)
	t.probed = true
	t.clearHTTP2 = err == nil && beginsAsServer(head)
	return t.clearHTTP2, nil
}
