//go:build linux

// Package pidone is the sandbox's init: this same binary, run by bubblewrap as
// process 1. It starts the command, guards and reaps it, and takes orders from
// the host. When it ends, the kernel kills everything else in the sandbox.
package pidone

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/guard"
	"sandline/platform/internal/keeper"
	"sandline/platform/internal/link"
	"sandline/platform/internal/problem"
)

// Is reports whether this process is a sandbox's init.
func Is() bool { return len(os.Args) == 2 && os.Args[1] == link.InitArgument && os.Getpid() == 1 }

type supervisor struct {
	host     *link.Conn
	setup    link.Setup
	keeper   *keeper.Keeper
	mounts   namespace
	command  int // its pid and process group, once started
	finished sync.Once
	tracer   *guard.Tracer
	vet      *guard.Vet

	clients guard.Clients
	answers chan int // the host's answers to the guard
}

// Main never returns.
func Main() {
	runtime.LockOSThread() // the first thread owns the mounts
	host, err := link.Adopt(link.InitLinkFD)
	if err != nil {
		fmt.Fprintln(os.Stderr, "sandline init:", err)
		os.Exit(1)
	}
	s := &supervisor{host: host, answers: make(chan int, 1)}
	s.tracer = s.newTracer()
	if err := s.prepare(); err != nil {
		s.stop(err)
	}
	go s.serveHost()
	s.stop(s.keeper.Run(func() { s.tell(link.KindChanged) }))
}

func (s *supervisor) prepare() error {
	// Keeps the command out of this process's memory and descriptors.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return os.NewSyscallError("prctl", err)
	}
	// Bubblewrap's session has no number in here, and programs expect theirs to have one.
	if _, err := unix.Setsid(); err != nil {
		return os.NewSyscallError("setsid", err)
	}
	if err := withholdDescriptors(); err != nil {
		return err
	}
	message, err := s.host.Receive()
	if err != nil {
		return err
	}
	if message.Kind == link.KindHold {
		return s.holdNetwork()
	}
	if s.setup, err = message.Setup(); err != nil {
		return err
	}
	if s.mounts, err = ownMounts(); err != nil {
		return err
	}
	if s.keeper, err = keeper.New(s.setup.Rules, s.setup.Guard); err != nil {
		return err
	}
	s.vet = guard.NewVet(vetHost{s}, s.keeper, s.setup.Nested)
	return s.sendReady(newSocket(unix.AF_INET))
}

// withholdDescriptors keeps from the command whatever bubblewrap passed on.
func withholdDescriptors() error {
	if unix.CloseRange(3, ^uint(0)>>32, unix.CLOSE_RANGE_CLOEXEC) == nil {
		return nil
	}
	entries, err := os.ReadDir("/proc/self/fd") // before Linux 5.11
	for _, entry := range entries {
		if fd, _ := strconv.Atoi(entry.Name()); fd > 2 {
			unix.CloseOnExec(fd)
		}
	}
	return err
}

// serveHost carries out the host's orders until it closes the link or dies.
func (s *supervisor) serveHost() {
	// A process id from another sandbox often names one of init's threads here, and Go would exit on these.
	signal.Notify(make(chan os.Signal, 1), unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGABRT, unix.SIGTERM)
	for {
		order, err := s.host.Receive()
		switch order.Kind {
		case link.KindStart:
			err = s.start(order)
		case link.KindWantSocket:
			err = s.sendSocket(order.Number(0))
		case link.KindWhoConnected:
			err = s.sendConnected(order.Field(0), order.Number(1))
		case link.KindAnswer:
			s.answers <- order.Number(0)
		case link.KindFollow:
			var follow link.Follow
			if follow, err = order.Follow(); err == nil {
				s.keeper.Follow(follow)
			}
		case link.KindBarrier:
			err = s.host.Send(order)
		case link.KindReviewed:
			go s.vet.Reviewed(order.Number(0), order.Field(1) == "true") // the guard may be waiting for a later order
		case link.KindSignal:
			if s.command > 0 {
				_ = unix.Kill(-s.command, unix.Signal(order.Number(0))) // it may have just ended
			}
		}
		if err != nil {
			s.stop(err)
		}
	}
}

// tell sends the host news that needs no answer.
func (s *supervisor) tell(kind link.Kind, fields ...string) {
	_ = s.host.Send(link.Message{Kind: kind, Fields: fields}) // serveHost notices a host that is gone
}

func (s *supervisor) stop(reason error) {
	fields := []string{reason.Error()}
	if known, ok := errors.AsType[*problem.Problem](reason); ok {
		fields = append(fields, known.Facts.Cause, known.Facts.Path, known.Facts.Detail)
	}
	s.finish(link.Message{Kind: link.KindStopped, Fields: fields})
}

// finish kills everything, sends the host a last message, and exits. The host
// can then go on while the kernel is still taking the namespaces down.
func (s *supervisor) finish(last link.Message) {
	s.finished.Do(func() {
		for err := error(nil); !errors.Is(err, unix.ECHILD); {
			_ = unix.Kill(-1, unix.SIGKILL) // fails when there is nobody left
			_, err = unix.Wait4(-1, nil, unix.WALL, nil)
		}
		s.tidy()
		s.tracer.Interruptions.Settle(true)
		_ = s.host.Send(last) // the host may be gone
		unix.Exit(0)
	})
}
