package editorlink

import (
	"context"
	"crypto/rand"
	"errors"
	"net"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"sandline/exec/consent"
)

// A Session is what an editor does with one session.
type Session interface {
	Report(Report)
	// Ask gives None to pass. It must return once ctx ends.
	Ask(ctx context.Context, q Question) consent.Answer
	End()
}

// A Listener is an editor's side.
type Listener struct {
	socket net.Listener
	file   string
}

// Listen makes the editor's socket. State is sandline's state folder.
func Listen(state string) (*Listener, error) {
	folder, name := socketFolder(state), rand.Text()[:10]+socketSuffix
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	if err := checkPrivate(folder); err != nil {
		return nil, err
	}
	removeDeadSockets(folder)
	var socket *net.UnixListener
	err := withAddress(folder, name, func(address *net.UnixAddr) (err error) {
		socket, err = net.ListenUnix("unix", address)
		return err
	})
	if err != nil {
		return nil, err
	}
	socket.SetUnlinkOnClose(false) // the address may have been a temporary one
	return &Listener{socket, filepath.Join(folder, name)}, nil
}

// removeDeadSockets clears up after editors that were killed. It spares new sockets, which also
// refuse connections for a moment.
func removeDeadSockets(folder string) {
	sockets, _ := os.ReadDir(folder) // at worst they stay
	for _, socket := range sockets {
		if info, err := socket.Info(); err != nil || time.Since(info.ModTime()) < time.Minute {
			continue
		}
		if conn, err := dial(folder, socket.Name()); err == nil {
			conn.Close()
		} else if errors.Is(err, syscall.ECONNREFUSED) {
			_ = os.Remove(filepath.Join(folder, socket.Name()))
		}
	}
}

// Serve calls begin for each session that connects. It returns after ctx has ended, and every Session with it.
func (l *Listener) Serve(ctx context.Context, begin func(About) Session) {
	defer os.Remove(l.file)
	defer l.socket.Close()
	defer context.AfterFunc(ctx, func() { l.socket.Close() })()
	var serving sync.WaitGroup
	defer serving.Wait()
	for {
		conn, err := l.socket.Accept()
		if err != nil {
			return
		}
		serving.Go(func() { serve(ctx, conn, begin) })
	}
}

func serve(ctx context.Context, conn net.Conn, begin func(About) Session) {
	defer conn.Close()
	if !isOutsideSandboxes(conn) {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	context.AfterFunc(ctx, func() { conn.Close() })
	var (
		session Session
		asking  sync.WaitGroup
		open    = map[int]context.CancelFunc{}
	)
	readFrames(conn, func(f frame) {
		switch {
		case session == nil && f.About != nil:
			session = begin(*f.About)
		case session == nil:
			cancel()
		case f.Report != nil:
			session.Report(*f.Report)
		case f.Question != nil:
			ctx, withdraw := context.WithCancel(ctx)
			open[f.ID] = withdraw
			asking.Go(func() {
				if answer := session.Ask(ctx, *f.Question); ctx.Err() == nil {
					_ = writeFrame(conn, frame{ID: f.ID, Answer: answer}) // reading finds a broken connection too
				}
			})
		case open[f.ID] != nil:
			open[f.ID]()
			delete(open, f.ID)
		}
	})
	cancel()
	if asking.Wait(); session != nil {
		session.End()
	}
}
