package proxy

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"
)

// The upstream proxy here would serve any host, and ignores "Connection: close".
func TestKeptAliveConnectionCannotSwitchHost(t *testing.T) {
	const second = "GET http://bad.example.com/ HTTP/1.1\r\nHost: bad.example.com\r\n\r\n"
	for name, first := range map[string]string{
		"no body":         "\r\n",
		"length":          "Content-Length: 2\r\n\r\nhi",
		"chunked":         "Transfer-Encoding: chunked\r\n\r\n2;x=y\r\nhi\r\n0\r\nA: b\r\n\r\n",
		"refused upgrade": "Connection: Upgrade\r\nUpgrade: websocket\r\n\r\n",
	} {
		t.Run(name, func(t *testing.T) {
			received := make(chan []byte, 1)
			upstream := serveTCP(t, func(conn net.Conn) {
				_, _ = io.WriteString(conn, "HTTP/1.1 204 No Content\r\nConnection: keep-alive\r\n\r\n")
				received <- must(io.ReadAll(conn))
			})
			server, _ := allowing("good.example.com")
			server.Upstream = environment(map[string]string{"http_proxy": Target{"127.0.0.1", upstream}.String()})
			conn := must(net.Dial("tcp", serve(t, server)))
			defer conn.Close()
			must(io.WriteString(conn, "POST http://good.example.com/ HTTP/1.1\r\nHost: bad.example.com\r\n"+first+second))
			response, _, err := readResponse(bufio.NewReader(conn))
			if err != nil {
				t.Fatal(err)
			}
			wantIn(t, string(response.bytes()), "204 No Content\r\nConnection: close\r\n\r\n")
			must(io.WriteString(conn, second))
			conn.Close()
			got := string(<-received)
			wantIn(t, got, "POST http://good.example.com/ HTTP/1.1\r\nHost: good.example.com\r\n")
			if strings.Contains(got, "bad.example.com") {
				t.Errorf("the upstream proxy got %q", got)
			}
		})
	}
}

func TestBodiesAndInterimAnswersPass(t *testing.T) {
	port, requests := serveWeb(t)
	server, _ := allowing("localhost")
	address := serve(t, server)
	start := fmt.Sprintf("PUT http://u@localhost:%d?q=1 HTTP/1.1\r\n", port)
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
		request := must(http.ReadRequest(reader))
		fmt.Fprintf(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: %s\r\n\r\n", request.Header.Get("Connection"))
		fmt.Fprint(conn, must(reader.ReadString('\n')))
	})
	server, _ := allowing("localhost")
	got := say(serve(t, server), fmt.Sprintf("GET http://localhost:%d/ HTTP/1.1\r\nUpgrade: chat\r\n\r\nping\n", port))
	wantIn(t, got, "101 Switching Protocols\r\nConnection: Upgrade\r\n\r\nping\n")
}

func TestSilentServerIsABadGateway(t *testing.T) {
	server, _ := allowing("localhost")
	page := fmt.Sprintf("http://localhost:%d/", serveTCP(t, func(net.Conn) {}))
	wantIn(t, get("http://"+serve(t, server), page), "502 Bad Gateway: sandline: no HTTP answer")
}

func malformedRequests() map[string]string {
	const start = "POST http://localhost/ HTTP/1.1\r\n"
	return map[string]string{
		"GET / HTTP/1.1\r\n\r\n":                                          "this is a proxy",
		"GET https://localhost/ HTTP/1.1\r\n\r\n":                         "use CONNECT",
		"GET http://localhost/ HTTP/2\r\n\r\n":                            "malformed request line",
		"CONNECT localhost HTTP/1.1\r\n\r\n":                              "0 is not a port",
		"CONNECT localhost:+80 HTTP/1.1\r\n\r\n":                          "not a host and port",
		"CONNECT 127.1:80 HTTP/1.1\r\n\r\n":                               "four decimal numbers",
		"\x16\x03\x01":                                                    "neither HTTP nor SOCKS5",
		start + "A: b\rC: d\r\n\r\n":                                      "neither HTTP nor SOCKS5",
		start + "A: b\r\n folded: c\r\n\r\n":                              "malformed header",
		start + "Content-Length : 1\r\n\r\n":                              "malformed header",
		start + "Content-Length: -1\r\n\r\n":                              "unclear",
		start + "Content-Length: 1\r\ncontent-length: 2\r\n\r\n":          "unclear",
		start + "Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n": "unclear",
		start + "Transfer-Encoding: chun\u212aed\r\n\r\n":                 "unclear",
	}
}

func TestMalformedRequestsAreRefused(t *testing.T) {
	server, _ := allowing()
	address := serve(t, server)
	requests := malformedRequests()
	requests[strings.Repeat("a", 2*maxHeadSize)] = "too long"
	for request, reason := range requests {
		got := say(address, request)
		wantIn(t, got, "400 Bad Request")
		wantIn(t, got, reason)
	}
}

// Whatever we forward, another parser must read as one request for the checked host.
func FuzzRequest(f *testing.F) {
	for request := range malformedRequests() {
		f.Add(request)
	}
	f.Add("CONNECT [::1]:443 HTTP/1.1\r\n\r\n")
	f.Add("GET http://a@b.example.com:81?x#y HTTP/1.0\nHost: c\nUpgrade: d\n\nGET /")
	f.Add("PUT http://a/ HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1;a\r\nx\r\n0\r\nA: b\r\n\r\nmore")
	f.Fuzz(func(t *testing.T, text string) {
		client := bufio.NewReader(strings.NewReader(text))
		r, err := readRequest(client)
		if err != nil || r.isConnect() {
			return
		}
		sent := bytes.NewBuffer(r.outgoing(&url.URL{}))
		if r.copyBody(sent, client) != nil {
			return
		}
		wire := bufio.NewReader(sent)
		parsed, err := http.ReadRequest(wire)
		if err != nil {
			return // refusing is safe
		}
		if got, err := parseAuthority(parsed.Host, 80); err != nil || got != r.target {
			t.Errorf("checked %v, but sent a request for %q", r.target, parsed.Host)
		}
		if _, err := io.ReadAll(parsed.Body); err != nil {
			t.Errorf("broken body: %v", err)
		}
		if rest := must(io.ReadAll(wire)); len(rest) > 0 {
			t.Errorf("%q follows the request", rest)
		}
	})
}

func FuzzResponse(f *testing.F) {
	f.Add("HTTP/1.1 200 OK\r\nA: b\r\n\r\n")
	f.Add("HTTP/1.0 101\n\n")
	f.Add("HTTP/1.1 200 OK\r\n a\nConnection : x\r\n\tb\r\n\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		response, status, err := readResponse(bufio.NewReader(strings.NewReader(text)))
		if err != nil {
			return
		}
		again, statusAgain, err := readResponse(bufio.NewReader(bytes.NewReader(response.bytes())))
		if err != nil || status != statusAgain || !bytes.Equal(again.bytes(), response.bytes()) {
			t.Errorf("%q does not survive forwarding: %v", text, err)
		}
	})
}
