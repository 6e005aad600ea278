//go:build linux || darwin

package proxy

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"syscall"
	"testing"
)

func TestResetReachesTheClientAfterAllThatWasSent(t *testing.T) {
	for _, size := range []int{10, 8 << 20} { // the larger is spliced
		port := serveTCP(t, func(conn net.Conn) {
			must(http.ReadRequest(bufio.NewReader(conn)))
			must(io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n"+strings.Repeat("#", size)))
			newStream(t.Context(), conn).abort()
		})
		server, _ := allowing("localhost")
		address := serve(t, server)
		for _, asked := range []protocol{plainHTTP, connectHTTP} {
			client := must(Upstream{}.dialThrough(t.Context(), &url.URL{Scheme: "http", Host: address}, Target{"localhost", port}, asked))
			must(fmt.Fprintf(client, "GET http://localhost:%d/ HTTP/1.0\r\n\r\n", port))
			got, err := io.ReadAll(client)
			if count := strings.Count(string(got), "#"); count != size || !errors.Is(err, syscall.ECONNRESET) {
				t.Errorf("protocol %d: got %d of %d bytes, then %v", asked, count, size, err)
			}
		}
	}
}

func TestAbandonedRequestsMakeRoom(t *testing.T) {
	arrived := make(chan bool, 100)
	silent := serveTCP(t, func(net.Conn) {
		arrived <- true
		<-t.Context().Done()
	})
	server, _ := allowing("localhost")
	listener := listen()
	var serving sync.WaitGroup
	serving.Go(func() { newSlots(4, 0).serve(t.Context(), listener, server.handle) })
	t.Cleanup(serving.Wait)
	live := must(Upstream{}.dialThrough(t.Context(), &url.URL{Scheme: "http", Host: listener.Addr().String()}, Target{"localhost", serveTCP(t, echo)}, connectHTTP))
	for i := range 12 {
		conn := must(net.Dial("tcp", listener.Addr().String()))
		must(fmt.Fprintf(conn, []string{
			"GET http://localhost:%d/ HTTP/1.1\r\nHost: a\r\n\r\n", "GET http://localhost:%d/ HTTP/1.1\r\nHost: a\r\nConnection: upgrade\r\nUpgrade: chat\r\n\r\n", "CONNECT localhost:%d HTTP/1.1\r\n\r\n",
		}[i%3], silent))
		<-arrived
		conn.Close()
	}
	must(io.WriteString(live, "still here\n"))
	wantIn(t, must(live.reader.ReadString('\n')), "still here")
}

func TestPermitHearsThatTheClientHasGone(t *testing.T) {
	asked, withdrawn := make(chan bool), make(chan bool)
	conn := must(net.Dial("tcp", serve(t, &Server{Permit: func(ctx context.Context, _ Target) error {
		close(asked)
		<-ctx.Done()
		close(withdrawn)
		return ctx.Err()
	}})))
	must(io.WriteString(conn, "POST http://example.com/ HTTP/1.1\r\nHost: a\r\nContent-Length: 20000\r\n\r\n"+strings.Repeat("x", 20000)))
	<-asked
	conn.Close()
	<-withdrawn
}

func TestHeadersAndQueriesPassUnchanged(t *testing.T) {
	cookie := strings.Repeat("c", 90<<10)
	port := serveTCP(t, func(conn net.Conn) {
		r := must(http.ReadRequest(bufio.NewReader(conn)))
		must(fmt.Fprint(conn, "HTTP/1.1 200 OK\r\nX-B: b\r\n folded\r\nSet-Cookie: ", cookie, "\r\n\r\n<html>", r.RequestURI, r.Header))
	})
	server, _ := allowing("localhost")
	got := say(serve(t, server), fmt.Sprintf("GET http://localhost:%d/a%%2Fb?c;d=%%zz HTTP/1.0\r\nX-Forwarded-For: me\r\n\r\n", port))
	for _, want := range []string{"X-B: b folded\r\n", cookie, "<html>/a%2Fb?c;d=%zzmap[Connection:[close] X-Forwarded-For:[me]]"} {
		wantIn(t, got, want)
	}
	if strings.Contains(got, "Content-Type") {
		t.Error("a content type was made up")
	}
}

func TestAllowedNameThatDoesNotResolveIsReported(t *testing.T) {
	failures := &journal{}
	server, _ := allowing("gone.example.com")
	server.Resolver.Dial = func(context.Context, string, string) (net.Conn, error) { return nil, errors.New("no server") }
	server.Failed = func(target Target, err error) {
		_, unresolved := errors.AsType[*net.DNSError](err)
		failures.add(fmt.Sprint(target, " ", unresolved))
	}
	for _, host := range []string{"gone.example.com", "refused.example.com"} {
		tunnelled(t, "http://"+serve(t, server), Target{host, 443}, "")
	}
	wantLog(t, failures, "gone.example.com:443 true")
}
