package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"sandline/policy/conformance"
	"sandline/policy/conformance/claude"
	"sandline/policy/internal/release"
)

// memoryOf names the file that keeps a release's results for a session, so that a bisection can resume.
func memoryOf(v release.Version, session []conformance.Case) string {
	session = slices.Clone(session)
	for i := range session {
		session[i].ID, session[i].Want, session[i].Before = "", nil, nil
	}
	text, _ := json.Marshal(session)
	return filepath.Join(claude.Cache(), "sandline-answers", string(v), fmt.Sprintf("%x", sha256.Sum256(text)))
}

// playOnce plays a session on a release, unless its results are on disk.
func (m *machine) playOnce(v release.Version, session []conformance.Case) []result {
	file := memoryOf(v, session)
	var results []result
	if text, err := os.ReadFile(file); err == nil && json.Unmarshal(text, &results) == nil {
		return results
	}
	results, err := m.playOn(string(v), session)
	if err != nil { // a machine that is short of time is no change in Claude Code
		results, err = m.playOn(string(v), session)
	}
	exitOn(err)
	text, _ := json.Marshal(results)
	exitOn(os.MkdirAll(filepath.Dir(file), 0o755))
	exitOn(os.WriteFile(file, text, 0o644))
	return results
}
