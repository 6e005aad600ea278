// Package server is sandline's language server. docs/protocol.md describes what it speaks.
package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"sandline/policy"
	"sandline/server/internal/dispatch"
	"sandline/server/internal/wire"
	"sandline/server/internal/workspace"
)

// Options configures Serve.
type Options struct {
	// Settings describes the machine. The client's workspace folders take the
	// place of its Dir, which serves only where the client names none.
	Settings policy.Input
	// Language, if set, is used whatever the client's locale. That of Settings serves a client without one.
	Language string
	// Version is reported to the client.
	Version string
	// Log, if set, receives the failures that cannot be sent as a reply.
	Log func(message string)
}

// AbruptExitError says that the client sent exit without shutdown, for which
// LSP prescribes exit status 1.
type AbruptExitError struct{}

func (AbruptExitError) Error() string { return "the client sent exit without shutdown" }

// Serve serves one client until it exits, the stream ends or ctx does. It closes
// the stream, and returns once every command that it started has ended.
func Serve(ctx context.Context, stream io.ReadWriteCloser, options Options) error {
	framed := wire.NewStream(stream)
	s := &session{
		options: options, stream: framed, conn: wire.NewConn(framed), stale: make(signal, 1), foldersChanged: make(signal, 1),
		runs: map[string]*run{}, questions: map[string]*openQuestion{}, usage: map[workspace.Folder]*usage{},
	}
	s.mux = dispatch.NewMux(s.log)
	s.route()

	connected, disconnect := context.WithCancel(ctx)
	defer disconnect()
	s.serving, s.stopServing = context.WithCancel(connected)
	s.conn.Go(connected, s.mux.Handle)
	select {
	case <-s.mux.Exited():
	case <-framed.Ended():
	case <-ctx.Done():
	}
	failure := framed.Err()

	// The reader is not awaited: closing standard input does not interrupt a read.
	disconnect()
	framed.Close()
	s.stop()

	switch {
	case s.mux.ExitedAbruptly():
		return AbruptExitError{}
	case failure == nil || errors.Is(failure, io.EOF):
		return nil
	}
	return fmt.Errorf("the connection to the editor failed: %w", failure)
}

// A session is the server's side of one connection.
type session struct {
	options Options
	stream  *wire.Stream
	conn    jsonrpc2.Conn
	mux     *dispatch.Mux
	// serving ends at shutdown, and with it all work in the background.
	serving     context.Context
	stopServing context.CancelFunc
	// stale is raised while the diagnostics are out of date.
	stale, foldersChanged signal
	diagnosing            sync.Once
	// active is set when sessions, blocks or checkpoints have changed, until the client is told.
	active atomic.Bool

	// These are set by initialize.
	client    client
	machine   policy.Input
	workspace *workspace.Workspace

	pages sync.Map // the address of each check's page, once written

	mu         sync.Mutex
	working    sync.WaitGroup
	runs       map[string]*run
	blocks     []block
	linked     []*linkedSession
	widenings  []*widening
	questions  map[string]*openQuestion
	usage      map[workspace.Folder]*usage
	savedHosts []string // the hosts that the user has had a run save
	documents  string   // the folder of pages and reports being shown, if any
}

func (s *session) route() {
	dispatch.Request(s.mux, protocol.MethodInitialize, s.initialize)
	dispatch.Notification(s.mux, protocol.MethodInitialized, s.initialized)
	dispatch.Request(s.mux, protocol.MethodShutdown, s.shutdown)

	dispatch.Notification(s.mux, protocol.MethodTextDocumentDidOpen, s.didOpen)
	dispatch.Notification(s.mux, protocol.MethodTextDocumentDidChange, s.didChange)
	dispatch.Notification(s.mux, protocol.MethodTextDocumentDidSave, s.didSave)
	dispatch.Notification(s.mux, protocol.MethodTextDocumentDidClose, s.didClose)
	dispatch.Notification(s.mux, protocol.MethodWorkspaceDidChangeWorkspaceFolders, s.didChangeFolders)
	dispatch.Notification(s.mux, protocol.MethodWorkspaceDidChangeWatchedFiles, s.didChangeDisk)

	dispatch.Request(s.mux, protocol.MethodTextDocumentHover, s.hover)
	dispatch.Request(s.mux, protocol.MethodTextDocumentCompletion, s.completion)
	dispatch.Request(s.mux, protocol.MethodTextDocumentDefinition, s.definition)
	dispatch.Request(s.mux, protocol.MethodTextDocumentCodeLens, s.codeLens)
	dispatch.Request(s.mux, protocol.MethodTextDocumentCodeAction, s.codeAction)
	dispatch.Request(s.mux, protocol.MethodCodeActionResolve, s.resolveAction)
	dispatch.Request(s.mux, protocol.MethodWorkspaceExecuteCommand, s.executeCommand)

	dispatch.Request(s.mux, "sandline/project", s.project)
	dispatch.Request(s.mux, "sandline/access", s.access)
	dispatch.Request(s.mux, "sandline/boundary", s.boundary)
	dispatch.Request(s.mux, "sandline/checkpointFile", s.checkpointFile)
	dispatch.Request(s.mux, "sandline/run", s.startRun)
	dispatch.Either(s.mux, "sandline/input", s.input)
	dispatch.Notification(s.mux, "sandline/resize", s.resize)
	dispatch.Notification(s.mux, "sandline/signal", s.signal)
	dispatch.Notification(s.mux, "sandline/restart", s.restart)
	dispatch.Notification(s.mux, "sandline/ack", s.acknowledge)
}

// work runs a job that stop must cancel and wait for. After stop it runs nothing.
func (s *session) work(ctx context.Context, job func(context.Context) error) error {
	s.mu.Lock()
	if err := s.serving.Err(); err != nil {
		s.mu.Unlock()
		return err
	}
	s.working.Add(1)
	s.mu.Unlock()
	defer s.working.Done()

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.serving, cancel)()
	return job(ctx)
}

// background is work for which nobody waits but stop.
func (s *session) background(job func(context.Context)) {
	go func() {
		// Contain logs a panic, and the job has no other way to fail.
		_ = s.work(s.serving, func(ctx context.Context) error {
			return s.mux.Contain(func() error { job(ctx); return nil })
		})
	}()
}

func (s *session) stop() {
	s.mu.Lock()
	s.stopServing()
	s.mu.Unlock()
	s.working.Wait()
	s.removeDocuments()
}

// notify drops its error: a failed write ends the session by itself.
func (s *session) notify(ctx context.Context, method string, params any) {
	_ = s.conn.Notify(ctx, method, params)
}

func (s *session) log(err error) {
	if s.options.Log != nil {
		s.options.Log(err.Error())
	}
}
