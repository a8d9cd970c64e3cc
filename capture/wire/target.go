package wire

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"
)

// DefaultConnectTimeout is how long a connection to the target may take, TLS included.
const DefaultConnectTimeout = 10 * time.Second

// TargetOptions say where an API is and how to reach it.
type TargetOptions struct {
	// URL is http or https, with a host and perhaps a port and a path.
	URL string
	// Insecure accepts any certificate. CACert names a PEM file of authorities to trust instead of the system's.
	Insecure bool
	CACert   string
	// ConnectTimeout is DefaultConnectTimeout if 0.
	ConnectTimeout time.Duration
}

// Target is the one place that a proxy or a replay connects to.
type Target struct {
	// Origin is scheme://Authority, and Authority is host[:port] as the URL gave it.
	Origin, Authority string
	Host, Port        string
	// Path is the URL's path, with no slash at its end.
	Path string

	tls     *tls.Config
	timeout time.Duration

	// probing guards what SpeaksClearHTTP2 has found.
	probing            sync.Mutex
	probed, clearHTTP2 bool
}

// NewTarget checks the options. It connects to nothing.
func NewTarget(o TargetOptions) (*Target, error) {
	u, err := url.Parse(o.URL)
	// The URL is not repeated, since it may hold a password.
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		return nil, errors.New("the target must be an http or https URL, such as http://localhost:8080")
	case u.User != nil || u.RawQuery != "" || u.Fragment != "":
		return nil, errors.New("the target's URL may hold no user, query or fragment; send credentials with the requests")
	}
	t := &Target{
		Origin: u.Scheme + "://" + u.Host, Authority: u.Host, Host: u.Hostname(), Port: cmp.Or(u.Port(), "80"),
		Path: strings.TrimRight(u.EscapedPath(), "/"), timeout: cmp.Or(o.ConnectTimeout, DefaultConnectTimeout),
	}
	if port, err := strconv.ParseUint(t.Port, 10, 16); err != nil || port == 0 {
		return nil, fmt.Errorf("the target's port is %s, and must be from 1 to 65535", t.Port)
	}
	if u.Scheme == "http" {
		return t, nil
	}
	t.Port = cmp.Or(u.Port(), "443")
	t.tls = &tls.Config{
		ServerName: t.Host, InsecureSkipVerify: o.Insecure, NextProtos: []string{OfferHTTP1}, //nolint:gosec // the user's choice
		ClientSessionCache: tls.NewLRUClientSessionCache(1),
	}
	if !o.Insecure {
		t.tls.RootCAs, err = authorities(o.CACert)
	}
	return t, err
}

// authorities reads those of a PEM file or, with no path, the system's. The system's are read now because a
// later shortage of descriptors would make the target's certificate look untrusted.
func authorities(path string) (*x509.CertPool, error) {
	if path == "" {
		return x509.SystemCertPool()
	}
	pem, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("%s holds no certificate in PEM form", path)
	}
	return pool, nil
}

// Secure reports whether the target speaks TLS.
func (t *Target) Secure() bool { return t.tls != nil }

// Named reports whether the host is a DNS name other than localhost, behind which a server may
// choose among sites by the Host header.
func (t *Target) Named() bool {
	_, err := netip.ParseAddr(t.Host)
	return err != nil && !Loopback(t.Host)
}

// Loopback reports whether host is localhost or a loopback address. It asks no resolver.
func Loopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback() || strings.EqualFold(host, "localhost")
}

// Dial opens a connection: a *net.TCPConn, or a *tls.Conn over one. DialFailure explains its error.
// An https target is offered the given protocols or, with none, HTTP/1.1.
func (t *Target) Dial(ctx context.Context, offer ...string) (net.Conn, error) {
	// Keep-alive probes are traffic that the client did not ask for.
	dialer := &net.Dialer{Timeout: t.timeout, KeepAlive: -1}
	address := net.JoinHostPort(t.Host, t.Port)
	if t.tls == nil {
		return dialer.DialContext(ctx, "tcp", address)
	}
	config := t.tls
	if len(offer) > 0 {
		config = config.Clone()
		config.NextProtos = offer
	}
	conn, err := (&tls.Dialer{NetDialer: dialer, Config: config}).DialContext(ctx, "tcp", address)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		err = fmt.Errorf("%w; name its authority with --cacert, or pass --insecure", err)
	}
	return conn, err
}
