package record

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
)

// A Link is a place in a chain: the number of a line, and its hash.
type Link struct {
	Seq  int    `json:"seq"`
	Hash string `json:"hash"`
}

const (
	hashKey    = `,"hash":"`
	lineEnd    = "\"}\n"
	hashLength = 2 * sha256.Size
	// MaxLine is the length past which a line is taken for damage.
	MaxLine = 16 << 20
)

// hashOf is SHA-256 over the hash before, in hexadecimal, and a line up to its own hash.
func hashOf(before string, body []byte) string {
	hash := sha256.New()
	hash.Write([]byte(before))
	hash.Write(body)
	return hex.EncodeToString(hash.Sum(nil))
}

// Seal gives the line for an entry that follows the hash before, and that line's hash.
func Seal(before string, entry any) (line []byte, hash string, err error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(entry); err != nil {
		return nil, "", err
	}
	body := bytes.TrimSuffix(buffer.Bytes(), []byte("}\n"))
	hash = hashOf(before, body)
	return append(body, hashKey+hash+lineEnd...), hash, nil
}

// Split parts a whole line into what is hashed and the hash that it states. That is empty if the
// line does not end as ours do.
func Split(line []byte) (body []byte, hash string) {
	at := len(line) - len(lineEnd) - hashLength - len(hashKey)
	if at < 0 || !bytes.HasPrefix(line[at:], []byte(hashKey)) || !bytes.HasSuffix(line, []byte(lineEnd)) {
		return line, ""
	}
	return line[:at], string(line[at+len(hashKey):][:hashLength])
}

// A chain follows the lines of one file.
type chain struct {
	// last is the hash that the latest line states, so that one edit breaks one link.
	last  string
	lines int
	// broken is the number of the first line that does not follow from the one before, or 0.
	broken int
	// size counts every byte, and torn those after the last whole line.
	size, torn int64
}

func (c *chain) add(line []byte) {
	body, hash := Split(line)
	if c.lines++; hash != hashOf(c.last, body) && c.broken == 0 {
		c.broken = c.lines
	}
	c.last = hash
}

// read calls visit for each whole line, which is valid until the next call.
func (c *chain) read(file io.Reader, visit func(line []byte)) error {
	scanner := bufio.NewScanner(file)
	scanner.Buffer(make([]byte, 32<<10), MaxLine)
	scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if end := bytes.IndexByte(data, '\n') + 1; end > 0 {
			return end, data[:end], nil
		}
		if atEOF {
			c.torn = int64(len(data))
		}
		return 0, nil, nil
	})
	for scanner.Scan() {
		c.size += int64(len(scanner.Bytes()))
		visit(scanner.Bytes())
	}
	if c.size += c.torn; errors.Is(scanner.Err(), bufio.ErrTooLong) && c.broken == 0 {
		c.broken = c.lines + 1
		return nil
	}
	return scanner.Err()
}
