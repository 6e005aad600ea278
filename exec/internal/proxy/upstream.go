package proxy

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpproxy"
	netproxy "golang.org/x/net/proxy"

	"sandline/policy/message"
)

// Upstream holds the proxy settings of this machine. Its zero value means
// direct connections.
type Upstream struct{ config httpproxy.Config }

// UpstreamFrom reads the usual proxy variables, in either case.
func UpstreamFrom(getenv func(string) string) Upstream {
	get := func(name string) string { return cmp.Or(getenv(name), getenv(strings.ToUpper(name))) }
	return Upstream{httpproxy.Config{
		HTTPProxy:  cmp.Or(get("http_proxy"), get("all_proxy")),
		HTTPSProxy: cmp.Or(get("https_proxy"), get("all_proxy"), get("http_proxy")),
		NoProxy:    get("no_proxy"),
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
	remote, err := dialThrough(ctx, address, target, connectHTTP)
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
func dialThrough(ctx context.Context, via *url.URL, target Target, asked protocol) (route, error) {
	handshake, defaultPort := shakeHTTP, "80"
	switch via.Scheme {
	case "http":
	case "socks5", "socks5h":
		handshake, defaultPort = shakeSOCKS, "1080"
	default:
		return route{}, message.New("run.proxy-scheme", message.Text("proxy", via.Host), message.Text("scheme", via.Scheme)).Err()
	}
	dialer := net.Dialer{Timeout: dialTimeout}
	conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(via.Hostname(), cmp.Or(via.Port(), defaultPort)))
	if err != nil {
		return route{}, fmt.Errorf("proxy %s: %w", via.Host, err)
	}
	remote := newStream(ctx, conn)
	if via.Scheme == "http" && asked == plainHTTP {
		return route{remote, via}, nil
	}
	if err := handshake(remote, via, target); err != nil {
		remote.Close()
		return route{}, fmt.Errorf("proxy %s: %w", via.Host, err)
	}
	return route{stream: remote}, nil
}

func shakeHTTP(remote *stream, via *url.URL, target Target) error {
	request := head{start: "CONNECT " + target.String() + " HTTP/1.1"}
	request.add("Host", target.String())
	request.authorize(via)
	if _, err := remote.Write(request.bytes()); err != nil {
		return err
	}
	response, status, err := readResponse(remote.reader)
	if err == nil && status/100 != 2 {
		err = fmt.Errorf("answered %+.80q", response.start)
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

// authorize adds the credentials in a proxy's URL, if it has any.
func (h *head) authorize(via *url.URL) {
	if via.User != nil {
		password, _ := via.User.Password()
		h.add("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(via.User.Username()+":"+password)))
	}
}
