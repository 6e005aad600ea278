package standin

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"

	"sandline/exec/pending"
	"sandline/platform"
	"sandline/policy/change"
	"sandline/policy/message"
)

// maxFileSize is far above any real settings or state file.
const maxFileSize = 64 << 20

// A mirror is a file of the user's and Claude Code's copy of it, with each as it was last seen.
type mirror struct {
	real, copy         string
	lastReal, lastCopy []byte
}

func (m *mirror) start() (err error) {
	if m.lastReal, err = read(m.real); m.lastReal == nil {
		return err
	}
	m.lastCopy = m.lastReal
	return os.WriteFile(m.copy, m.lastCopy, 0o600)
}

// read gives nil for a file that is absent.
func read(name string) ([]byte, error) {
	file, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	return readAll(name, file)
}

func readAll(name string, content io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(content, maxFileSize+1))
	if len(data) > maxFileSize {
		return nil, message.New("claude.too-large", message.Text("file", name), message.Number("limit", maxFileSize>>20)).Err()
	}
	return data, err
}

// readCopy refuses a link, which would have this process read for the sandbox.
func readCopy(name string) ([]byte, error) {
	if info, err := os.Lstat(name); err == nil && !info.Mode().IsRegular() {
		return nil, message.New("claude.not-a-file", message.Text("file", name)).Err()
	}
	return read(name)
}

// sync is called whenever the settings or the token may have changed, on either side. A file that is
// half written fails now and succeeds at the next call, so only the last outcome counts.
func (f *Folder) sync() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.failure = errors.Join(f.syncToken(), f.holdSettings(), f.followSettings())
}

// syncToken copies whichever side has changed. A refresh spends the old token, so other sessions
// need the new one at once.
func (f *Folder) syncToken() error {
	m := &f.token
	inside, insideErr := readCopy(m.copy)
	outside, outsideErr := read(m.real)
	if err := errors.Join(insideErr, outsideErr); err != nil {
		return err
	}
	from, to := outside, m.copy
	switch {
	case !bytes.Equal(inside, m.lastCopy) && !bytes.Equal(outside, m.lastReal) && inside != nil && outside != nil:
		// Both have changed, as when one refreshed the sign-in and the other a server's token.
		changes, err := change.Between(m.real, string(m.lastCopy), string(inside))
		if err = errors.Join(err, pending.Apply(m.real, changes)); err != nil {
			return err
		}
		if from, err = read(m.real); err != nil {
			return err
		}
	case !bytes.Equal(inside, m.lastCopy):
		from, to = inside, m.real
	case bytes.Equal(outside, m.lastReal):
		return nil
	}
	if from != nil && !json.Valid(from) {
		return message.New("claude.not-json", message.Text("file", m.real)).Err()
	}
	if err := replaceSecret(to, from); err != nil {
		return err
	}
	m.lastReal, m.lastCopy = from, from
	return nil
}

// replaceSecret writes a file that only its owner may read, or removes it if data is nil.
func replaceSecret(name string, data []byte) error {
	if data == nil {
		return os.RemoveAll(name) // the user has signed out
	}
	if err := createPrivate(name); err != nil {
		return err
	}
	return pending.Rewrite(name, func([]byte) ([]byte, error) { return data, nil })
}

// createPrivate sees to it that a file exists, since a rewrite keeps the mode that it finds.
func createPrivate(name string) error {
	if _, err := os.Lstat(name); err == nil {
		return nil
	}
	return os.WriteFile(name, []byte("{}\n"), 0o600)
}

// changed lists what Claude Code has done to its copy since the last call.
func (m *mirror) changed() ([]change.Change, error) {
	now, err := readCopy(m.copy)
	if err != nil || now == nil || bytes.Equal(now, m.lastCopy) {
		return nil, err
	}
	changes, err := change.Between(m.real, string(m.lastCopy), string(now))
	if err == nil {
		m.lastCopy = now
	}
	return changes, err
}

func (f *Folder) holdSettings() error {
	changes, err := f.settings.changed()
	return errors.Join(err, f.Pending.Add(changes))
}

// followSettings makes the user's own edits in the copy too.
func (f *Folder) followSettings() error {
	m := &f.settings
	now, err := read(m.real)
	if err != nil || bytes.Equal(now, m.lastReal) || now != nil && len(now) == 0 { // an editor empties a file to save it
		return err
	}
	changes, err := change.Between(m.real, string(m.lastReal), string(now))
	if err != nil {
		return nil // the copy keeps its rules while the user's file is broken
	}
	text, err := change.Apply(m.real, string(m.lastCopy), changes)
	if err == nil {
		err = platform.WriteFile(m.copy, m.lastCopy, []byte(text))
	}
	if err == nil {
		m.lastReal, m.lastCopy = now, []byte(text)
	}
	return err
}

// keepState takes back the harmless part of the state file, and holds the rest.
func (f *Folder) keepState() error {
	changes, err := f.state.changed()
	if err != nil || len(changes) == 0 {
		return err
	}
	held := slices.DeleteFunc(slices.Clone(changes), func(c change.Change) bool { return !c.NeedsConsent() })
	kept := slices.DeleteFunc(changes, change.Change.NeedsConsent)
	return errors.Join(f.Pending.Add(held), createPrivate(f.state.real), pending.Apply(f.state.real, kept))
}

// Hold records a save of one of the user's files that the sandbox refused.
func (f *Folder) Hold(file string, content io.Reader) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	after, afterErr := readAll(file, content)
	before, beforeErr := read(file)
	if err := errors.Join(afterErr, beforeErr); err != nil {
		return err
	}
	changes, err := change.Between(file, string(before), string(after))
	return errors.Join(err, f.Pending.Add(changes))
}
