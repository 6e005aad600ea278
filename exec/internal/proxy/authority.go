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
	"sync"
	"time"
)

// validFor is within the 398 days that the strictest clients accept.
const validFor = 397 * 24 * time.Hour

// An Authority signs the certificates of opened connections. It is safe for concurrent use.
type Authority struct {
	own tls.Certificate

	mu     sync.Mutex
	issued map[string]*tls.Certificate
}

// NewAuthority makes one whose key never leaves memory.
func NewAuthority() (*Authority, error) {
	own, err := issue(&x509.Certificate{
		Subject: pkix.Name{CommonName: "sandline session " + rand.Text()[:8]},
		IsCA:    true, MaxPathLenZero: true, KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageCRLSign,
	}, nil)
	if err != nil {
		return nil, err
	}
	return &Authority{own: *own, issued: map[string]*tls.Certificate{}}, nil
}

// LoadAuthority reads the user's own from PEM files.
func LoadAuthority(certFile, keyFile string) (*Authority, error) {
	own, err := tls.LoadX509KeyPair(certFile, keyFile)
	if err != nil {
		return nil, err
	}
	return &Authority{own: own, issued: map[string]*tls.Certificate{}}, nil
}

// PEM gives the certificate that clients must trust.
func (a *Authority) PEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: a.own.Leaf.Raw})
}

// Certify gives a certificate for a host's name or address.
func (a *Authority) Certify(host string) (*tls.Certificate, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if known := a.issued[host]; known != nil {
		return known, nil
	}
	template := &x509.Certificate{
		Subject: pkix.Name{Organization: []string{"sandline"}}, DNSNames: []string{host},
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	if address := net.ParseIP(host); address != nil {
		template.DNSNames, template.IPAddresses = nil, []net.IP{address}
	}
	certificate, err := issue(template, &a.own)
	if err == nil {
		a.issued[host] = certificate
	}
	return certificate, err
}

// issue makes a key and its certificate, which without an issuer signs itself.
func issue(template *x509.Certificate, issuer *tls.Certificate) (*tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template.NotBefore = time.Now().Add(-time.Hour)
	template.NotAfter, template.BasicConstraintsValid = template.NotBefore.Add(validFor), true
	if issuer == nil {
		issuer = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, issuer.Leaf, key.Public(), issuer.PrivateKey)
	if err != nil {
		return nil, err
	}
	leaf, err := x509.ParseCertificate(der)
	return &tls.Certificate{Certificate: append([][]byte{der}, issuer.Certificate...), PrivateKey: key, Leaf: leaf}, err
}
