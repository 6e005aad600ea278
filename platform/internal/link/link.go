//go:build linux

// Package link carries messages and descriptors between the host and the
// sandbox's init, over a SEQPACKET socket pair.
package link

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"

	"golang.org/x/sys/unix"
)

// Kind says what a message means, and so what it holds.
type Kind byte

// From the host.
const (
	KindSetup        Kind = iota + 1 // see Setup
	KindStart                        // see Start
	KindSignal                       // the number
	KindWantSocket                   // the address family
	KindFollow                       // see Follow
	KindHold                         // in place of KindSetup: run no command, and only keep the network alive
	KindWhoConnected                 // a client's address, and the port of the host's listener
	KindAnswer                       // to the guard: an Owner for KindListening and KindConnecting, a relay's port or 0 for KindClosedPort, 1 for a KindRefusedSave that the host has made
	KindBarrier                      // init sends it back, having carried out all earlier orders
	KindReviewed                     // the ID of a Review, and whether the host has written its files
)

// From init.
const (
	KindReady         Kind = iota + 32 // whether init can mount; its /proc/self/net, and a socket for the proxy or the held network
	KindStarted                        // the terminal's master, if there is one
	KindSocket                         // an unconnected socket, or why there is none
	KindBlocked                        // a path, a tag, and whether a folder was to be made
	KindExited                         // the raw wait status; nothing runs any more
	KindRefusedSave                    // a path, and the file that was to replace it
	KindStopped                        // why init gave up, and any cause, path and detail; nothing runs any more
	KindChanged                        // something given in KindFollow may have changed
	KindInterrupted                    // the program whose call a signal ended, or "" if that is not known
	KindConnected                      // whether the command made the connection in KindWhoConnected
	KindListening                      // a Unix socket that is about to listen
	KindConnecting                     // the file of a Unix socket that the command wants to connect to
	KindRefusedSocket                  // a path
	KindClosedPort                     // a port of the loopback that refused a connection, and a socket for a relay
	KindReview                         // see Review
	KindWithdrawn                      // the ID of a Review that nothing waits for any more
	KindHiddenInGit                    // a hidden file that git could not change or record
	KindNewSettings                    // a nested name that the command has made
	KindLeftRunning                    // the names of the programs that have outlived the command
)

// Message is one packet. Fields may hold any bytes, which rules out JSON.
type Message struct {
	Kind   Kind
	Fields []string
	FDs    []int
}

// Field returns a field, or "" if there are too few.
func (m Message) Field(index int) string {
	if index < len(m.Fields) {
		return m.Fields[index]
	}
	return ""
}

const (
	maxPacket = 32 << 10
	maxFDs    = 4
	spilled   = 0x80 // set in the kind byte when the fields are in the last descriptor
)

// Conn is one end. Any goroutine may send, and one may receive.
type Conn struct {
	socket *net.UnixConn
	buffer []byte
}

// Pair returns the host's end, and the other as a file for init to inherit.
func Pair() (*Conn, *os.File, error) {
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	other := os.NewFile(uintptr(fds[1]), "link")
	conn, err := Adopt(fds[0])
	if err != nil {
		other.Close()
		return nil, nil, err
	}
	return conn, other, nil
}

// Adopt takes over a descriptor of one end.
func Adopt(fd int) (*Conn, error) {
	file := os.NewFile(uintptr(fd), "link")
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	socket, ok := conn.(*net.UnixConn)
	if !ok {
		conn.Close()
		return nil, errors.New("the link is not a Unix socket")
	}
	return &Conn{socket, make([]byte, maxPacket)}, nil
}

// Close ends the link, and wakes a waiting Receive at either end.
func (c *Conn) Close() error { return c.socket.Close() }

// Send sends a message; the sender keeps its descriptors.
func (c *Conn) Send(m Message) error {
	packet := appendFields([]byte{byte(m.Kind)}, m.Fields)
	if len(packet) > maxPacket {
		spill, err := MemoryFile(packet[1:])
		if err != nil {
			return err
		}
		defer spill.Close()
		packet, m.FDs = []byte{byte(m.Kind) | spilled}, append(m.FDs, int(spill.Fd()))
	}
	var rights []byte
	if len(m.FDs) > 0 {
		rights = unix.UnixRights(m.FDs...)
	}
	_, _, err := c.socket.WriteMsgUnix(packet, rights, nil)
	return err
}

// Receive waits for a message, whose descriptors the caller must close.
func (c *Conn) Receive() (Message, error) {
	control := make([]byte, unix.CmsgSpace(4*maxFDs))
	size, controlSize, flags, _, err := c.socket.ReadMsgUnix(c.buffer, control)
	if errors.Is(err, unix.ECONNRESET) {
		// The other end closed with messages unread. What it sent first is still queued.
		return c.Receive()
	}
	if err != nil {
		return Message{}, err
	}
	if size == 0 {
		return Message{}, io.EOF
	}
	if flags&(unix.MSG_TRUNC|unix.MSG_CTRUNC) != 0 {
		return Message{}, errors.New("a message was cut short, perhaps because too many files are open")
	}
	m, body := Message{Kind: Kind(c.buffer[0] &^ spilled)}, c.buffer[1:size]
	if m.FDs, err = parseRights(control[:controlSize]); err != nil {
		return Message{}, err
	}
	if last := len(m.FDs) - 1; c.buffer[0]&spilled != 0 && last >= 0 {
		spill := os.NewFile(uintptr(m.FDs[last]), "spill")
		defer spill.Close()
		m.FDs = m.FDs[:last]
		if body, err = io.ReadAll(spill); err != nil {
			return Message{}, err
		}
	}
	m.Fields, err = parseFields(body)
	return m, err
}

func parseRights(control []byte) ([]int, error) {
	messages, err := unix.ParseSocketControlMessage(control)
	if err != nil || len(messages) == 0 {
		return nil, err
	}
	return unix.ParseUnixRights(&messages[0])
}

func appendFields(body []byte, fields []string) []byte {
	for _, field := range fields {
		body = append(binary.LittleEndian.AppendUint32(body, uint32(len(field))), field...)
	}
	return body
}

func parseFields(body []byte) (fields []string, err error) {
	for len(body) > 0 {
		if len(body) < 4 || uint64(binary.LittleEndian.Uint32(body)) > uint64(len(body)-4) {
			return nil, errors.New("a message is malformed")
		}
		end := 4 + int(binary.LittleEndian.Uint32(body))
		fields, body = append(fields, string(body[4:end])), body[end:]
	}
	return fields, nil
}

// MemoryFile returns a nameless file that holds content, ready to be read.
func MemoryFile(content []byte) (*os.File, error) {
	fd, err := unix.MemfdCreate("sandline", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	file := os.NewFile(uintptr(fd), "memory")
	if _, err := file.WriteAt(content, 0); err != nil {
		file.Close()
		return nil, fmt.Errorf("filling a file in memory: %w", err)
	}
	return file, nil
}
