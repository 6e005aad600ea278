package proxy

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net/netip"
	"slices"
	"syscall"
)

// The numbers of RFC 1928 and, for passwords, RFC 1929.
const (
	socksVersion    = 5
	passwordVersion = 1

	methodOpen     = 0
	methodPassword = 2
	methodNone     = 0xff

	commandConnect = 1

	addressIPv4 = 1
	addressName = 3
	addressIPv6 = 4

	replySucceeded       = 0
	replyFailed          = 1
	replyNotAllowed      = 2
	replyHostUnreachable = 4
	replyRefused         = 5
	replyBadCommand      = 7
	replyBadAddressType  = 8
)

func (s *Server) serveSOCKS(ctx context.Context, client *stream) {
	target, rejection := s.readSOCKS(client)
	if rejection != nil {
		sendLast(client.asConn(), rejection)
		return
	}
	client.limitWait(0)
	remote, err := s.open(ctx, client, target, socks)
	if err != nil {
		sendLast(client.asConn(), socksReply(replyFor(err)))
		return
	}
	defer remote.Close()
	if _, err := client.Write(socksReply(replySucceeded)); err == nil {
		s.join(ctx, client, remote)
	}
}

// readSOCKS conducts the handshake up to the client's request. It returns the
// target, or else the last bytes to send.
func (s *Server) readSOCKS(client io.ReadWriter) (target Target, rejection []byte) {
	in := &socksReader{from: client}
	in.bytes(1) // the version, which chose this protocol
	offered := in.counted()
	method := byte(methodPassword)
	if s.Password == "" && slices.Contains(offered, methodOpen) {
		method = methodOpen
	}
	if in.err != nil || !slices.Contains(offered, method) {
		return Target{}, []byte{socksVersion, methodNone}
	}
	_, _ = client.Write([]byte{socksVersion, method}) // a failure shows in the next read
	if method == methodPassword {
		version, _, password := in.bytes(1)[0], in.counted(), in.counted()
		if in.err != nil || version != passwordVersion || !s.accepts(string(password)) {
			return Target{}, []byte{passwordVersion, replyFailed}
		}
		_, _ = client.Write([]byte{passwordVersion, replySucceeded})
	}
	target, reply := in.request()
	if reply != replySucceeded {
		return Target{}, socksReply(reply)
	}
	return target, nil
}

// socksReader yields zeros after its first error, which it keeps.
type socksReader struct {
	from io.Reader
	err  error
}

func (r *socksReader) bytes(count int) []byte {
	data := make([]byte, count)
	if r.err == nil {
		_, r.err = io.ReadFull(r.from, data)
	}
	return data
}

func (r *socksReader) counted() []byte { return r.bytes(int(r.bytes(1)[0])) }

func (r *socksReader) request() (target Target, reply byte) {
	header := r.bytes(4)
	var host string
	switch header[3] {
	case addressIPv4:
		host = netip.AddrFrom4([4]byte(r.bytes(4))).String()
	case addressIPv6:
		host = netip.AddrFrom16([16]byte(r.bytes(16))).String()
	case addressName:
		host = string(r.counted())
	default:
		return Target{}, replyBadAddressType
	}
	target, err := NewTarget(host, int(binary.BigEndian.Uint16(r.bytes(2))))
	switch {
	case header[1] != commandConnect:
		return Target{}, replyBadCommand
	case r.err != nil || err != nil || header[0] != socksVersion:
		return Target{}, replyFailed
	}
	return target, replySucceeded
}

func replyFor(err error) byte {
	switch {
	case asRefusal(err) != nil:
		return replyNotAllowed
	case errors.Is(err, syscall.ECONNREFUSED):
		return replyRefused
	}
	return replyHostUnreachable
}

// socksReply leaves the bound address empty: it would describe the host's network.
func socksReply(code byte) []byte {
	return []byte{socksVersion, code, 0, addressIPv4, 0, 0, 0, 0, 0, 0}
}
