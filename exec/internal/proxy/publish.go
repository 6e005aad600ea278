package proxy

import (
	"context"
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
	remote, err := dialThrough(ctx, address, target, connectHTTP)
	if err != nil {
		return err
	}
	return remote.Close()
}

func (s *Server) servePublish(ctx context.Context, client *stream, port int) {
	waiting, stop := client.whileWaiting(ctx)
	published := s.Publish != nil && s.Publish(waiting, port)
	if stop(); published {
		sendLast(client, []byte("HTTP/1.1 200 Published\r\n\r\n"))
	} else {
		sendLast(client, errorPage("403 Not published", "the port was not published"))
	}
}
