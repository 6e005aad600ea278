package exec

import (
	"io"
	"os"
	"slices"
	"sync"
)

// input reads the caller's Stdin. A Read cannot be interrupted, so one reader
// serves every launch of a command that is restarted.
type input struct {
	reader io.Reader
	stop   <-chan struct{}
	chunks chan []byte
	once   sync.Once

	// A regular file never blocks, so it is read directly, from start onwards.
	file  *os.File
	start int64
}

func newInput(reader io.Reader, stop <-chan struct{}) *input {
	in := &input{reader: reader, stop: stop, chunks: make(chan []byte)}
	if fileType(reader).IsRegular() {
		in.file = reader.(*os.File)
	}
	return in
}

// feed copies input until it runs out, to fails, or ended is closed.
func (in *input) feed(to io.Writer, ended <-chan struct{}) (written int64, atEnd bool) {
	if in.reader == nil {
		return 0, false
	}
	if in.file != nil {
		in.start, _ = in.file.Seek(0, io.SeekCurrent)
		written, err := io.Copy(struct{ io.Writer }{to}, struct{ io.Reader }{in.file})
		return written, err == nil
	}
	in.once.Do(func() { go in.read() })
	for {
		select {
		case <-ended:
			return written, false
		case chunk, open := <-in.chunks:
			n, err := to.Write(chunk)
			written += int64(n)
			if !open || err != nil {
				return written, !open
			}
		}
	}
}

func (in *input) read() {
	defer close(in.chunks)
	buffer := make([]byte, copyBufferSize)
	for {
		n, err := in.reader.Read(buffer)
		select {
		case in.chunks <- slices.Clone(buffer[:n]):
		case <-in.stop:
			return
		}
		if err != nil {
			return
		}
	}
}

// rewindTo leaves a regular file just past the bytes that the command has read,
// as a loop such as "while read line; do ...; done <file" expects.
func (in *input) rewindTo(read int64) {
	if in.file != nil && read >= 0 {
		_, _ = in.file.Seek(in.start+read, io.SeekStart) // a regular file can always seek
	}
}
