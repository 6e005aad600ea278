package proxy

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
)

func TestKeptAliveConnectionCannotSwitchHost(t *testing.T) {
	const second = "GET http://bad.example.com/ HTTP/1.1\r\nHost: bad.example.com\r\n\r\n"
	for name, first := range map[string]string{
		"no body":         "\r\n",
		"length":          "Content-Length: 2\r\n\r\nhi",
		"chunked":         "Transfer-Encoding: chunked\r\n\r\n2;x=y\r\nhi\r\n0\r\nA: b\r\n\r\n",
		"both lengths":    "Content-Length: 70\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n",
		"refused upgrade": "Connection: Upgrade\r\nUpgrade: websocket\r\n\r\n",
	} {
		t.Run(name, func(t *testing.T) {
			upstream, requests := serveWeb(t) // as a proxy, it would serve any host
			server, _ := allowing("good.example.com")
			server.Upstream = environment(map[string]string{"http_proxy": Target{"127.0.0.1", upstream}.String()})
			got := say(serve(t, server), "POST http://good.example.com/ HTTP/1.1\r\nHost: bad.example.com\r\n"+first+second)
			wantIn(t, got, "reached")
			wantIn(t, got, "403 Blocked by sandline")
			wantLog(t, requests, "POST good.example.com http://good.example.com/ ")
		})
	}
}

func TestBodiesAndInterimAnswersPass(t *testing.T) {
	port, requests := serveWeb(t)
	server, _ := allowing("localhost")
	address := serve(t, server)
	start := fmt.Sprintf("PUT http://u@localhost:%d?q=1 HTTP/1.1\r\nHost: a\r\nConnection: close\r\n", port)
	wantIn(t, say(address, start+"Transfer-Encoding: chunked\r\n\r\n1\r\n \r\nA\r\nin chunks!\r\n0\r\n\r\n"), "reached in chunks!")
	got := say(address, start+"Expect: 100-continue\r\nContent-Length: 6\r\n\r\n whole")
	wantIn(t, got, "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK")
	wantIn(t, got, "reached whole")
	want := fmt.Sprintf("PUT localhost:%d /?q=1 ", port)
	wantLog(t, requests, want, want)
}

func TestUpgradeBecomesATunnel(t *testing.T) {
	port := serveTCP(t, func(conn net.Conn) {
		reader := bufio.NewReader(conn)
		must(http.ReadRequest(reader))
		fmt.Fprint(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: chat\r\n\r\n")
		fmt.Fprint(conn, must(reader.ReadString('\n')))
	})
	server, _ := allowing("localhost")
	conn := must(net.Dial("tcp", serve(t, server)))
	defer conn.Close()
	fmt.Fprintf(conn, "GET http://localhost:%d/ HTTP/1.1\r\nHost: a\r\nConnection: Upgrade\r\nUpgrade: chat\r\n\r\n", port)
	reader := bufio.NewReader(conn)
	wantIn(t, must(http.ReadResponse(reader, nil)).Status, "101") //nolint:bodyclose // it has none
	fmt.Fprintln(conn, "ping")
	wantIn(t, must(reader.ReadString('\n')), "ping")
}

func TestClientMayStopSendingBeforeItReads(t *testing.T) {
	port, _ := serveWeb(t)
	server, _ := allowing("localhost")
	conn := must(net.Dial("tcp", serve(t, server)))
	defer conn.Close()
	fmt.Fprintf(conn, "GET http://localhost:%d/ HTTP/1.0\r\n\r\n", port)
	closeWrite(conn)
	wantIn(t, string(must(io.ReadAll(conn))), "reached")
}

func TestSilentServerIsABadGateway(t *testing.T) {
	server, _ := allowing("localhost")
	page := fmt.Sprintf("http://localhost:%d/", serveTCP(t, func(net.Conn) {}))
	wantIn(t, get("http://"+serve(t, server), page), "502 Bad Gateway: sandline: ")
}

func TestMalformedRequestsAreRefused(t *testing.T) {
	server, _ := allowing()
	address := serve(t, server)
	const start = "POST http://localhost/ HTTP/1.1\r\nHost: a\r\n"
	for request, reason := range map[string]string{
		"GET / HTTP/1.0\r\n\r\n":                                 "this is a proxy",
		"OPTIONS * HTTP/1.0\r\n\r\n":                             "this is a proxy",
		"GET https://localhost/ HTTP/1.0\r\n\r\n":                "use CONNECT",
		"CONNECT localhost HTTP/1.1\r\n\r\n":                     "0 is not a port",
		"CONNECT 127.1:80 HTTP/1.1\r\n\r\n":                      "four decimal numbers",
		"CONNECT localhost:+80 HTTP/1.1\r\n\r\n":                 "400 Bad Request",
		"\x16\x03\x01\n":                                         "400 Bad Request",
		start + "A: b\rC: d\r\n\r\n":                             "400 Bad Request",
		start + "Content-Length : 1\r\n\r\n":                     "400 Bad Request",
		start + "Content-Length: -1\r\n\r\n":                     "400 Bad Request",
		start + "Content-Length: 1\r\ncontent-length: 2\r\n\r\n": "400 Bad Request",
		start + "Transfer-Encoding: chun\u212aed\r\n\r\n":        "501 Not Implemented",
		strings.Repeat("a", maxRequestHeadSize+4097):             "431 Request Header Fields Too Large",
	} {
		wantIn(t, say(address, request), reason)
	}
}
