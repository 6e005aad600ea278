package gitcopy

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

const cacheVersion = 1

// A cache is what earlier searches for one target in one repository have found. Losing it costs only time.
type cache struct {
	Version int `json:"version"`
	// CleanTips are commits whose whole history lacks the target.
	CleanTips []string `json:"cleanTips"`
	// Hashes gives a file's id by its name, size and time of change.
	Hashes map[string]string `json:"hashes"`
	// Templates are the ids that a file of the project once had.
	Templates []string `json:"templates"`

	file    string
	changed bool
}

func loadCache(stateDir string, r *repository) *cache {
	if stateDir == "" {
		return &cache{}
	}
	// Deepening a shallow clone gives the same commits a longer history.
	shallow, _ := os.ReadFile(filepath.Join(r.commonDir, "shallow"))
	key := sha256.Sum256(fmt.Append(shallow, "\x00", r.top, "\x00", r.pathspecs))
	known := &cache{file: filepath.Join(stateDir, "git-copies", fmt.Sprintf("%x.json", key[:16]))}
	if data, err := os.ReadFile(known.file); err != nil || json.Unmarshal(data, known) != nil || known.Version != cacheVersion {
		return &cache{Version: cacheVersion, file: known.file}
	}
	return known
}

func (c *cache) save() {
	if data, err := json.Marshal(c); err == nil && c.file != "" && c.changed && os.MkdirAll(filepath.Dir(c.file), 0o700) == nil {
		_ = os.WriteFile(c.file, data, 0o600) // a torn file does not parse, and is made again
	}
}
