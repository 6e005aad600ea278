package proxy

import (
	"bufio"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const maxHeadSize = 64 << 10

// connectionFields concern one hop only.
var connectionFields = [...]string{"connection", "proxy-connection", "keep-alive"}

// head is the start line and the header fields of a request, or of our own answer.
type head struct {
	start  string
	fields []field
}

type field struct{ name, value string }

// readHead is strict: whatever two parsers might read differently, such as a
// folded line or a bare carriage return, is an error.
func readHead(reader *bufio.Reader) (head, error) {
	budget := maxHeadSize
	start, err := readLine(reader, &budget)
	if err != nil {
		return head{}, err
	}
	fields, err := readFields(reader, &budget)
	return head{start, fields}, err
}

func readFields(reader *bufio.Reader, budget *int) ([]field, error) {
	var fields []field
	for {
		line, err := readLine(reader, budget)
		if err != nil || line == "" {
			return fields, err
		}
		name, value, found := strings.Cut(line, ":")
		if !found || !isToken(name) {
			return nil, errors.New("malformed header line")
		}
		fields = append(fields, field{name, strings.Trim(value, " \t")})
	}
}

// readLine reads one line without its ending, and charges it to budget.
func readLine(reader *bufio.Reader, budget *int) (string, error) {
	var line []byte
	for {
		c, err := reader.ReadByte()
		if err != nil {
			return "", err
		}
		if *budget--; *budget < 0 {
			return "", errors.New("the headers are too long")
		}
		afterReturn := len(line) > 0 && line[len(line)-1] == '\r'
		switch {
		case c == '\n':
			return strings.TrimSuffix(string(line), "\r"), nil
		case afterReturn, c == 0x7f, c < ' ' && c != '\t' && c != '\r':
			return "", errors.New("this is neither HTTP nor SOCKS5")
		}
		line = append(line, c)
	}
}

func isToken(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r)
	})
}

func (h *head) values(name string) []string {
	var values []string
	for _, f := range h.fields {
		if strings.EqualFold(f.name, name) {
			values = append(values, f.value)
		}
	}
	return values
}

func (h *head) add(name, value string) { h.fields = append(h.fields, field{name, value}) }

func (h *head) remove(names ...string) {
	h.fields = slices.DeleteFunc(h.fields, func(f field) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(f.name, name) })
	})
}

// setConnection replaces what the sender said about its own connection.
func (h *head) setConnection(option string) {
	h.remove(connectionFields[:]...)
	h.add("Connection", option)
}

func (h *head) bytes() []byte {
	text := []byte(h.start + "\r\n")
	for _, f := range h.fields {
		text = fmt.Appendf(text, "%s: %s\r\n", f.name, f.value)
	}
	return append(text, "\r\n"...)
}
