package console

import (
	"io"
	"sync"
	"time"
)

const (
	enterAlternate = "\x1b[?1049h"
	leaveAlternate = "\x1b[?1049l"
	// cancelSequence ends an escape sequence that the program had only half written.
	cancelSequence = "\x18"
	showCursor     = "\x1b[?25h"
	hideCursor     = "\x1b[?25l"
	// On the main screen, a question is put below what is there, and wiped away afterwards.
	makeRoom = "\n\n\n\n\x1b[4A\x1b7"
	wipe     = "\x1b8\x1b[J"
)

// FullScreen stands between a Raw console and a program that draws the whole screen, and so must
// not be written over. Notes wait for its end, and questions are put on the terminal's other screen.
type FullScreen struct {
	console *Console
	program Program

	drawing sync.Mutex
	modes

	mu      sync.Mutex
	started bool
	notes   []string
	// suspendBy is when the last Ctrl-Z lapses.
	suspendBy time.Time
}

// Program is what a FullScreen can ask of its program.
type Program struct {
	// Redraw makes it draw everything again, and Pause stops it until the next SIGCONT.
	Redraw, Pause func()
}

// FullScreen gives the stream to use in place of Stdin and Stdout.
func (c *Console) FullScreen(program Program) *FullScreen {
	c.screen.followed = false
	return &FullScreen{console: c, program: program}
}

// Write is for the program. It waits while a question is showing.
func (f *FullScreen) Write(data []byte) (int, error) {
	f.mu.Lock()
	f.started = true
	f.mu.Unlock()
	f.drawing.Lock()
	defer f.drawing.Unlock()
	if showsCursor := f.follow(data); showsCursor && !f.alternate && !f.hidden {
		f.noticeSuspension()
	}
	return f.console.screen.Write(data)
}

// Note shows a line at once if the program has drawn nothing yet, and otherwise at Close.
func (f *FullScreen) Note(text string) {
	const maxNotes = 100
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.started {
		f.console.Note(text)
	} else if len(f.notes) < maxNotes {
		f.notes = append(f.notes, text)
	}
}

// Aside calls ask, which may use the console's Ask, and then gives the program its screen back.
func (f *FullScreen) Aside(ask func()) {
	f.drawing.Lock()
	there, back := enterAlternate+clearScreen, leaveAlternate
	if f.alternate {
		there, back = leaveAlternate+"\r"+makeRoom, wipe+enterAlternate
	}
	if f.hidden {
		there, back = there+showCursor, back+hideCursor
	}
	f.switchTo(there)
	ask()
	f.switchTo(back)
	lost := f.alternate // a terminal keeps only the main screen
	f.drawing.Unlock()
	if lost {
		f.program.Redraw()
	}
}

func (f *FullScreen) switchTo(sequence string) {
	s := f.console.screen
	s.mu.Lock()
	defer s.mu.Unlock()
	s.midLine = false
	f.console.control(cancelSequence + sequence)
}

// Close shows the notes that have waited. A program that was killed leaves its screen up.
func (f *FullScreen) Close() {
	f.drawing.Lock()
	defer f.drawing.Unlock()
	if f.alternate {
		f.switchTo(leaveAlternate + showCursor)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, note := range f.notes {
		f.console.Note(note)
	}
	f.started, f.notes = false, nil
}

// Print shows whole lines, which must be safe for a terminal, where notes appear.
func (c *Console) Print(lines string) {
	if lines == "" {
		return
	}
	if c.Stderr == io.Writer(c.screen) {
		c.screen.interject(lines)
		c.screen.flush()
		return
	}
	_, _ = io.WriteString(c.notes, lines) // as in Note
}

// Notes is the stream that notes go to, for choosing their style.
func (c *Console) Notes() io.Writer { return c.notes }
