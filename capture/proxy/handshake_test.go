package proxy

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/capture/wire"
)

func secureServer(t *testing.T, speaks ...string) *httptest.Server {
	server := httptest.NewUnstartedServer(http.HandlerFunc(echo))
	server.TLS = &tls.Config{NextProtos: speaks}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server
}

// trusting is a client of either protocol that trusts the proxy's authority alone.
func (r *rig) trusting(asProxy bool) *http.Transport {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(r.proxy.Authority())
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}
	if asProxy {
		transport.Proxy = http.ProxyURL(&url.URL{Scheme: "http", Host: r.proxy.address().String()})
	}
	r.t.Cleanup(transport.CloseIdleConnections)
	return transport
}

func TestAClientIsOfferedWhatTheTargetSpeaks(t *testing.T) {
	for server, want := range map[*httptest.Server]string{
		secureServer(t, "h2", "http/1.1"):             "HTTP/2",
		secureServer(t, "h2"):                         "HTTP/2",
		secureServer(t, "http/1.1"):                   "HTTP/1.1",
		clearServer(t, protocols(false, false, true)): "HTTP/2",
		clearServer(t, nil):                           "HTTP/1.1",
	} {
		r := newRig(t, Options{Target: wire.TargetOptions{URL: server.URL, Insecure: true}, TLS: true})
		for address, asProxy := range map[string]bool{r.proxy.URL(): false, server.URL: true} {
			if !strings.HasPrefix(address, "https") {
				continue
			}
			got := fetch(r.trusting(asProxy), address, "", "body")
			if !strings.HasPrefix(got, want) {
				t.Fatalf("%s for %s: got %q, want %s", address, server.URL, got, want)
			}
			x := r.expectRow(200, run.Answered, "")
			if x.Protocol != want || x.Origin != server.URL || string(x.Reply.Body) != got {
				t.Errorf("recorded %+v", x)
			}
		}
	}
}

func TestUnderTLSOtherHostsAndADeadTargetAreStillRefused(t *testing.T) {
	server, other := secureServer(t, "h2"), secureServer(t, "h2")
	r := newRig(t, Options{Target: wire.TargetOptions{URL: server.URL, Insecure: true}, TLS: true})
	if got := fetch(r.trusting(true), other.URL, "", ""); strings.HasPrefix(got, "HTTP/") {
		t.Error("a tunnel to another server was opened")
	}
	r.expectUnrecorded("Requests and tunnels that the proxy refused to forward and did not record: 1.")
	server.Close()
	fetch(r.trusting(false), r.proxy.URL(), "", "")
	r.expectRow(0, run.Failed, run.Refused)
}

func TestTheAuthorityCanSignOnlyForTheTargetAndLoopback(t *testing.T) {
	certificate, err := newCertificate("API.test", net.IPv4(127, 0, 0, 1))
	if err != nil {
		t.Fatal(err)
	}
	leaf, _ := x509.ParseCertificate(certificate.Certificate[0])
	authority, _ := x509.ParseCertificate(certificate.Certificate[1])
	roots := x509.NewCertPool()
	roots.AddCert(authority)
	for _, name := range []string{"api.test", "localhost", "127.0.0.1", "::1"} {
		if _, err := leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: name}); err != nil {
			t.Error(err)
		}
	}
	if !authority.PermittedDNSDomainsCritical || fmt.Sprint(authority.PermittedIPRanges) != "[127.0.0.1/32 ::1/128]" ||
		!slices.Equal(authority.PermittedDNSDomains, []string{"localhost", "api.test"}) ||
		!slices.Equal(authority.ExcludedDNSDomains, []string{".localhost", ".api.test"}) {
		t.Errorf("it may sign for %v and %v", authority.PermittedDNSDomains, authority.PermittedIPRanges)
	}
}
