package claude

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"time"
)

// typedLines follows what the user types at Claude Code's prompt, in its history file. That is the only
// sign of /add-dir, and of a command after "!". Neither has an effect here without a question.
type typedLines struct {
	mu        sync.Mutex
	file, dir string
	read      int64
	// addDirs and escapes have been typed and not yet acted on.
	addDirs, escapes []string
}

func (t *typedLines) follow(configDir, dir string) {
	t.file, t.dir = path.Join(configDir, "history.jsonl"), dir
	if info, err := os.Stat(t.file); err == nil {
		t.read = info.Size()
	}
}

func (t *typedLines) catchUp() {
	file, err := os.Open(t.file)
	if err != nil {
		return
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() < t.read {
		t.read = info.Size() // it was cut short
	}
	added, _ := io.ReadAll(io.NewSectionReader(file, t.read, 1<<62))
	added = added[:bytes.LastIndexByte(added, '\n')+1]
	t.read += int64(len(added))
	for line := range bytes.Lines(added) {
		var entry struct{ Display, Project string }
		if json.Unmarshal(line, &entry) != nil || !strings.HasPrefix(entry.Project+"/", t.dir+"/") {
			continue
		}
		if dir, found := strings.CutPrefix(entry.Display, "/add-dir "); found {
			t.addDirs = append(t.addDirs, strings.TrimSpace(dir))
		} else if command, found := strings.CutPrefix(entry.Display, "!"); found {
			t.escapes = append(t.escapes, strings.TrimSpace(command))
		}
	}
}

func (t *typedLines) takeAddDirs() (dirs []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.catchUp()
	dirs, t.addDirs = t.addDirs, nil
	return dirs
}

// isShellEscape waits a moment, since Claude Code saves the line while it starts the command.
func (t *typedLines) isShellEscape(command string) bool {
	const tries, pause = 4, 25 * time.Millisecond
	t.mu.Lock()
	defer t.mu.Unlock()
	for range tries {
		t.catchUp()
		if i := slices.Index(t.escapes, strings.TrimSpace(command)); i >= 0 {
			t.escapes = t.escapes[i+1:]
			return true
		}
		time.Sleep(pause)
	}
	return false
}
