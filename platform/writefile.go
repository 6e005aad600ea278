package platform

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"

	"sandline/policy/message"
)

// replaceContent keeps a file's mode, owner, extended attributes and the links that lead to it. It
// takes one step, unless only writing in place can keep those. After a failure the file is as it was.
func replaceContent(path string, before, after []byte) error {
	var existing fs.FileInfo
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
		if existing, err = writableFile(path); err != nil {
			return err
		}
	} else if _, absent := os.Lstat(path); absent == nil {
		return message.New("save.dangling").Err()
	}
	draft := filepath.Join(filepath.Dir(path), fmt.Sprintf(".sandline-%x", rand.Uint64()))
	defer os.Remove(draft)
	// Written even for a change in place, since it shows that there is room.
	standsIn, err := writeDraft(draft, after, path, existing)
	if err != nil {
		return err
	}
	// Compared last, for the sake of other programs, which do not take our lock.
	if err := holds(path, before); err != nil {
		return err
	}
	if standsIn {
		return os.Rename(draft, path)
	}
	if err := os.Remove(draft); err != nil {
		return err
	}
	if err := overwrite(path, after); err != nil {
		return errors.Join(err, overwrite(path, before))
	}
	return nil
}

func holds(path string, content []byte) error {
	current, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if (err != nil) != (content == nil) || !bytes.Equal(current, content) {
		return ErrChanged
	}
	return nil
}

// overwrite shortens the file last, so that it is never empty and keeps its room on the disk.
func overwrite(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Write(content); err != nil {
		return err
	}
	return errors.Join(file.Truncate(int64(len(content))), file.Sync())
}

// writableFile refuses a read-only file, which a rename would replace regardless.
func writableFile(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, message.New("save.irregular").Err()
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	return info, file.Close()
}

func writeDraft(draft string, content []byte, original string, like fs.FileInfo) (standsIn bool, err error) {
	mode := fs.FileMode(0o666)
	if like != nil {
		mode = like.Mode().Perm()
	}
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return false, err
	}
	defer file.Close()
	standsIn = like == nil || canStandIn(file, original, like)
	if _, err := file.Write(content); err != nil {
		return false, err
	}
	return standsIn, file.Sync()
}
