package vault

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
)

// A pattern is one spelling of a secret. Its replacement is as long, so that lengths and offsets in
// the text around it stay true.
type pattern struct{ text, replacement []byte }

// patternsOf gives the spellings in which a value turns up by accident: as it is, inside JSON, a URL
// or base64, and line by line. It is replaced by its placeholder if that fits, or else by asterisks.
func patternsOf(value, placeholder string) (patterns []pattern) {
	const shortestPart = 16
	if !isDistinctive(value) {
		return nil
	}
	quoted, _ := json.Marshal(value) // a string always can be
	inJSON := string(quoted[1 : len(quoted)-1])
	spellings := []string{value, inJSON, strings.ReplaceAll(inJSON, "/", `\/`), strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(value), url.QueryEscape(value)}
	parts := strings.FieldsFunc(value, func(r rune) bool { return r == '\n' || r == '\r' })
	for skipped := range min(3, len(value)) { // whole groups of three bytes do not depend on their neighbours
		rest := value[skipped:]
		parts = append(parts, base64.StdEncoding.EncodeToString([]byte(rest[:len(rest)-len(rest)%3])))
	}
	for _, part := range parts {
		if len(part) >= shortestPart && !strings.HasPrefix(part, "-----") {
			spellings = append(spellings, part)
		}
	}
	for i, text := range spellings {
		replacement := strings.Repeat("*", len(text))
		if text == value && len(placeholder) == len(value) {
			replacement = placeholder
		}
		if text != "" && !slices.Contains(spellings[:i], text) {
			patterns = append(patterns, pattern{[]byte(text), []byte(replacement)})
		}
	}
	return patterns
}

// isDistinctive is false of a value so short that ordinary text would hold it by chance. Replacing
// that would spoil downloads and output.
func isDistinctive(value string) bool {
	mixed := strings.ContainsAny(value, "0123456789") && strings.Trim(value, "0123456789") != ""
	return len(value) >= 8 || len(value) >= 6 && mixed
}

// index searches by the pattern's start, since the processor's own search takes only short needles.
func (p pattern) index(data []byte) int {
	needle := p.text[:min(len(p.text), 16)]
	for at := 0; ; at++ {
		i := bytes.Index(data[at:], needle)
		if i < 0 {
			return -1
		}
		if at += i; bytes.HasPrefix(data[at:], p.text) {
			return at
		}
	}
}

// begun gives the length of the longest end of data that could be the start of the pattern.
func (p pattern) begun(data []byte) int {
	for rest := data[max(0, len(data)-len(p.text)+1):]; ; rest = rest[1:] {
		i := bytes.IndexByte(rest, p.text[0])
		if i < 0 {
			return 0
		}
		if rest = rest[i:]; bytes.HasPrefix(p.text, rest) {
			return len(rest)
		}
	}
}

// A filter replaces patterns in a stream. It holds back only an end that could be the start of one.
type filter struct {
	// tail is that end as it came, and edited the same with its replacements so far.
	tail, edited []byte
	// sent counts the bytes of tail that were let go early.
	sent   int
	found  bool
	buffer []byte
}

// push gives what is safe to pass on. The result is valid until the next call.
func (f *filter) push(data []byte, patterns []pattern) []byte {
	type match struct {
		at          int
		replacement []byte
	}
	var matches []match
	text, held := append(append(f.buffer[:0], f.tail...), data...), 0
	for _, p := range patterns {
		for at := 0; ; at++ {
			i := p.index(text[at:])
			if i < 0 {
				break
			}
			at += i
			matches = append(matches, match{at, p.replacement})
		}
		held = max(held, p.begun(text))
	}
	cut := len(text) - held
	f.tail = append(f.tail[:0], text[cut:]...)
	copy(text, f.edited)
	for _, m := range matches {
		copy(text[m.at:], m.replacement)
	}
	f.buffer, f.edited, f.found = text, append(f.edited[:0], text[cut:]...), f.found || len(matches) > 0
	from := min(f.sent, cut)
	f.sent -= from
	return text[from:cut]
}

// release lets go of what is held back. Should a secret follow after all, its rest is still replaced.
func (f *filter) release() []byte {
	held := f.edited[f.sent:]
	f.sent = len(f.edited)
	return held
}

func replaceAll(text string, patterns []pattern) string {
	var f filter
	return string(f.push([]byte(text), patterns)) + string(f.release())
}

const (
	// A prompt may end in what could start a secret. So little is let go before a person would notice.
	shortHold = 20 * time.Millisecond
	// From telling bytes on it is most likely a secret that is slow in coming.
	telling  = 12
	longHold = 2 * time.Second
)

// Writer replaces the vault's secrets in what is written to it. Close writes what is left, and leaves
// the underlying writer open.
func (v *Vault) Writer(to io.Writer) io.WriteCloser { return &writer{vault: v, to: to} }

type writer struct {
	vault *Vault
	to    io.Writer

	mu     sync.Mutex
	filter filter
	timer  *time.Timer
}

func (w *writer) Write(data []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stopTimer()
	if err := w.pass(w.filter.push(data, w.vault.known())); err != nil {
		return 0, err
	}
	if held := len(w.filter.tail); held > w.filter.sent {
		hold := shortHold
		if held >= telling {
			hold = longHold
		}
		var timer *time.Timer
		timer = time.AfterFunc(hold, func() {
			w.mu.Lock()
			defer w.mu.Unlock()
			if w.timer == timer {
				_ = w.pass(w.filter.release()) // the next write meets the same failure
			}
		})
		w.timer = timer
	}
	return len(data), nil
}

func (w *writer) pass(data []byte) (err error) {
	if len(data) > 0 {
		_, err = w.to.Write(data)
	}
	return err
}

func (w *writer) stopTimer() {
	if w.timer != nil {
		w.timer.Stop()
		w.timer = nil
	}
}

func (w *writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stopTimer()
	return w.pass(w.filter.release())
}
