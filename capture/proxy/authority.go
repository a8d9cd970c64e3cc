package proxy

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"slices"
	"strings"
	"time"
)

// certificateLife is below the 398 days that browsers take.
const certificateLife = 365 * 24 * time.Hour

// newCertificate makes an authority that can sign only for the target's host and loopback, and has it sign
// one certificate for them. The chain ends with the authority's own. The authority's key is then dropped.
func newCertificate(targetHost string, listener net.IP) (*tls.Certificate, error) {
	leaf := certificateTemplate("rejudge capture")
	leaf.KeyUsage = x509.KeyUsageDigitalSignature
	leaf.DNSNames = []string{"localhost"}
	leaf.IPAddresses = []net.IP{net.IPv4(127, 0, 0, 1).To4(), net.IPv6loopback}
	addAddress := func(address net.IP) {
		if !slices.ContainsFunc(leaf.IPAddresses, address.Equal) {
			leaf.IPAddresses = append(leaf.IPAddresses, address)
		}
	}
	if listener.IsLoopback() {
		addAddress(listener)
	}
	if address := net.ParseIP(targetHost); address != nil {
		addAddress(address)
	} else if name := strings.ToLower(strings.TrimSuffix(targetHost, ".")); name != "localhost" {
		leaf.DNSNames = append(leaf.DNSNames, name)
	}
	authority := authorityFor(leaf)

	authorityKey, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	authorityDER, err := x509.CreateCertificate(rand.Reader, authority, authority, authorityKey.Public(), authorityKey)
	if err != nil {
		return nil, err
	}
	// Only the parsed certificate has the key's identifier, which strict clients want the leaf to name.
	signer, err := x509.ParseCertificate(authorityDER)
	if err != nil {
		return nil, err
	}
	leafKey, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	leafDER, err := x509.CreateCertificate(rand.Reader, leaf, signer, leafKey.Public(), authorityKey)
	if err != nil {
		return nil, err
	}
	return &tls.Certificate{Certificate: [][]byte{leafDER, authorityDER}, PrivateKey: leafKey}, nil
}

func certificateTemplate(organisation string) *x509.Certificate {
	// A client's clock may be behind.
	from := time.Now().Add(-time.Hour)
	return &x509.Certificate{
		// The random unit keeps two captures' authorities apart in one file of certificates.
		Subject:   pkix.Name{Organization: []string{organisation}, OrganizationalUnit: []string{rand.Text()}},
		NotBefore: from, NotAfter: from.Add(certificateLife),
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}, BasicConstraintsValid: true,
	}
}

// authorityFor describes an authority that can sign for the names of leaf, and for no others.
func authorityFor(leaf *x509.Certificate) *x509.Certificate {
	authority := certificateTemplate("rejudge capture authority")
	authority.IsCA, authority.MaxPathLenZero = true, true
	authority.KeyUsage = x509.KeyUsageCertSign
	authority.PermittedDNSDomainsCritical = true
	authority.PermittedDNSDomains = leaf.DNSNames
	// To permit a name is to permit all below it too, unless those are excluded.
	for _, name := range leaf.DNSNames {
		below := "." + name
		if !slices.ContainsFunc(leaf.DNSNames, func(other string) bool { return strings.HasSuffix(other, below) }) {
			authority.ExcludedDNSDomains = append(authority.ExcludedDNSDomains, below)
		}
	}
	for _, address := range leaf.IPAddresses {
		if short := address.To4(); short != nil {
			address = short
		}
		bits := 8 * len(address)
		alone := &net.IPNet{IP: address, Mask: net.CIDRMask(bits, bits)}
		authority.PermittedIPRanges = append(authority.PermittedIPRanges, alone)
	}
	return authority
}

// Authority is the certificate that clients must trust, in PEM form. It is nil without Options.TLS.
func (p *Proxy) Authority() []byte {
	if p.certificate == nil {
		return nil
	}
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: p.certificate.Certificate[1]})
}
