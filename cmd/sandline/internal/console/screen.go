package console

import (
	"os"
	"strings"
	"sync"
)

// screen is a terminal that the command and sandline both write to.
type screen struct {
	file *os.File

	mu       sync.Mutex
	released sync.Cond
	raw      bool
	held     bool   // a question is showing
	waiting  string // notes that came meanwhile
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
	if len(data) > 0 {
		s.midLine = data[len(data)-1] != '\n' && data[len(data)-1] != '\r'
	}
	return s.file.Write(data)
}

// interject shows whole lines, now or once the question has been answered.
func (s *screen) interject(lines string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held {
		s.waiting += lines
		return
	}
	s.startLine()
	s.write(lines)
}

// hold stops the command's output until release.
func (s *screen) hold() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.held = true
}

func (s *screen) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.write(s.waiting)
	s.held, s.waiting = false, ""
	s.released.Broadcast()
}

// startLine and write are for whoever has the lock, or holds the screen.
func (s *screen) startLine() {
	if s.midLine {
		s.write("\n")
		s.midLine = false
	}
}

func (s *screen) write(text string) {
	if s.raw {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	_, _ = s.file.WriteString(text) // if the terminal is gone, its keyboard says so too
}
