package proxy

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// NodeVariable names a file of authorities that Node.js trusts besides its own.
const NodeVariable = "NODE_EXTRA_CA_CERTS"

// BundleVariables name, each for some tools, the file of all the authorities that they trust.
func BundleVariables() []string {
	return []string{
		"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "PIP_CERT", "GIT_SSL_CAINFO", "AWS_CA_BUNDLE",
		"CARGO_HTTP_CAINFO", "DENO_CERT", "CLOUDSDK_CORE_CUSTOM_CA_CERTS_FILE", "NIX_SSL_CERT_FILE", "HTTPLIB2_CA_CERTS",
		"GRPC_DEFAULT_SSL_ROOTS_FILE_PATH",
	}
}

// systemBundles are where systems keep their authorities. The first that exists counts.
var systemBundles = []string{
	"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem",
	"/etc/ssl/cert.pem",
}

// Trust is the authorities that the user trusts: the system's, and those that their tools are given.
// It reads nothing until it is used. A nil Trust has the system's alone.
type Trust struct {
	files []string
	roots func() *x509.CertPool
}

// TrustFrom reads the usual variables, and adds further files of certificates.
func TrustFrom(getenv func(string) string, more ...string) *Trust {
	t := &Trust{files: slices.Clone(more)}
	for _, name := range append(BundleVariables(), NodeVariable) {
		file := getenv(name)
		if filepath.IsAbs(file) && !slices.Contains(t.files, file) && !slices.Contains(systemBundles, file) {
			t.files = append(t.files, file)
		}
	}
	t.roots = sync.OnceValue(func() *x509.CertPool {
		pool, err := x509.SystemCertPool()
		if err != nil {
			pool = x509.NewCertPool()
		}
		pool.AppendCertsFromPEM(t.Added())
		return pool
	})
	return t
}

func (t *Trust) config(serverName string) *tls.Config {
	config := &tls.Config{ServerName: serverName, MinVersion: tls.VersionTLS12}
	if t != nil {
		config.RootCAs = t.roots()
	}
	return config
}

// Added gives the certificates that the user added, as PEM.
func (t *Trust) Added() (certificates []byte) {
	for _, file := range t.files {
		certificates = append(certificates, certificatesIn(file)...)
	}
	return certificates
}

// AppendSystem adds the system's certificates to a PEM file. It streams them, since a few hundred
// kilobytes more on the heap would cost every start a garbage collection.
func AppendSystem(name string) error {
	for _, file := range systemBundles {
		from, err := os.Open(file)
		if err != nil {
			continue
		}
		defer from.Close()
		to, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return err
		}
		_, err = io.Copy(to, from)
		return errors.Join(err, to.Close())
	}
	return nil
}

// certificatesIn gives those of a PEM file, and nothing else of it: it may hold a key too.
func certificatesIn(file string) (certificates []byte) {
	const begin, end = "-----BEGIN CERTIFICATE-----", "-----END CERTIFICATE-----"
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	text, _ := os.ReadFile(file) // tools pass over a file that they cannot read, or report it themselves
	for _, block := range bytes.Split(text, []byte(begin))[1:] {
		if body, _, closed := bytes.Cut(block, []byte(end)); closed {
			certificates = append(append(append(certificates, begin...), body...), end+"\n"...)
		}
	}
	return certificates
}
