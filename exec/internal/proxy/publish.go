package proxy

import (
	"context"
	"errors"
	"net/http"
	"net/url"
)

// publishHost names the proxy itself. No real host has a name under .invalid.
const publishHost = "publish.sandline.invalid"

// RequestPublish asks the proxy at address to publish a port of its sandbox.
func RequestPublish(ctx context.Context, address *url.URL, port int) error {
	target, err := NewTarget(publishHost, port)
	if err != nil {
		return err
	}
	remote, err := Upstream{}.dialThrough(ctx, address, target, connectHTTP)
	if err != nil {
		return err
	}
	return remote.Close()
}

func (s *Server) servePublish(ctx context.Context, w http.ResponseWriter, client *stream, port int) {
	waiting, stop := client.whileWaiting(ctx)
	published := s.Publish != nil && s.Publish(waiting, port)
	if stop(); !published {
		fail(w, http.StatusForbidden, "Not published", errors.New("the port was not published"))
	}
}
