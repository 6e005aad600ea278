package proxy

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpproxy"
	netproxy "golang.org/x/net/proxy"

	"sandline/policy/message"
)

// Upstream holds the proxy settings of this machine. Its zero value means
// direct connections.
type Upstream struct {
	config httpproxy.Config
	// Trust verifies an https:// proxy, and the servers of opened connections.
	Trust *Trust
}

// UpstreamFrom reads the usual proxy variables, in either case.
func UpstreamFrom(getenv func(string) string) Upstream {
	get := func(name string) string { return cmp.Or(getenv(name), getenv(strings.ToUpper(name))) }
	return Upstream{Trust: TrustFrom(getenv), config: httpproxy.Config{
		HTTPProxy:  cmp.Or(get("http_proxy"), get("all_proxy")),
		HTTPSProxy: cmp.Or(get("https_proxy"), get("all_proxy"), get("http_proxy")),
		NoProxy:    strings.Join(strings.Fields(get("no_proxy")), ","), // curl takes spaces for commas
	}}
}

// choose returns the proxy for target, or nil for a direct connection.
func (u Upstream) choose(target Target, asked protocol) (*url.URL, error) {
	if target.IsLoopback() {
		return nil, nil
	}
	scheme := "https"
	if asked == plainHTTP {
		scheme = "http"
	}
	return u.config.ProxyFunc()(&url.URL{Scheme: scheme, Host: target.String()})
}

// Connect joins in and out to target by way of the proxy at address, until the
// far side has finished. It is what ssh needs of a ProxyCommand.
func Connect(ctx context.Context, address *url.URL, target Target, in io.Reader, out io.Writer) error {
	remote, err := Upstream{}.dialThrough(ctx, address, target, connectHTTP)
	if err != nil {
		return err
	}
	defer remote.Close()
	go func() {
		_, _ = io.Copy(remote, in) // a broken connection shows in the other copy
		remote.closeWrite()
	}()
	_, err = io.Copy(out, remote)
	return err
}

// dialThrough reaches target by way of another proxy, which resolves its name.
func (u Upstream) dialThrough(ctx context.Context, via *url.URL, target Target, asked protocol) (route, error) {
	dial, handshake, isHTTP := (&net.Dialer{Timeout: dialTimeout}).DialContext, shakeHTTP, true
	switch via.Scheme {
	case "http":
	case "https":
		dial = (&tls.Dialer{NetDialer: &net.Dialer{Timeout: dialTimeout}, Config: u.Trust.config(via.Hostname())}).DialContext
	case "socks5", "socks5h":
		handshake, isHTTP = shakeSOCKS, false
	default:
		return route{}, message.New("run.proxy-scheme", message.Text("proxy", via.Host), message.Text("scheme", via.Scheme)).Err()
	}
	conn, err := dial(ctx, "tcp", net.JoinHostPort(via.Hostname(), cmp.Or(via.Port(), usualPort(via.Scheme))))
	if err != nil {
		return route{}, fmt.Errorf("proxy %s: %w", via.Host, err)
	}
	remote := newStream(ctx, conn)
	if isHTTP && asked == plainHTTP {
		return route{stream: remote, relay: &url.URL{Scheme: "http", User: via.User, Host: via.Host}}, nil // its TLS is done
	}
	if err := handshake(remote, via, target); err != nil {
		remote.Close()
		return route{}, fmt.Errorf("proxy %s: %w", via.Host, err)
	}
	return route{stream: remote}, nil
}

func shakeHTTP(remote *stream, via *url.URL, target Target) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: target.String()}, Host: target.String(), Header: http.Header{"User-Agent": nil}}
	if via.User != nil {
		password, _ := via.User.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(via.User.Username()+":"+password)))
	}
	if err := request.Write(remote); err != nil {
		return err
	}
	response, err := http.ReadResponse(remote.reader, request) //nolint:bodyclose // what follows is the tunnel
	if err == nil && response.StatusCode/100 != 2 {
		err = fmt.Errorf("answered %+.80q", response.Proto+" "+response.Status)
	}
	return err
}

func shakeSOCKS(remote *stream, via *url.URL, target Target) error {
	var auth *netproxy.Auth
	if via.User != nil {
		password, _ := via.User.Password()
		auth = &netproxy.Auth{User: via.User.Username(), Password: password}
	}
	dialer, err := netproxy.SOCKS5("tcp", via.Host, auth, connected{remote.conn})
	if err == nil {
		_, err = dialer.Dial("tcp", target.String())
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return failure.Err
	}
	return err
}

// connected is a dialer that has dialled already.
type connected struct{ conn net.Conn }

func (c connected) Dial(string, string) (net.Conn, error) { return c.conn, nil }
