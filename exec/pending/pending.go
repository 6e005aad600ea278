// Package pending keeps the changes to settings that were asked for under "sandline claude", until
// the user accepts or discards them from outside. It is importable only so that several folders can
// share it, and promises nothing.
package pending

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"

	"sandline/platform"
	"sandline/policy/change"
	"sandline/policy/message"
)

// maxChanges bounds what a session can make the user read.
const maxChanges = 1000

// Store holds one project's changes.
type Store struct{ file string }

// In gives the store of the project at dir, in a folder that no sandbox can write to.
func In(folder, dir string) Store { return Store{path.Join(folder, Key(dir)+".json")} }

// Key is a short name for a project.
func Key(dir string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(dir))) }

// Changes lists what waits, oldest first.
func (s Store) Changes() ([]change.Change, error) {
	stored, err := os.ReadFile(s.file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return s.decode(stored)
}

func (s Store) decode(stored []byte) (changes []change.Change, err error) {
	if stored != nil && json.Unmarshal(stored, &changes) != nil {
		return nil, message.New("claude.not-json", message.Text("file", s.file)).Err()
	}
	return changes, nil
}

// Add records further changes.
func (s Store) Add(changes []change.Change) error {
	if len(changes) == 0 {
		return nil
	}
	if len(changes) > maxChanges {
		return message.New("claude.too-many-changes", message.Number("limit", maxChanges)).Err()
	}
	if err := os.MkdirAll(path.Dir(s.file), 0o700); err != nil {
		return err
	}
	return s.update(func(earlier []change.Change) []change.Change { return change.Join(earlier, changes) })
}

// Discard forgets these changes, and keeps any that have arrived since they were listed.
func (s Store) Discard(changes []change.Change) error {
	return s.update(func(all []change.Change) []change.Change {
		return slices.DeleteFunc(all, func(c change.Change) bool { return slices.ContainsFunc(changes, c.Equal) })
	})
}

func (s Store) update(edit func([]change.Change) []change.Change) error {
	return Rewrite(s.file, func(stored []byte) ([]byte, error) {
		changes, err := s.decode(stored)
		if err != nil {
			return nil, err
		}
		return json.MarshalIndent(edit(changes), "", "  ")
	})
}

// Accept makes the changes in the user's files, and forgets those that it has made.
func (s Store) Accept(changes []change.Change) error {
	for _, file := range change.Files(changes) {
		own := change.In(file, changes)
		if err := Apply(file, own); err != nil {
			return err
		}
		if err := s.Discard(own); err != nil {
			return err
		}
	}
	return nil
}

// Apply makes changes in a file as it is now, whatever file they name.
func Apply(file string, changes []change.Change) error {
	if len(changes) == 0 {
		return nil
	}
	return Rewrite(file, func(stored []byte) ([]byte, error) {
		text, err := change.Apply(file, string(stored), changes)
		return []byte(text), err
	})
}

// Rewrite replaces a file's content, which is nil if it is absent. It tries again if it fails, since
// Claude Code may have saved the file meanwhile.
func Rewrite(file string, edit func(stored []byte) ([]byte, error)) (err error) {
	for range 3 {
		var before, after []byte
		if before, err = os.ReadFile(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if after, err = edit(before); err != nil || slices.Equal(before, after) {
			return err
		}
		if err = platform.WriteFile(file, before, after); err == nil {
			break
		}
	}
	return err
}
