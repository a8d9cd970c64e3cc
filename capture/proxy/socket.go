package proxy

import (
	"crypto/tls"
	"net"
	"sync"
	"time"
)

type buffer [32 << 10]byte

var idleBuffers = sync.Pool{New: func() any { return new(buffer) }}

func takeBuffer() *buffer { return idleBuffers.Get().(*buffer) }

func (b *buffer) release() { idleBuffers.Put(b) }

// readEach shows use each piece that read gives. It returns nil if use returns false, and otherwise the
// error that read ended with.
func readEach(read func([]byte) (int, error), into *buffer, use func([]byte) bool) error {
	for {
		n, err := read(into[:])
		if n > 0 && !use(into[:n]) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// socket is the connection beneath any TLS.
func socket(conn net.Conn) *net.TCPConn {
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	if again, ok := conn.(rewound); ok {
		return again.TCPConn
	}
	return conn.(*net.TCPConn)
}

func closeWrite(conn net.Conn) {
	if secure, ok := conn.(*tls.Conn); ok {
		_ = secure.CloseWrite()
	}
	_ = socket(conn).CloseWrite()
}

// interrupt fails every read and write, under way or to come.
func interrupt(conn net.Conn) { _ = socket(conn).SetDeadline(time.Unix(1, 0)) }

func hangUp(conn net.Conn) { _ = socket(conn).Close() }

func reset(conn net.Conn) {
	_ = socket(conn).SetLinger(0)
	hangUp(conn)
}

// listens tells whether a client that has stopped sending took the bytes just written to it. TCP
// shows a closed socket and a half-closed one alike, until the closed one answers data with a reset.
func listens(client *net.TCPConn) bool {
	roundTrip := 250 * time.Millisecond
	if client.RemoteAddr().(*net.TCPAddr).IP.IsLoopback() {
		roundTrip = 4 * time.Millisecond
	}
	for pause := time.Millisecond; ; pause *= 2 {
		if _, err := client.Write(nil); err != nil {
			return false
		}
		if pause > roundTrip {
			return true
		}
		time.Sleep(pause)
	}
}
