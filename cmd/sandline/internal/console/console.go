// Package console stands between the user's terminal and a sandboxed command.
// The command never holds the terminal, so the console can stop its output and
// take the keyboard from it while the user answers a question.
package console

import (
	"io"
	"os"
	"sync/atomic"
	"time"

	xterm "golang.org/x/term"

	"sandline/cmd/internal/term"
	"sandline/policy/message"
)

// readingTime is how long a note covers a full-screen program.
const readingTime = 8 * time.Second

// Console is the user's side of one sandboxed run.
type Console struct {
	// Stdin, Stdout and Stderr are the streams to give the command.
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	// Printer gives the console's own words their language.
	Printer message.Printer

	screen   *screen // nil if no output goes to a terminal
	keyboard *keyboard
	notes    io.Writer
	turn     chan struct{} // held by the question that is showing

	// These are set while the command has a terminal of its own.
	input, output *os.File
	cooked        *xterm.State
	resized       func()
	shrunk        atomic.Bool
}

// Open looks at the three streams. If the user sits at the first two, it puts
// that terminal in raw mode until Close, for a command with its own terminal.
func Open(stdin io.Reader, stdout, stderr io.Writer) *Console {
	c := &Console{Stdin: stdin, Stdout: stdout, Stderr: stderr, notes: stderr, keyboard: newKeyboard(), turn: make(chan struct{}, 1)}
	surviveBrokenPipes()
	if term.IsTerminal(stdout) {
		c.screen = newScreen(stdout.(*os.File))
		c.Stdout = c.screen
	}
	if term.IsTerminal(stderr) {
		if c.screen == nil || !sameFile(c.screen.file, stderr.(*os.File)) {
			c.screen = newScreen(stderr.(*os.File))
		}
		c.Stderr = c.screen
	}
	if !term.IsTerminal(stdin) {
		return c
	}
	input := stdin.(*os.File)
	if inBackground(input) { // reading would stop us
		c.Stdin = nil
		return c
	}
	if c.Stdout == io.Writer(c.screen) {
		if cooked, err := xterm.MakeRaw(int(input.Fd())); err == nil {
			c.input, c.output, c.cooked, c.screen.raw = input, c.screen.file, cooked, true
			c.screen.followed = true
		}
	}
	c.keyboard.relay(input)
	c.Stdin = c.keyboard
	return c
}

// Close gives the terminal back as it was.
func (c *Console) Close() {
	if c.screen != nil {
		c.screen.flush()
	}
	if c.Raw() {
		_ = xterm.Restore(int(c.input.Fd()), c.cooked) // fails only if the terminal is gone
	}
}

// Raw tells whether the command should have a terminal of its own.
func (c *Console) Raw() bool { return c.cooked != nil }

// Size gives the size of a Raw console.
func (c *Console) Size() (cols, rows int) {
	cols, rows, err := xterm.GetSize(int(c.output.Fd()))
	if err != nil || cols == 0 {
		return 80, 24
	}
	if c.shrunk.Load() {
		cols = max(cols-1, 1)
	}
	return cols, rows
}

// Redraw has the command draw its whole screen again. It gives it another size and then the true one,
// which is the only request that every full-screen program heeds.
func (c *Console) Redraw() {
	const timeToNotice = 150 * time.Millisecond
	if c.resized == nil || c.shrunk.Swap(true) {
		return
	}
	go func() {
		c.resized()
		time.Sleep(timeToNotice)
		c.shrunk.Store(false)
		c.resized()
	}()
}

// Reset undoes what a command that is being killed has done to the terminal, before another starts.
func (c *Console) Reset() {
	s := c.screen
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.modes.alternate {
		c.control(leaveAlternate)
	}
	s.write(s.leaveLine())
	c.control(stopEditing + showCursor)
	s.modes, s.line = modes{}, promptLine{}
}

// uncover takes our own text off the screen of a full-screen program.
func (c *Console) uncover() {
	if c.screen.state().alternate {
		c.Redraw()
	}
}

// Note shows one line from sandline among the command's output.
func (c *Console) Note(text string) {
	line := term.StyleFor(c.notes).Yellow("sandline:") + " " + message.Escape(text) + "\n"
	if c.Stderr == io.Writer(c.screen) {
		c.screen.interject(line)
		if c.screen.state().alternate {
			time.AfterFunc(readingTime, c.uncover)
		}
		return
	}
	_, _ = io.WriteString(c.notes, line) // a note is not worth failing the command for
}

func sameFile(a, b *os.File) bool {
	first, _ := a.Stat()
	second, _ := b.Stat()
	return os.SameFile(first, second)
}
