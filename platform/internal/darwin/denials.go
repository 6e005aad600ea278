package darwin

import (
	"bufio"
	"encoding/json"
	"io"
	"strconv"
	"strings"

	"sandline/platform/plan"
)

const maxLogLine = 1 << 20

// readDenials reports the refused writes among the JSON lines of "log stream".
func (p *profile) readDenials(log io.Reader, report func(plan.BlockedWrite)) {
	lines := bufio.NewScanner(log)
	lines.Buffer(nil, maxLogLine)
	for lines.Scan() {
		var entry struct {
			Message string `json:"eventMessage"`
		}
		if json.Unmarshal(lines.Bytes(), &entry) != nil {
			continue // the first line is a heading
		}
		if path, tag, ok := p.parseDenial(entry.Message); ok {
			report(plan.BlockedWrite{Path: path, Tag: tag})
		}
	}
}

// parseDenial reads "Sandbox: sh(7) deny(1) file-write-data /a/b\nID:INDEX".
func (p *profile) parseDenial(message string) (path, tag string, ok bool) {
	end := strings.LastIndex(message, "\n"+p.id+":")
	if end < 0 {
		return "", "", false
	}
	index, err := strconv.Atoi(strings.TrimSpace(message[end+len(p.id)+2:]))
	_, denial, _ := strings.Cut(message[:end], ") deny(")
	words := strings.SplitN(denial, " ", 3)
	if err != nil || index < 0 || index >= len(p.tags) || len(words) < 3 || !strings.HasPrefix(words[1], "file-write") {
		return "", "", false
	}
	return words[2], p.tags[index], true
}
