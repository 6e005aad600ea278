package proxy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"
)

func wantIn(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("got %q, want it to hold %q", got, want)
	}
}

func wantLog(t *testing.T, got *journal, want ...string) {
	t.Helper()
	if !slices.Equal(got.all(), want) {
		t.Errorf("got %q, want %q", got.all(), want)
	}
}

// tunnelled sends text through a CONNECT tunnel and returns the answer or the error.
func tunnelled(t *testing.T, proxyURL string, target Target, text string) string {
	var out strings.Builder
	if err := Connect(t.Context(), must(url.Parse(proxyURL)), target, strings.NewReader(text), &out); err != nil {
		return err.Error()
	}
	return out.String()
}

func TestEveryProtocolIsFilteredBeforeAnyLookup(t *testing.T) {
	port, _ := serveWeb(t)
	server, lookups := allowing("good.example.com")
	address := serve(t, server)

	bad := fmt.Sprintf("http://bad.example.com:%d/", port)
	wantIn(t, get("http://"+address, bad), "403 Blocked by sandline: sandline: bad.example.com is not listed")
	wantIn(t, get("socks5h://"+address, bad), "not allowed by ruleset")
	wantIn(t, tunnelled(t, "http://"+address, Target{"bad.example.com", port}, ""), "403")
	wantLog(t, lookups)

	good := fmt.Sprintf("http://GOOD.example.com.:%d/", port)
	wantIn(t, get("http://"+address, good), "200 OK: reached")
	wantIn(t, get("socks5h://"+address, good), "200 OK: reached")
	wantIn(t, tunnelled(t, "http://"+address, Target{"good.example.com", serveTCP(t, echo)}, "hello"), "hello")
	wantLog(t, lookups, slices.Repeat([]string{"good.example.com."}, 3)...)
}

func TestAllowedNameMayNotLeadToALocalAddress(t *testing.T) {
	port, requests := serveWeb(t)
	server, _ := allowing("good.example.com", "localhost", "app.localhost", "127.0.0.1")
	server.PermitLocal = func(target Target, address netip.Addr) error {
		return fmt.Errorf("%s leads to %s", target.Host, address)
	}
	address := serve(t, server)
	named := fmt.Sprintf("http://good.example.com:%d/", port)
	wantIn(t, get("http://"+address, named), "403 Blocked by sandline: sandline: good.example.com leads to 127.0.0.1")
	wantIn(t, get("socks5h://"+address, named), "not allowed by ruleset")
	wantLog(t, requests)
	for _, host := range []string{"localhost", "app.localhost", "127.0.0.1"} {
		wantIn(t, get("http://"+address, fmt.Sprintf("http://%s:%d/", host, port)), "reached")
	}
}

func TestWhichAddressesAreLocal(t *testing.T) {
	cases := map[string]bool{
		"127.0.0.1": true, "127.9.9.9": true, "::1": true, "0.0.0.0": true, "0.1.2.3": true, "::": true,
		"169.254.1.1": true, "fe80::1": true, "224.0.0.1": true, "255.255.255.255": true, "64:ff9b::7f00:1": true,
		"203.0.113.77": false, "10.251.252.253": false, "2001:db8::77": false, "64:ff9b::cb00:714d": false,
	}
	for _, own := range must(net.InterfaceAddrs()) {
		cases[own.(*net.IPNet).IP.String()] = true
	}
	for address, want := range cases {
		if got := isLocal(netip.MustParseAddr(address)); got != want {
			t.Errorf("isLocal(%s) = %v", address, got)
		}
	}
}

func TestPassword(t *testing.T) {
	port, requests := serveWeb(t)
	server, _ := allowing("localhost")
	server.Password = "open-sesame"
	address, page := serve(t, server), fmt.Sprintf("http://localhost:%d/", port)
	wantIn(t, get("http://"+address, page), "407")
	wantIn(t, get("http://u:wrong@"+address, page), "407")
	wantIn(t, get("socks5h://"+address, page), "no acceptable authentication")
	wantIn(t, get("socks5h://u:wrong@"+address, page), "authentication failed")
	wantIn(t, tunnelled(t, "http://"+address, Target{"localhost", port}, ""), "407")
	wantLog(t, requests)
	wantIn(t, get("http://u:open-sesame@"+address, page), "reached")
	wantIn(t, get("socks5h://u:open-sesame@"+address, page), "reached")
	wantLog(t, requests, slices.Repeat([]string{fmt.Sprintf("GET localhost:%d / ", port)}, 2)...)
}

func TestUpstreamProxy(t *testing.T) {
	port, _ := serveWeb(t)
	corporate, corporateLookups := allowing("good.example.com")
	corporate.Password = "p@ss"
	corporateAddress := serve(t, corporate)
	for _, scheme := range []string{"http", "socks5"} {
		server, lookups := allowing("good.example.com", "near.example.com", "other.example.com", "localhost")
		server.Upstream = environment(map[string]string{
			"HTTP_PROXY": scheme + "://u:p%40ss@" + corporateAddress, "no_proxy": "a.example.com near.example.com, b.example.com",
		})
		address := serve(t, server)
		for _, client := range []string{"http://", "socks5h://"} {
			wantIn(t, get(client+address, fmt.Sprintf("http://good.example.com:%d/", port)), "reached")
		}
		wantIn(t, tunnelled(t, "http://"+address, Target{"other.example.com", port}, ""), "502")
		wantIn(t, get("http://"+address, fmt.Sprintf("http://localhost:%d/", port)), "reached")
		wantIn(t, get("http://"+address, fmt.Sprintf("http://near.example.com:%d/", port)), "reached")
		wantLog(t, lookups, "near.example.com.")
	}
	wantLog(t, corporateLookups, slices.Repeat([]string{"good.example.com."}, 4)...)
}

func TestUnsupportedUpstreamIsNotBypassed(t *testing.T) {
	server, lookups := allowing("good.example.com")
	server.Upstream = environment(map[string]string{"http_proxy": "gopher://u:hunter2@127.0.0.1:1"})
	got := get("http://"+serve(t, server), "http://good.example.com/")
	wantIn(t, got, "proxies are supported, not gopher://")
	if strings.Contains(got, "hunter2") {
		t.Errorf("the password shows in %q", got)
	}
	wantLog(t, lookups)
}

func TestOwnProxyReplacesTheFilterForItsProtocol(t *testing.T) {
	port, _ := serveWeb(t)
	own, _ := allowing("good.example.com")
	ownPort := int(netip.MustParseAddrPort(serve(t, own)).Port())
	page := fmt.Sprintf("http://good.example.com:%d/", port)

	server, _ := allowing()
	server.HTTPPort = ownPort
	address := serve(t, server)
	wantIn(t, get("http://"+address, page), "reached")
	wantIn(t, get("socks5h://"+address, page), "not allowed")

	server, _ = allowing()
	server.SOCKSPort = ownPort
	address = serve(t, server)
	wantIn(t, get("http://"+address, page), "403")
	wantIn(t, get("socks5h://"+address, page), "reached")
}

func TestLoopbackIsTriedInsideFirst(t *testing.T) {
	inside, _ := serveWeb(t)
	server, _ := allowing()
	server.DialInside = func(ctx context.Context, port int) (net.Conn, error) {
		if port != 3000 {
			return nil, errors.New("nothing listens")
		}
		return DialLoopback(ctx, Target{"localhost", inside})
	}
	address := serve(t, server)
	wantIn(t, get("http://"+address, "http://localhost:3000/"), "reached")
	wantIn(t, get("http://"+address, "http://localhost:3001/"), "403")
	wantIn(t, get("http://"+address, "http://bad.example.com:3000/"), "403")
}

func TestServeEndsOpenConnections(t *testing.T) {
	server, _ := allowing("localhost")
	listener := listen()
	var serving sync.WaitGroup
	serving.Go(func() { server.Serve(t.Context(), listener) })
	remote := must(Upstream{}.dialThrough(t.Context(), &url.URL{Scheme: "http", Host: listener.Addr().String()},
		Target{"localhost", serveTCP(t, echo)}, connectHTTP))
	listener.Close()
	serving.Wait()
	if _, err := remote.reader.ReadByte(); err == nil {
		t.Error("the tunnel outlived the proxy")
	}
}

func TestThousandParallelConnections(t *testing.T) {
	server, _ := allowing("localhost")
	address, target := serve(t, server), Target{"localhost", serveTCP(t, echo)}
	routes := make([]route, 1000)
	for i := range routes {
		via := &url.URL{Scheme: []string{"http", "socks5"}[i%2], Host: address}
		routes[i] = must(Upstream{}.dialThrough(t.Context(), via, target, connectHTTP))
	}
	var clients errgroup.Group
	for i, remote := range routes {
		clients.Go(func() error {
			sent := bytes.Repeat(fmt.Appendf(nil, "%7d,", i), 5000)
			go func() {
				_, _ = remote.Write(sent)
				remote.closeWrite()
			}()
			if got, err := io.ReadAll(remote); !bytes.Equal(got, sent) {
				return errors.Join(fmt.Errorf("connection %d got %d of %d bytes", i, len(got), len(sent)), err)
			}
			return nil
		})
	}
	if err := clients.Wait(); err != nil {
		t.Error(err)
	}
}

// writeGibibyte writes numbered blocks of noise, so that loss and disorder both show.
func writeGibibyte(to io.Writer) {
	block := make([]byte, 1<<20)
	must(rand.NewChaCha8([32]byte{}).Read(block))
	for i := range 1 << 10 {
		copy(block, fmt.Sprint(i))
		_, _ = to.Write(block)
	}
}

func TestGibibyteArrivesWhole(t *testing.T) {
	server, _ := allowing("localhost")
	target := Target{"localhost", serveTCP(t, func(conn net.Conn) { writeGibibyte(conn) })}
	got, want := crc32.NewIEEE(), crc32.NewIEEE()
	writeGibibyte(want)
	err := Connect(t.Context(), &url.URL{Scheme: "http", Host: serve(t, server)}, target, strings.NewReader(""), got)
	if err != nil || got.Sum32() != want.Sum32() {
		t.Errorf("checksum %x, want %x; error %v", got.Sum32(), want.Sum32(), err)
	}
}

func BenchmarkDownload(b *testing.B) {
	server, _ := allowing("localhost")
	via := &url.URL{Scheme: "http", Host: serve(b, server)}
	target := Target{"localhost", serveTCP(b, func(conn net.Conn) { writeGibibyte(conn) })}
	download := func(dial func() io.ReadCloser) func(*testing.B) {
		return func(b *testing.B) {
			b.SetBytes(1 << 30)
			for b.Loop() {
				conn := dial()
				must(io.CopyBuffer(struct{ io.Writer }{io.Discard}, struct{ io.Reader }{conn}, make([]byte, 256<<10)))
				conn.Close()
			}
		}
	}
	b.Run("direct", download(func() io.ReadCloser { return must(DialLoopback(b.Context(), target)) }))
	b.Run("proxy", download(func() io.ReadCloser { return must(Upstream{}.dialThrough(b.Context(), via, target, connectHTTP)) }))
}
