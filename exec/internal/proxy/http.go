package proxy

import (
	"context"
	"io"
	"strconv"
	"sync"
)

const statusSwitchingProtocols = 101

func (s *Server) serveHTTP(ctx context.Context, client *stream) {
	r, err := readRequest(client.reader)
	if err != nil {
		sendLast(client, errorPage("400 Bad Request", err.Error()))
		return
	}
	if !s.accepts(r.password()) {
		sendLast(client, errorPage("407 Proxy Authentication Required", "use the password in HTTP_PROXY",
			field{"Proxy-Authenticate", `Basic realm="sandline"`}))
		return
	}
	client.limitWait(0)
	if r.target.Host == publishHost {
		s.servePublish(ctx, client, r.target.Port)
		return
	}
	asked := plainHTTP
	if r.isConnect() {
		asked = connectHTTP
	}
	remote, err := s.open(ctx, client, r.target, asked)
	if err != nil {
		sendLast(client, failurePage(err))
		return
	}
	defer remote.Close()
	if !r.isConnect() {
		exchange(client, remote, r)
	} else if _, err := io.WriteString(client, "HTTP/1.1 200 Connection established\r\n\r\n"); err == nil {
		tunnel(client, remote.stream)
	}
}

// exchange relays one request and its answer, and tells both sides to close.
// Nothing more that the client sends goes out, so a connection that it keeps
// alive cannot carry a request for a host that was never checked.
func exchange(client *stream, remote route, r *request) {
	_, _ = remote.Write(r.outgoing(remote.relay)) // a failure shows as a missing answer
	var upload sync.WaitGroup
	defer upload.Wait()
	send := func() {
		if r.copyBody(remote, client.reader) != nil {
			remote.closeWrite()
		}
		if _, err := io.Copy(io.Discard, client); err != nil {
			remote.Close()
		}
		remote.closeWrite()
	}
	if !r.wantsUpgrade() {
		upload.Go(send)
	}
	response, status, err := readFinalResponse(client, remote.stream)
	switch {
	case err != nil:
		_, _ = client.Write(failurePage(err))
		client.closeWrite()
	case r.wantsUpgrade() && status == statusSwitchingProtocols:
		_, _ = client.Write(response.bytes())
		tunnel(client, remote.stream)
	default:
		if r.wantsUpgrade() {
			upload.Go(send)
		}
		response.markLast()
		_, _ = client.Write(response.bytes())
		pump(client, remote.stream)
	}
	remote.Close()
	client.limitWait(lingerTime)
}

// readFinalResponse passes interim answers, such as 100 Continue, to the client.
func readFinalResponse(client, remote *stream) (response, int, error) {
	for {
		r, status, err := readResponse(remote.reader)
		if err != nil || status >= 200 || status == statusSwitchingProtocols {
			return r, status, err
		}
		if _, err := client.Write(r.bytes()); err != nil {
			return response{}, 0, err
		}
	}
}

func failurePage(err error) []byte {
	if reason := asRefusal(err); reason != nil {
		return errorPage("403 Blocked by sandline", reason.Error())
	}
	return errorPage("502 Bad Gateway", err.Error())
}

func errorPage(status, reason string, extra ...field) []byte {
	body := "sandline: " + reason + "\n"
	page := head{"HTTP/1.1 " + status, extra}
	page.add("Content-Type", "text/plain; charset=utf-8")
	page.add("Content-Length", strconv.Itoa(len(body)))
	page.add("Connection", "close")
	return append(page.bytes(), body...)
}
