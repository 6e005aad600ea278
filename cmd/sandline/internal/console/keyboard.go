package console

import (
	"bytes"
	"io"
	"os"
	"slices"
	"sync"
	"time"
)

// maxTypeAhead bounds what is kept for a command that does not read.
const maxTypeAhead = 16 << 20

// keyboard routes what is typed: to a question while there is one, or else to
// the command, which reads it as an io.Reader.
type keyboard struct {
	mu       sync.Mutex
	typed    sync.Cond
	file     *os.File
	relaying bool // the command takes input from the terminal
	reading  bool // a goroutine is reading file
	ahead    bytes.Buffer
	ended    bool
	lastKey  time.Time
	question func(keys []byte) (answered bool) // empty keys mean the end of input
	// typing follows the line that the user is giving the command.
	typing lineEditor
	// recalls are the questions that wait for Ctrl-]. It calls up the last, and the command does not get it.
	recalls []chan struct{}
}

func newKeyboard() *keyboard {
	k := &keyboard{}
	k.typed.L = &k.mu
	return k
}

func (k *keyboard) relay(file *os.File) { k.file, k.relaying = file, true }

// available tells whether a person can type an answer now.
func (k *keyboard) available() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.file == nil {
		k.file, _ = os.Open("/dev/tty")
	}
	return k.file != nil && !inBackground(k.file)
}

func (k *keyboard) Read(data []byte) (int, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.startReading()
	for k.ahead.Len() == 0 && !k.ended {
		k.typed.Wait()
	}
	if k.ahead.Len() == 0 {
		return 0, io.EOF
	}
	return k.ahead.Read(data)
}

// divert sends keys to question until it is answered; nil gives them back early.
func (k *keyboard) divert(question func(keys []byte) bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.question = question
	k.startReading()
}

// awaitRecall gives a channel that Ctrl-] closes, and a function that leaves that key to the command again.
func (k *keyboard) awaitRecall() (pressed <-chan struct{}, stop func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	recall := make(chan struct{})
	k.recalls = append(k.recalls, recall)
	return recall, func() {
		k.mu.Lock()
		defer k.mu.Unlock()
		k.recalls = slices.DeleteFunc(k.recalls, func(other chan struct{}) bool { return other == recall })
	}
}

// isRecall knows Ctrl-] in each of the forms that terminals send.
func isRecall(keys []byte) bool {
	return slices.Contains([]string{"\x1d", "\x1b[93;5u", "\x1b[27;5;93~"}, string(keys))
}

func (k *keyboard) isMidLine() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return len(k.typing.line) > 0
}

// pass gives keys to the command. It needs the lock, which a question has while it is called.
func (k *keyboard) pass(keys []byte) {
	if !k.relaying || k.ahead.Len() >= maxTypeAhead {
		return
	}
	k.ahead.Write(keys)
	last := bytes.LastIndexAny(keys, "\r\n\x03\x04")
	if last >= 0 {
		k.typing = lineEditor{}
	}
	if rest := keys[last+1:]; len(rest) > 0 {
		k.typing.feed(rest)
	}
}

func (k *keyboard) idleFor() time.Duration {
	k.mu.Lock()
	defer k.mu.Unlock()
	return time.Since(k.lastKey)
}

// wanted keeps us from taking keys that are meant for a pager in the same pipeline.
func (k *keyboard) wanted() bool { return k.question != nil || k.relaying && !k.ended }

func (k *keyboard) startReading() {
	if k.reading || !k.wanted() {
		return
	}
	k.reading = true
	go func() {
		buffer := make([]byte, 4096)
		for {
			n, _ := k.file.Read(buffer)
			if !k.route(buffer[:n]) {
				return
			}
		}
	}()
}

func (k *keyboard) route(keys []byte) (readOn bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.lastKey = time.Now()
	switch {
	case k.question != nil:
		if k.question(keys) {
			k.question = nil
		}
	case len(keys) == 0:
		k.ended = true
	case len(k.recalls) > 0 && isRecall(keys):
		last := len(k.recalls) - 1
		close(k.recalls[last])
		k.recalls = k.recalls[:last]
	default:
		k.pass(keys)
	}
	k.typed.Broadcast()
	k.reading = k.wanted()
	return k.reading
}
