package proxy

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// opening is a proxy that opens TLS to open.example.com, and a server that it trusts.
type opening struct {
	*Server
	ours, theirs *Authority
	port         int
	failures     *journal
}

func newOpening(t *testing.T, handle http.HandlerFunc) *opening {
	o := &opening{ours: must(NewAuthority()), theirs: must(NewAuthority()), failures: &journal{}}
	web := httptest.NewUnstartedServer(handle)
	web.EnableHTTP2, web.Config.ErrorLog = true, silent()
	web.TLS = &tls.Config{NextProtos: []string{"h2", "http/1.1"}, GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		return o.theirs.Certify(hello.ServerName)
	}}
	web.StartTLS()
	t.Cleanup(web.Close)
	o.port = portOf(web.Listener)
	o.Server, _ = allowing("open.example.com", "closed.example.com", "localhost")
	o.Certify, o.Upstream.Trust = o.ours.Certify, trusting(t, o.theirs)
	o.Failed = func(_ Target, err error) { o.failures.add(err.Error()) }
	o.Interceptors = []Interceptor{tagging("a"), tagging("b")}
	return o
}

func trusting(t *testing.T, a *Authority) *Trust {
	file := filepath.Join(t.TempDir(), "ca.pem")
	must(0, os.WriteFile(file, a.PEM(), 0o600))
	return TrustFrom(func(string) string { return file })
}

// tagging adds its tag to each request, and refuses those that delete.
func tagging(tag string) Interceptor {
	return func(c Connection) Middleware {
		if c.Host == "closed.example.com" || !c.Secure || c.Agent == "shy" {
			return nil
		}
		return func(next http.RoundTripper) http.RoundTripper {
			return RoundTripFunc(func(r *http.Request) (*http.Response, error) {
				if r.Method == http.MethodDelete {
					return nil, Refuse(errors.New("no deleting"))
				}
				r.Header.Add("Tag", tag)
				return next.RoundTrip(r)
			})
		}
	}
}

func echoRequest(w http.ResponseWriter, r *http.Request) {
	fmt.Fprint(w, r.Proto, " ", r.Host[:strings.IndexByte(r.Host, ':')], " ", r.Header["Tag"])
}

func clientOf(t *testing.T, proxyURL string, trusted *Authority) *http.Transport {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(trusted.PEM())
	client := &http.Transport{Proxy: http.ProxyURL(must(url.Parse(proxyURL))), TLSClientConfig: &tls.Config{RootCAs: roots}}
	t.Cleanup(client.CloseIdleConnections)
	return client
}

func (o *opening) ask(client http.RoundTripper, method, host string) string {
	r := must(http.NewRequest(method, fmt.Sprintf("https://%s:%d/", host, o.port), nil))
	r.Host = "front.example.com:1"
	response, err := client.RoundTrip(r)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return fmt.Sprint(response.Status, ": ", string(body), " ", err)
}

func TestOnlyWantedHostsAreOpened(t *testing.T) {
	o := newOpening(t, echoRequest)
	address := serve(t, o.Server)
	for _, scheme := range []string{"http://", "socks5h://"} {
		client := clientOf(t, scheme+address, o.ours)
		for range 2 {
			wantIn(t, o.ask(client, "GET", "open.example.com"), "200 OK: HTTP/1.1 open.example.com [a b]")
		}
		wantIn(t, o.ask(client, "DELETE", "open.example.com"), "403 Blocked by sandline: sandline: no deleting")
		wantIn(t, o.ask(clientOf(t, scheme+address, o.theirs), "GET", "closed.example.com"), "200 OK: HTTP/1.1 front.example.com []")
	}
	shy := clientOf(t, "http://"+address, o.theirs)
	shy.ProxyConnectHeader = http.Header{"User-Agent": {"shy"}}
	wantIn(t, o.ask(shy, "GET", "open.example.com"), "[]")
	wantLog(t, o.failures)
}

func TestClientThatSpeaksOnlyHTTP2(t *testing.T) {
	o := newOpening(t, echoRequest)
	client := clientOf(t, "http://"+serve(t, o.Server), o.ours)
	client.Protocols = new(http.Protocols)
	client.Protocols.SetHTTP2(true)
	wantIn(t, o.ask(client, "GET", "open.example.com"), "HTTP/2.0 open.example.com [a b]")
	wantIn(t, o.ask(client, "DELETE", "open.example.com"), "403 Forbidden: sandline: no deleting")
}

func TestEachSideMustTrustTheOther(t *testing.T) {
	o := newOpening(t, func(http.ResponseWriter, *http.Request) { t.Error("a request arrived") })
	o.Upstream.Trust = trusting(t, o.ours)
	var reported sync.WaitGroup
	reported.Add(2)
	o.Failed = func(_ Target, err error) { o.failures.add(err.Error()); reported.Done() }
	address := "http://" + serve(t, o.Server)
	wantIn(t, o.ask(clientOf(t, address, o.ours), "GET", "open.example.com"), "502 Bad Gateway: sandline: tls: failed to verify")
	wantIn(t, o.ask(clientOf(t, address, o.theirs), "GET", "open.example.com"), "unknown authority")
	reported.Wait()
	wantIn(t, strings.Join(o.failures.all(), "\n"), "does not accept sandline's certificate")
}

func TestServerInsideIsNeverOpened(t *testing.T) {
	o := newOpening(t, echoRequest)
	o.DialInside = func(ctx context.Context, port int) (net.Conn, error) {
		return DialLoopback(ctx, Target{"localhost", port})
	}
	wantIn(t, o.ask(clientOf(t, "http://"+serve(t, o.Server), o.theirs), "GET", "localhost"), "[]")
}

func TestForwardedPortIsOpened(t *testing.T) {
	o := newOpening(t, echoRequest)
	listener := listen()
	var serving sync.WaitGroup
	serving.Go(func() { o.ServeLoopback(t.Context(), listener, func() Target { return Target{"localhost", o.port} }) })
	t.Cleanup(serving.Wait)
	client := clientOf(t, "", o.ours)
	client.Proxy, client.DialContext = nil, func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("tcp", listener.Addr().String())
	}
	wantIn(t, o.ask(client, "GET", "localhost"), "localhost [a b]")
}

func TestOpenedAnswerThatBreaksOffIsNotWhole(t *testing.T) {
	o := newOpening(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Link", "hint")
		w.WriteHeader(http.StatusEarlyHints)
		fmt.Fprint(w, "half")
		w.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	})
	if got := o.ask(clientOf(t, "http://"+serve(t, o.Server), o.ours), "GET", "open.example.com"); !strings.Contains(got, "half") || strings.HasSuffix(got, "<nil>") {
		t.Errorf("got %q", got)
	}
}

func TestUpstreamProxyOverTLS(t *testing.T) {
	port, _ := serveWeb(t)
	company := must(NewAuthority())
	corporate, _ := allowing("good.example.com")
	corporate.Password = "p"
	listener := tls.NewListener(listen(), &tls.Config{Certificates: []tls.Certificate{*must(company.Certify("127.0.0.1"))}})
	var serving sync.WaitGroup
	serving.Go(func() { corporate.Serve(t.Context(), listener) })
	t.Cleanup(serving.Wait)
	for trust, want := range map[*Trust]string{trusting(t, company): "reached", nil: "unknown authority"} {
		server, _ := allowing("good.example.com")
		server.Upstream = environment(map[string]string{"all_proxy": "https://u:p@" + listener.Addr().String()})
		server.Upstream.Trust = trust
		address, page := serve(t, server), fmt.Sprintf("http://good.example.com:%d/", port)
		if wantIn(t, get("http://"+address, page), want); trust != nil {
			wantIn(t, get("socks5h://"+address, page), want)
		}
	}
}

func TestOnlyCertificatesAreTakenFromAFile(t *testing.T) {
	certificate, file := string(must(NewAuthority()).PEM()), filepath.Join(t.TempDir(), "both.pem")
	must(0, os.WriteFile(file, []byte("password\n"+certificate+"-----BEGIN PRIVATE KEY-----\nabc\n-----END PRIVATE KEY-----\n"+certificate), 0o600))
	if got := string(certificatesIn(file)); got != certificate+certificate {
		t.Errorf("got %q", got)
	}
}

func TestARefusalOfOurCertificateOutlastsTheSandbox(t *testing.T) {
	o := newOpening(t, echoRequest)
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	ctx, end := context.WithCancel(t.Context())
	var serving sync.WaitGroup
	serving.Go(func() { o.Serve(ctx, listener) })
	client := clientOf(t, "http://"+listener.Addr().String(), o.ours)
	client.TLSClientConfig.VerifyConnection = func(tls.ConnectionState) error {
		end()
		return errors.New("pinned")
	}
	wantIn(t, o.ask(client, "GET", "open.example.com"), "pinned")
	serving.Wait()
	wantIn(t, fmt.Sprint(o.failures.all()), "does not accept sandline's certificate")
}
