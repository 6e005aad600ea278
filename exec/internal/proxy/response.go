package proxy

import (
	"bufio"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// maxResponseHeadSize is curl's own limit.
const maxResponseHeadSize = 300 << 10

// A response is the head of an answer, as the server wrote it. Nothing is decided
// by its fields, so it is for the client to say which odd ones it accepts.
type response struct {
	start  string
	fields []string // each with its line ends, and the lines that continue it
}

func readResponse(reader *bufio.Reader) (r response, status int, err error) {
	budget := maxResponseHeadSize
	line, err := readRawLine(reader, &budget)
	if err != nil {
		return response{}, 0, fmt.Errorf("no HTTP answer: %w", err)
	}
	r.start = strings.TrimRight(line, "\r\n")
	if words := strings.Fields(r.start); len(words) > 1 && strings.HasPrefix(words[0], "HTTP/") {
		status, _ = strconv.Atoi(words[1])
	}
	if status < 100 {
		return response{}, 0, fmt.Errorf("%+.80q is no HTTP answer", r.start)
	}
	for {
		switch line, err = readRawLine(reader, &budget); {
		case err != nil:
			return response{}, 0, fmt.Errorf("no HTTP answer: %w", err)
		case line == "\r\n" || line == "\n":
			return r, status, nil
		case (line[0] == ' ' || line[0] == '\t') && len(r.fields) > 0:
			r.fields[len(r.fields)-1] += line
		default:
			r.fields = append(r.fields, line)
		}
	}
}

func readRawLine(reader *bufio.Reader, budget *int) (string, error) {
	var line []byte
	for {
		part, err := reader.ReadSlice('\n')
		if *budget -= len(part); *budget < 0 {
			return "", errors.New("the headers are too long")
		}
		if line = append(line, part...); !errors.Is(err, bufio.ErrBufferFull) {
			return string(line), err
		}
	}
}

// markLast replaces what the server said about keeping its connection.
func (r *response) markLast() {
	r.fields = append(slices.DeleteFunc(r.fields, func(text string) bool {
		name, _, _ := strings.Cut(text, ":")
		return slices.Contains(connectionFields[:], strings.ToLower(strings.TrimSpace(name)))
	}), "Connection: close\r\n")
}

func (r *response) bytes() []byte {
	return []byte(r.start + "\r\n" + strings.Join(r.fields, "") + "\r\n")
}
