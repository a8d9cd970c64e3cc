package proxy

import (
	"bytes"
	"context"
	"crypto/tls"
	"io"
	"net"
	"slices"

	"github.com/rejudge/rejudge/capture/wire"
)

// beginsTLS reports whether b may be the start of a TLS handshake, whose records begin with 22 and 3.
func beginsTLS(b []byte) bool { return agrees(b, "\x16\x03") }

// rewound is a connection whose first bytes have been read already, and are to be read again.
type rewound struct {
	*net.TCPConn
	in io.Reader
}

func (c rewound) Read(b []byte) (int, error) { return c.in.Read(b) }

// handshake answers a client whose first bytes began TLS, and reports whether it may go on.
func (r *relay) handshake(dialing context.Context, first []byte) bool {
	l := &r.ledger
	conn := rewound{r.socket, io.MultiReader(bytes.NewReader(bytes.Clone(first)), r.socket)}
	var target net.Conn
	secure := tls.Server(conn, &tls.Config{GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		config := &tls.Config{Certificates: []tls.Certificate{*l.proxy.certificate}}
		config.NextProtos, target = r.chooseProtocol(dialing, hello.SupportedProtos)
		return config, nil
	}})
	if err := secure.HandshakeContext(dialing); err != nil {
		if target != nil {
			_ = target.Close()
		}
		l.proxy.note("a client broke off its TLS handshake; it must trust the certificate that REJUDGE_CA names")
		return false
	}
	r.client = secure
	r.mu.Lock()
	defer r.mu.Unlock()
	if wire.Agreed(secure) == wire.OfferHTTP2 {
		l.beginHTTP2()
	}
	return target == nil || r.attach(target)
}

// chooseProtocol returns what to offer a client that has asked for the given protocols: the one that the target
// would have chosen. An https target is asked in a handshake, whose connection is returned.
func (r *relay) chooseProtocol(dialing context.Context, asked []string) (offer []string, conn net.Conn) {
	target := r.ledger.proxy.target
	// With these, even a client of a target that cannot be reached gets as far as a request to record.
	either := []string{wire.OfferHTTP1, wire.OfferHTTP2}
	asked = slices.DeleteFunc(slices.Clone(asked), func(name string) bool { return !slices.Contains(either, name) })
	if !slices.Contains(asked, wire.OfferHTTP2) {
		return asked, nil
	}
	if !target.Secure() {
		speaks, err := target.SpeaksClearHTTP2(dialing)
		if err == nil && speaks {
			return []string{wire.OfferHTTP2}, nil
		}
		return either, nil
	}
	conn, r.dialErr = target.Dial(dialing, asked...)
	switch {
	case r.dialErr != nil:
		return either, nil
	case wire.Agreed(conn) == "":
		return nil, conn
	}
	return []string{wire.Agreed(conn)}, conn
}
