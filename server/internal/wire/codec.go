package wire

import (
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// NewConn returns a connection over stream that encodes the protocol's unions.
func NewConn(stream *Stream) jsonrpc2.Conn {
	return jsonrpc2.NewConn(stream, jsonrpc2.WithCodec(codec{}))
}

type codec struct{}

func (codec) Marshal(value any) ([]byte, error) {
	if encoded, ok := value.(jsonrpc2.RawMessage); ok {
		return encoded, nil
	}
	return protocol.Marshal(value)
}

func (codec) Unmarshal(data []byte, value any) error { return protocol.Unmarshal(data, value) }
