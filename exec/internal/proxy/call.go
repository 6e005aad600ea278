package proxy

import (
	"context"
	"io"
	"net/http"
	"net/url"
)

// callHost names sandline itself, for the jobs that it does outside the sandbox.
const callHost = "call.sandline.invalid"

// Call joins in and out to the [Server.Call] of the proxy at address, until that has returned.
func Call(ctx context.Context, address *url.URL, in io.Reader, out io.Writer) error {
	return Connect(ctx, address, Target{Host: callHost, Port: 1}, in, out)
}

func (s *Server) serveCall(ctx context.Context, w http.ResponseWriter, client *stream) {
	if establish(w, client) {
		s.Call(ctx, client, client)
		sendLast(client.asConn(), nil)
	}
}
