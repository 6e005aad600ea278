package console

import (
	"os"
	"strings"
	"sync"
	"time"

	xterm "golang.org/x/term"
)

const (
	// lineWait is how long a note waits for the command to finish its line.
	lineWait   = 100 * time.Millisecond
	maxCovered = 8 << 10

	clearRight  = "\x1b[K"
	clearScreen = "\x1b[H\x1b[2J"
	// An overlay is drawn over the top of the screen, and leaves the cursor where it was.
	overlayStart = "\x1b7\x1b[H\x1b[0m"
	overlayEnd   = "\x1b8"
)

// screen is a terminal that the command and sandline both write to.
type screen struct {
	file *os.File

	mu       sync.Mutex
	released sync.Cond
	raw      bool
	held     bool   // a question is showing
	waiting  string // notes not yet shown
	midLine  bool

	// followed is set while the command has a terminal of its own, unless a FullScreen looks after it.
	followed bool
	modes    modes
	line     promptLine
	// covered holds the notes that were drawn over a full-screen program, to repeat when it ends.
	covered string
}

func newScreen(file *os.File) *screen {
	s := &screen{file: file}
	s.released.L = &s.mu
	return s
}

// Write is for the command. It waits while a question is showing.
func (s *screen) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.held {
		s.released.Wait()
	}
	n, err := s.file.Write(data)
	if n > 0 {
		s.midLine = data[n-1] != '\n'
	}
	if s.followed {
		s.modes.follow(data[:n])
		s.line.follow(data[:n])
	}
	if !s.modes.alternate && s.covered != "" {
		s.waiting, s.covered = s.covered+s.waiting, ""
		time.AfterFunc(lineWait, s.flush)
	}
	if !s.midLine {
		s.showWaiting()
	}
	return n, err
}

// interject shows whole lines between those of the command, and after any question.
func (s *screen) interject(lines string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiting += lines
	if s.midLine {
		time.AfterFunc(lineWait, s.flush)
	} else {
		s.showWaiting()
	}
}

func (s *screen) flush() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.showWaiting()
}

func (s *screen) showWaiting() {
	switch {
	case s.held || s.waiting == "":
		return
	case s.modes.alternate:
		s.write(overlayStart + strings.ReplaceAll(strings.TrimSuffix(s.waiting, "\n"), "\n", clearRight+"\n") + clearRight + overlayEnd)
		if len(s.covered) < maxCovered {
			s.covered += s.waiting
		}
	default:
		s.write(s.leaveLine() + s.waiting)
		s.restoreLine()
	}
	s.waiting = ""
}

// state gives the command's modes, which are all off unless it is followed.
func (s *screen) state() modes {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.modes
}

// hold stops the command's output until release, and returns what leads to an empty line.
func (s *screen) hold() (lineBreak string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held = true; s.modes.alternate {
		return clearScreen
	}
	return s.leaveLine()
}

func (s *screen) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.held = false
	s.restoreLine()
	s.showWaiting()
	s.released.Broadcast()
}

// leaveLine takes a prompt away, with what was typed at it, and ends any other line.
func (s *screen) leaveLine() string {
	if !s.midLine {
		return ""
	}
	s.midLine = false
	if _, width := s.line.redraw(); s.followed && width == 0 || s.modes.editing && width <= s.columns() {
		return "\r" + clearRight
	}
	return "\n"
}

// restoreLine puts the prompt back, so that the user can go on typing.
func (s *screen) restoreLine() {
	if text, _ := s.line.redraw(); s.modes.editing && !s.modes.alternate && text != "" {
		s.write(text)
		s.midLine = true
	}
}

func (s *screen) columns() int {
	cols, _, _ := xterm.GetSize(int(s.file.Fd())) // with none, no line is taken away
	return cols
}

// write is for whoever has the lock, or holds the screen.
func (s *screen) write(text string) {
	if s.raw {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	_, _ = s.file.WriteString(text) // if the terminal is gone, its keyboard says so too
}
