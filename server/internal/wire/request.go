package wire

import (
	"context"
	"slices"

	"go.lsp.dev/jsonrpc2"
)

const (
	// firstRequestID is far beyond the ids that the connection gives its own calls.
	firstRequestID = 1 << 30
	// maxOpenRequests bounds the memory for a client that never answers.
	maxOpenRequests = 256
)

type openRequest struct {
	id       jsonrpc2.ID
	answered func(*jsonrpc2.Response)
}

// Request sends a request without waiting. Unlike the connection's Call it gives the id at once, so
// that the caller can cancel the request and still hear a late answer. Answered runs on the reader.
func (s *Stream) Request(ctx context.Context, method string, params any, answered func(*jsonrpc2.Response)) (jsonrpc2.ID, error) {
	encoded, err := codec{}.Marshal(params)
	if err != nil {
		return jsonrpc2.ID{}, err
	}
	s.mu.Lock()
	id := jsonrpc2.NewNumberID(firstRequestID + s.sent)
	s.sent++
	s.requests = append(s.requests[max(len(s.requests)-maxOpenRequests, 0):], openRequest{id, answered})
	s.mu.Unlock()
	_, err = s.Write(ctx, jsonrpc2.NewCall(id, method, encoded))
	return id, err
}

// deliver reports whether message was the answer to a Request.
func (s *Stream) deliver(message jsonrpc2.Message) bool {
	response, ok := message.(*jsonrpc2.Response)
	if !ok {
		return false
	}
	s.mu.Lock()
	i := slices.IndexFunc(s.requests, func(r openRequest) bool { return r.id == response.ID() })
	if i < 0 {
		s.mu.Unlock()
		return false
	}
	answered := s.requests[i].answered
	s.requests = slices.Delete(s.requests, i, i+1)
	s.mu.Unlock()
	answered(response)
	return true
}
