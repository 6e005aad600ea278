package standin

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
)

const (
	// historyName holds the prompts that the up arrow recalls, of every project.
	historyName = "history.jsonl"
	// historyTail is how much of its end is searched for this project's.
	historyTail = 1 << 20
)

func (f *Folder) copyHistory() error {
	file, err := os.Open(path.Join(f.plan.ConfigDir, historyName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	_, _ = file.Seek(-historyTail, io.SeekEnd) // it fails in a shorter file, which is then read whole
	tail, err := io.ReadAll(file)
	own := f.ownPrompts(tail)
	f.historySize = len(own)
	return errors.Join(err, os.WriteFile(f.In(historyName), own, 0o600))
}

// ownPrompts picks the whole lines that are about this project.
func (f *Folder) ownPrompts(lines []byte) (own []byte) {
	mention := []byte(`"project":`)
	quoted, _ := json.Marshal(f.dir)
	if !bytes.Contains(quoted, []byte(`\`)) { // else Claude Code may spell it otherwise
		mention = append(mention, quoted...)
	}
	for line := range bytes.Lines(lines) {
		var prompt struct{ Project string }
		if bytes.Contains(line, mention) && bytes.HasSuffix(line, []byte("\n")) && json.Unmarshal(line, &prompt) == nil && prompt.Project == f.dir {
			own = append(own, line...)
		}
	}
	return own
}

func (f *Folder) keepHistory() error {
	all, err := readCopy(f.In(historyName))
	added := f.ownPrompts(all[min(f.historySize, len(all)):])
	if len(added) == 0 {
		return err
	}
	file, err := os.OpenFile(path.Join(f.plan.ConfigDir, historyName), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(added)
	return errors.Join(err, file.Close())
}
