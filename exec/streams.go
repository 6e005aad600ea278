package exec

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"
	"time"

	"sandline/platform"
)

const (
	copyBufferSize = 32 << 10
	// strayTimeout ends a stream that is silent after the command has ended. On
	// macOS a daemon can outlive the command and hold the stream open.
	strayTimeout = time.Second / 2
	endOfInput   = "\x04"
)

// streams connects one launch of the command to the caller's reader and writers.
type streams struct {
	program *Program
	input   *input
	// complain is called for each line of the command's errors that tells of a refusal.
	complain func(line string, terminal *os.File)
	ended    chan struct{}
	copies   sync.WaitGroup
	theirs   []*os.File // the command's ends of output pipes
	outputs  []*os.File // our ends, and the terminal
	stdin    *os.File   // our end of the input pipe
	unread   *os.File   // the command's end of it
	consumed int64      // bytes written to stdin
}

func newStreams(program *Program, input *input, complain func(string, *os.File)) *streams {
	return &streams{program: program, input: input, complain: complain, ended: make(chan struct{})}
}

// attach gives command its streams.
func (s *streams) attach(command *platform.Command) (err error) {
	o := s.program
	if o.Terminal != nil {
		if o.Terminal.SeparateStderr {
			command.Stderr, err = s.outputFile(o.Stderr, true)
		}
		return err
	}
	if command.Stdin, err = s.inputFile(o.Stdin); err != nil {
		return err
	}
	// One pipe for one destination keeps the two streams in order.
	shared := isOneWriter(o.Stdout, o.Stderr)
	if command.Stdout, err = s.outputFile(o.Stdout, shared); err != nil {
		return err
	}
	if shared {
		command.Stderr = command.Stdout
		return nil
	}
	command.Stderr, err = s.outputFile(o.Stderr, true)
	return err
}

// inputFile never hands over a regular file: the command could open it again for
// writing by way of /proc/self/fd, past the read-only mounts.
func (s *streams) inputFile(reader io.Reader) (_ *os.File, err error) {
	if reader == nil || isNull(reader) {
		return nil, nil
	}
	if fileType(reader) == fs.ModeNamedPipe {
		return reader.(*os.File), nil
	}
	s.unread, s.stdin, err = os.Pipe()
	return s.unread, err
}

func (s *streams) outputFile(writer io.Writer, hasErrors bool) (*os.File, error) {
	if writer == nil || isNull(writer) {
		return nil, nil
	}
	if kind := fileType(writer); kind == fs.ModeNamedPipe || kind.IsRegular() {
		return writer.(*os.File), nil
	}
	ours, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	s.theirs = append(s.theirs, theirs)
	if hasErrors {
		writer = s.listenTo(writer, nil)
	}
	s.copyOutput(writer, ours)
	return theirs, nil
}

func (s *streams) listenTo(writer io.Writer, terminal *os.File) io.Writer {
	return &complaints{to: writer, report: func(line string) { s.complain(line, terminal) }}
}

// started begins to copy input, and the terminal's output if there is a terminal.
// Keys then go by way of keyboard.
func (s *streams) started(terminal *os.File, keyboard io.Writer) {
	closeAll(s.theirs)
	switch {
	case terminal != nil:
		screen := s.program.Stdout
		if screen == nil {
			screen = io.Discard
		}
		s.copyOutput(s.listenTo(screen, terminal), terminal)
		go func() {
			if _, atEnd := s.input.feed(keyboard, s.ended); atEnd {
				_, _ = terminal.WriteString(endOfInput) // fails only once the command has ended
			}
		}()
	case s.stdin != nil:
		s.copies.Go(func() {
			s.consumed, _ = s.input.feed(s.stdin, s.ended)
			s.stdin.Close()
		})
	}
}

// copyOutput closes from when the writer fails, so that the command hears of it.
func (s *streams) copyOutput(to io.Writer, from *os.File) {
	s.outputs = append(s.outputs, from)
	s.copies.Go(func() {
		defer from.Close()
		_, _ = io.Copy(struct{ io.Writer }{to}, output{from, s.ended})
	})
}

// output reads what the command writes, without waiting long once it has ended.
type output struct {
	file  *os.File
	ended <-chan struct{}
}

func (o output) Read(data []byte) (n int, err error) {
	for range 2 { // one timeout may only mean that we were not scheduled in time
		select {
		case <-o.ended:
			limitWait(o.file)
		default:
		}
		if n, err = o.file.Read(data); !errors.Is(err, os.ErrDeadlineExceeded) {
			break
		}
	}
	return n, err
}

// finish delivers the last output, once the command has ended or failed to start.
func (s *streams) finish() {
	close(s.ended)
	closeAll(s.theirs)
	s.stdin.Close()
	for _, file := range s.outputs {
		limitWait(file)
	}
	s.copies.Wait()
	if s.unread != nil {
		left, _ := io.Copy(io.Discard, s.unread)
		s.unread.Close()
		s.input.rewindTo(s.consumed - left)
	}
}

func limitWait(file *os.File) { _ = file.SetReadDeadline(time.Now().Add(strayTimeout)) }

func closeAll(files []*os.File) {
	for _, file := range files {
		file.Close()
	}
}

// fileType gives fs.ModeIrregular for a stream that is no file.
func fileType(stream any) fs.FileMode {
	if info := stat(stream); info != nil {
		return info.Mode().Type()
	}
	return fs.ModeIrregular
}

func isNull(stream any) bool {
	null, err := os.Stat(os.DevNull)
	return err == nil && os.SameFile(stat(stream), null)
}

func stat(stream any) fs.FileInfo {
	if file, ok := stream.(*os.File); ok {
		if info, err := file.Stat(); err == nil {
			return info
		}
	}
	return nil
}
