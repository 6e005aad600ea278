package wire

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

const (
	maxMessage = 64 << 20
	// maxSkipped is the longest body worth reading past. An editor may well send
	// a 100 MB file that the user opened; beyond this the header is nonsense.
	maxSkipped     = 1 << 30
	maxHeaderLines = 32
)

// A headerError means that the start of the next message cannot be found.
type headerError string

func (e headerError) Error() string { return "bad LSP header: " + string(e) }

func tooLong(length uint64) string {
	return fmt.Sprintf("a message of %d bytes is over the limit of %d MiB", length, maxMessage>>20)
}

// readHeader returns the length of the body that follows. It returns io.EOF
// only if the input ends between messages.
func readHeader(in *bufio.Reader) (length uint64, err error) {
	found := false
	for lines := range maxHeaderLines {
		raw, err := in.ReadSlice('\n')
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			return 0, headerError("a line is too long")
		case err != nil && lines+len(raw) > 0:
			return 0, cutShort(err)
		case err != nil:
			return 0, err
		}
		line := strings.TrimRight(string(raw), "\r\n")
		if line == "" {
			if !found {
				return 0, headerError("no Content-Length")
			}
			return length, nil
		}
		name, value, ok := strings.Cut(line, ":")
		if !ok || strings.ContainsAny(name, " \t{\"") {
			return 0, headerError("a line is not of the form Name: value")
		}
		if !strings.EqualFold(name, "Content-Length") {
			continue
		}
		if found {
			return 0, headerError("Content-Length is given twice")
		}
		if length, err = parseLength(value); err != nil {
			return 0, err
		}
		found = true
	}
	return 0, headerError("too many lines")
}

func parseLength(value string) (uint64, error) {
	length, err := strconv.ParseUint(strings.TrimSpace(value), 10, 64)
	switch {
	case err != nil:
		return 0, headerError(fmt.Sprintf("Content-Length %.40q is not a length", strings.TrimSpace(value)))
	case length > maxSkipped:
		return 0, headerError(tooLong(length))
	}
	return length, nil
}

func cutShort(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("the input ended inside a message: %w", io.ErrUnexpectedEOF)
	}
	return err
}

func frame(body []byte) []byte {
	framed := fmt.Appendf(make([]byte, 0, len(body)+32), "Content-Length: %d\r\n\r\n", len(body))
	return append(framed, body...)
}
