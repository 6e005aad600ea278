package platform

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"sandline/policy/message"
)

// ErrChanged is the cause of a failed save if the file no longer holds what the edit was made from.
var ErrChanged = errors.New("changed")

var errLocked = errors.New("locked")

// lockWait is far more than a save takes. It ends the wait for a lock that a stopped process holds.
const lockWait = 10 * time.Second

// An Edit replaces a file's content. A nil Before means that the file must not exist yet.
type Edit struct {
	Path          string
	Before, After []byte
}

// Save is the one way in which sandline changes a user's settings. It makes all the edits or none,
// and none unless each file still holds Before. Saves take turns, also between processes, so that
// one cannot undo another.
func Save(edits ...Edit) error {
	release, err := lockFolders(edits)
	defer release()
	if err != nil {
		return err
	}
	for _, edit := range edits {
		if err := holds(filepath.FromSlash(edit.Path), edit.Before); err != nil {
			return leftAlone(edit, err)
		}
	}
	for i, edit := range edits {
		if err := replaceContent(filepath.FromSlash(edit.Path), edit.Before, edit.After); err != nil {
			return errors.Join(leftAlone(edit, err), takeBack(edits[:i]))
		}
	}
	return nil
}

// WriteFile is Save for one file.
func WriteFile(path string, before, after []byte) error { return Save(Edit{path, before, after}) }

// Retry runs a function that reads files and saves an edit of them, again each time that another
// save comes in between. One of the rivals succeeds in every round.
func Retry(readAndSave func() error) (err error) {
	const mostRivals = 100
	for range mostRivals {
		if err = readAndSave(); !errors.Is(err, ErrChanged) {
			break
		}
	}
	return err
}

func leftAlone(edit Edit, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	cause := message.Of(err)
	switch {
	case errors.Is(err, ErrChanged):
		cause = message.New("save.changed")
	case errors.Is(err, errLocked):
		cause = message.New("save.locked")
	}
	return message.New("save.left-alone", message.Text("file", edit.Path), message.Part("cause", cause)).Wrap(err)
}

func takeBack(done []Edit) (err error) {
	for _, edit := range done {
		if path := filepath.FromSlash(edit.Path); edit.Before == nil {
			err = errors.Join(err, os.Remove(path))
		} else {
			err = errors.Join(err, replaceContent(path, edit.After, edit.Before))
		}
	}
	return err
}

// lockFolders locks the folder of each file, since the file itself is replaced or absent. It goes
// in order of their real names, so that two saves never wait for each other.
func lockFolders(edits []Edit) (release func(), err error) {
	var held []*os.File
	release = func() {
		for _, lock := range held {
			lock.Close()
		}
	}
	var folders []string
	within := map[string]Edit{}
	for _, edit := range edits {
		folder, err := realFolder(filepath.FromSlash(edit.Path))
		if err != nil {
			return release, leftAlone(edit, err)
		}
		folders, within[folder] = append(folders, folder), edit
	}
	slices.Sort(folders)
	deadline := time.Now().Add(lockWait)
	for _, folder := range slices.Compact(folders) {
		lock, err := tryLockFolder(folder)
		for errors.Is(err, errLocked) && time.Now().Before(deadline) {
			time.Sleep(2 * time.Millisecond)
			lock, err = tryLockFolder(folder)
		}
		if err != nil {
			return release, leftAlone(within[folder], err)
		}
		held = append(held, lock)
	}
	return release, nil
}

// realFolder gives the folder in which a file is really stored, and makes it if it is missing.
func realFolder(path string) (string, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return filepath.Dir(target), nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(filepath.Dir(path))
}
