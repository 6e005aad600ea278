package console

import (
	"os"
	"strings"
	"sync"
	"time"
)

// lineWait is how long a note waits for the command to finish its line.
const lineWait = 100 * time.Millisecond

// screen is a terminal that the command and sandline both write to.
type screen struct {
	file *os.File

	mu       sync.Mutex
	released sync.Cond
	raw      bool
	held     bool   // a question is showing
	waiting  string // notes not yet shown
	midLine  bool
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
	if !s.held && s.waiting != "" {
		s.write(s.lineBreak() + s.waiting)
		s.waiting = ""
	}
}

// hold stops the command's output until release, and returns what ends its line.
func (s *screen) hold() (lineBreak string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.held = true
	return s.lineBreak()
}

func (s *screen) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.held = false
	s.showWaiting()
	s.released.Broadcast()
}

func (s *screen) lineBreak() string {
	if !s.midLine {
		return ""
	}
	s.midLine = false
	return "\n"
}

// write is for whoever has the lock, or holds the screen.
func (s *screen) write(text string) {
	if s.raw {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	_, _ = s.file.WriteString(text) // if the terminal is gone, its keyboard says so too
}
