package proxy

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"slices"
	"sync"
	"testing"

	"golang.org/x/net/dns/dnsmessage"
)

// journal collects strings from many goroutines.
type journal struct {
	mu      sync.Mutex
	entries []string
}

func (l *journal) add(entry string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.entries = append(l.entries, entry)
}

func (l *journal) all() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.entries)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func listen() net.Listener { return must(net.Listen("tcp", "127.0.0.1:0")) }

func portOf(listener net.Listener) int { return listener.Addr().(*net.TCPAddr).Port }

// allowing permits the given hosts. Every name resolves to 127.0.0.1, which is
// permitted too, and is added to the returned log.
func allowing(hosts ...string) (*Server, *journal) {
	lookups := &journal{}
	return &Server{
		Permit: func(_ context.Context, target Target) error {
			if !slices.Contains(hosts, target.Host) {
				return errors.New(target.Host + " is not listed")
			}
			return nil
		},
		PermitLocal: func(Target, netip.Addr) error { return nil },
		Resolver: &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
			near, far := net.Pipe()
			go answerDNS(far, lookups)
			return near, nil
		}},
	}, lookups
}

func answerDNS(conn net.Conn, lookups *journal) {
	defer conn.Close()
	var size uint16
	if binary.Read(conn, binary.BigEndian, &size) != nil {
		return
	}
	var message dnsmessage.Message
	if message.Unpack(must(io.ReadAll(io.LimitReader(conn, int64(size))))) != nil {
		return
	}
	message.Response, message.RecursionAvailable = true, true
	if question := message.Questions[0]; question.Type == dnsmessage.TypeA {
		lookups.add(question.Name.String())
		message.Answers = []dnsmessage.Resource{{
			Header: dnsmessage.ResourceHeader{Name: question.Name, Class: dnsmessage.ClassINET},
			Body:   &dnsmessage.AResource{A: [4]byte{127, 0, 0, 1}},
		}}
	}
	answer := must(message.Pack())
	_, _ = conn.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(answer))), answer...))
}

// serve runs server until the test ends, and returns its address.
func serve(t testing.TB, server *Server) string {
	listener := listen()
	var serving sync.WaitGroup
	serving.Go(func() { server.Serve(t.Context(), listener) })
	t.Cleanup(serving.Wait)
	return listener.Addr().String()
}

// serveTCP handles connections until the test ends, and returns its port.
func serveTCP(t testing.TB, handle func(net.Conn)) int {
	listener := listen()
	var serving sync.WaitGroup
	serving.Go(func() { accept(t.Context(), listener, func(_ context.Context, s *stream) { handle(s.conn) }) })
	t.Cleanup(serving.Wait)
	return portOf(listener)
}

func echo(conn net.Conn) { _, _ = io.Copy(struct{ io.Writer }{conn}, struct{ io.Reader }{conn}) }

// serveWeb answers "reached" and the request's body. It logs each request as
// "METHOD host resource credentials".
func serveWeb(t testing.TB) (port int, requests *journal) {
	requests = &journal{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.add(r.Method + " " + r.Host + " " + r.RequestURI + " " + r.Header.Get("Proxy-Authorization"))
		body, _ := io.ReadAll(r.Body)
		_, _ = w.Write(append([]byte("reached"), body...))
	}))
	t.Cleanup(server.Close)
	return portOf(server.Listener), requests
}

// get fetches through the proxy, and returns the status and the body, or the error.
func get(proxyURL, address string) string {
	client := http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(must(url.Parse(proxyURL))), DisableKeepAlives: true}}
	response, err := client.Get(address)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	return response.Status + ": " + string(must(io.ReadAll(response.Body)))
}

// say sends raw bytes and returns all that comes back.
func say(address, text string) string {
	conn := must(net.Dial("tcp", address))
	defer conn.Close()
	must(io.WriteString(conn, text))
	return string(must(io.ReadAll(conn)))
}

func environment(variables map[string]string) Upstream {
	return UpstreamFrom(func(name string) string { return variables[name] })
}
