package editorlink

import (
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"sandline/exec/consent"
	"sandline/exec/event"
	"sandline/policy/message"
)

const (
	// searchGap is how soon a session finds an editor that has started or reloaded.
	searchGap = time.Second
	// maxReports is how many distinct reports are kept for an editor that comes later.
	maxReports = 100
	// flushTime is how long the end of a session waits for a slow editor.
	flushTime = 200 * time.Millisecond
)

// A Link is a session's side. An editor can never delay or fail the session.
type Link struct {
	folder  string
	about   About
	printer message.Printer
	closed  chan struct{}
	writing sync.WaitGroup

	mu      sync.Mutex
	editors map[string]*editor // by the socket's name; nil after Close
	reports []Report
	asking  map[int]*asking
	lastID  int
}

// An editor is one connection. Its queue is closed when it leaves Link.editors.
type editor struct {
	conn  net.Conn
	queue chan frame
}

// Join starts to look for editors in the background. State is sandline's state folder.
func Join(state string, about About, printer message.Printer) *Link {
	about.PID, about.Parent, about.Started = os.Getpid(), os.Getppid(), time.Now()
	l := &Link{
		folder: socketFolder(state), about: about, printer: printer, closed: make(chan struct{}),
		editors: map[string]*editor{}, asking: map[int]*asking{},
	}
	go func() {
		for {
			l.search()
			select {
			case <-l.closed:
				return
			case <-time.After(searchGap):
			}
		}
	}()
	return l
}

// Close sends what is left, and takes the session off the editors' lists.
func (l *Link) Close() {
	close(l.closed)
	l.mu.Lock()
	for name, e := range l.editors {
		time.AfterFunc(flushTime, func() { e.conn.Close() })
		l.drop(name, e)
	}
	l.editors = nil
	l.mu.Unlock()
	l.writing.Wait()
}

// HasEditors reports whether any editor is open now.
func (l *Link) HasEditors() bool {
	l.search()
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.editors) > 0
}

func (l *Link) search() {
	if checkPrivate(l.folder) != nil {
		return
	}
	sockets, _ := os.ReadDir(l.folder) // a folder that cannot be read has no editors
	for _, socket := range sockets {
		name := socket.Name()
		l.mu.Lock()
		known := l.editors[name] != nil
		l.mu.Unlock()
		if known || !strings.HasSuffix(name, socketSuffix) {
			continue
		}
		if conn, err := dial(l.folder, name); err == nil {
			l.add(name, conn)
		}
	}
}

func (l *Link) add(name string, conn net.Conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.editors == nil || l.editors[name] != nil || !isOutsideSandboxes(conn) {
		conn.Close()
		return
	}
	e := &editor{conn, make(chan frame, 4*maxReports)}
	l.editors[name] = e
	e.send(frame{About: &l.about})
	for _, report := range l.reports {
		e.send(frame{Report: &report})
	}
	for id, a := range l.asking {
		a.put(id, e)
	}
	l.writing.Go(e.write)
	go func() {
		readFrames(conn, func(f frame) { l.receive(e, f) })
		l.mu.Lock()
		defer l.mu.Unlock()
		l.drop(name, e)
	}()
}

// send hangs up on an editor that does not keep up. The next search brings it up to date.
func (e *editor) send(f frame) {
	select {
	case e.queue <- f:
	default:
		e.conn.Close()
	}
}

func (e *editor) write() {
	defer e.conn.Close()
	for f := range e.queue {
		if writeFrame(e.conn, f) != nil {
			return
		}
	}
}

// drop needs the lock.
func (l *Link) drop(name string, e *editor) {
	if l.editors[name] != e {
		return
	}
	delete(l.editors, name)
	close(e.queue)
	for _, a := range l.asking {
		a.take(e, consent.None)
	}
}

func (l *Link) receive(e *editor, f frame) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if a := l.asking[f.ID]; a != nil {
		a.take(e, f.Answer)
	}
}

// Emit listens to the session's events. It passes on each distinct report, and every exit.
func (l *Link) Emit(e event.Event) {
	report, wanted := ReportOf(e, l.printer)
	l.mu.Lock()
	defer l.mu.Unlock()
	if e.Kind == event.Boundary { // new settings may have ended the blocks
		l.reports = slices.DeleteFunc(l.reports, func(r Report) bool { return r.Blocked })
	}
	if !wanted || slices.Contains(l.reports, report) {
		return
	}
	if report.Kind != event.Exit {
		l.reports = append(l.reports[max(len(l.reports)-maxReports+1, 0):], report)
	}
	for _, editor := range l.editors {
		editor.send(frame{Report: &report})
	}
}

// ReportOf words an event, if it is one that editors show.
func ReportOf(e event.Event, p message.Printer) (r Report, wanted bool) {
	switch {
	case e.Kind == event.Exit:
		return Report{Kind: event.Exit}, true
	case e.Kind == event.Question && e.Answer == consent.Always && e.Question.Kind == consent.Host:
		return Report{Kind: Saved, Host: e.Question.Host}, true
	case e.Kind != event.Secret && (!e.Blocked || e.Harmless):
		return r, false
	}
	mask := func(text string) string { return p.Text(message.Verbatim(text)) }
	r = Report{
		Kind: e.Kind, Host: mask(e.Host), Port: e.Port, Path: mask(e.Path), Folder: e.Folder, Name: e.Name, Blocked: e.Blocked,
		Allow: e.Allow, File: e.File, Line: e.Line, Source: e.Source,
	}
	if !e.Text.IsZero() {
		r.Text = p.Text(e.Text.ForEditor())
	}
	return r, true
}
