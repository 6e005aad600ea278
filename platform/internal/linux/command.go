//go:build linux

package linux

import (
	"context"
	"errors"
	"io"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"sandline/platform/internal/link"
)

// Start runs the command with the given streams, of which any may be nil. It
// returns the master of its terminal, if it has one.
func (s *Sandbox) Start(command link.Start, streams [3]*os.File) (*os.File, error) {
	for index, stream := range streams {
		if command.Streams[index] = link.NoStream; stream == nil {
			continue
		}
		info, err := stream.Stat()
		if err != nil {
			return nil, err
		}
		if info.IsDir() || term.IsTerminal(int(stream.Fd())) {
			return nil, errors.New("a terminal or a folder cannot be one of a sandboxed command's streams")
		}
		if index == 0 && info.Mode().IsRegular() && !s.guarded {
			// The file is open on the host's mounts, so /dev/stdin would let it be written.
			if stream, err = relay(stream); err != nil {
				return nil, err
			}
			defer stream.Close()
		}
		command.Streams[index] = int(stream.Fd())
	}
	if proxy, ok := s.Proxy.(ownClients); ok {
		command.ProxyPort = proxy.port()
	}
	if s.started.Swap(true) {
		return nil, errors.New("the sandbox has already run its command")
	}
	answer, err := s.ask(context.Background(), command.Message())
	runtime.KeepAlive(streams)
	if err != nil || len(answer.FDs) == 0 {
		return nil, err
	}
	return os.NewFile(uintptr(answer.FDs[0]), "terminal"), nil
}

// relay returns a pipe that carries the rest of file.
func relay(file *os.File) (*os.File, error) {
	fd, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, os.NewSyscallError("dup", err)
	}
	source := os.NewFile(uintptr(fd), file.Name())
	reader, writer, err := os.Pipe()
	if err != nil {
		source.Close()
		return nil, err
	}
	go func() {
		defer source.Close()
		defer writer.Close()
		_, _ = io.Copy(writer, source) // the command need not read it all
	}()
	return reader, nil
}
