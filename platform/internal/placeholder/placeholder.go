//go:build linux

// Package placeholder protects absent names where there is no guard, by making
// something at each for a mount to cover: an empty folder, which git ignores.
//
// Sandboxes share placeholders. Each lists those it relies on in a record that
// it keeps locked, outside the project and before making them. A placeholder is
// removed once no locked record lists it, so a crash is swept up by the next run.
package placeholder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"sandline/platform/filelock"
	"sandline/platform/internal/layout"
)

// Claim is one sandbox's hold on its placeholders.
type Claim struct {
	registry Registry
	record   *os.File
}

// Claim makes or shares a placeholder for each absent name in rules. It returns
// the rules with those added that cover the placeholders.
func (r Registry) Claim(rules []layout.Rule) (*Claim, []layout.Rule, error) {
	lock, err := r.lock()
	if err != nil {
		return nil, nil, fmt.Errorf("cannot record placeholders: %w", err)
	}
	defer lock.Close()
	live := r.sweep()
	found, err := layout.Build(rules, nil)
	if err != nil {
		return nil, nil, err
	}
	absent, held := found.Absent(), found.Held()
	var listed []string
	var added []layout.Rule
	for _, name := range live {
		if tag, ok := held[name]; ok && path.Base(name) != head {
			listed, added = append(listed, name), append(added, layout.Rule{Kind: layout.Protected, Path: name, Tag: tag})
		}
	}
	// A shared placeholder already stands for all below it.
	shared := slices.Clone(listed)
	absent = slices.DeleteFunc(absent, func(name layout.Rule) bool { return layout.WithinAny(path.Dir(name.Path), shared) })
	for _, name := range absent {
		if base := path.Base(name.Path); !name.NoPlaceholder || base == commonDir || base == head {
			listed = append(listed, name.Path)
		}
	}
	claim := &Claim{registry: r}
	if claim.record, err = r.write(listed); err != nil {
		return nil, nil, fmt.Errorf("cannot record placeholders: %w", err)
	}
	for _, name := range absent {
		rule, err := standIn(name)
		if err != nil {
			filelock.Release(claim.record)
			r.sweep()
			return nil, nil, fmt.Errorf("cannot protect %s: %w", name.Path, err)
		}
		added = append(added, rule)
	}
	return claim, slices.Concat(rules, added), nil
}

// Release removes the placeholders that no other sandbox needs.
func (c *Claim) Release() {
	filelock.Release(c.record)
	c.registry.Sweep()
}

// Two of git's names cannot be folders. Git dies if it cannot read commondir,
// so that gets a file which points where git would look anyway. Anything called
// HEAD makes `git diff HEAD` ambiguous, so that gets nothing, and a file of that
// name is removed after the run.
const (
	commonDir     = "commondir"
	commonDirText = "./\n"
	head          = "HEAD"
)

// standIn makes a placeholder, and returns the rule that goes with it.
func standIn(name layout.Rule) (layout.Rule, error) {
	var err error
	switch {
	case path.Base(name.Path) == commonDir:
		err = writeNew(name.Path, commonDirText)
	case name.NoPlaceholder:
		name.Kind = layout.Excused
	default:
		err = os.Mkdir(name.Path, 0o755)
	}
	if errors.Is(err, fs.ErrExist) {
		return name, nil // the host has just made it, which serves as well
	}
	if !errors.Is(err, fs.ErrPermission) && !errors.Is(err, unix.EROFS) {
		return name, err
	}
	// The command cannot make it either, unless it can change the folder's mode.
	var stat unix.Stat_t
	if err := unix.Stat(path.Dir(name.Path), &stat); err != nil || int(stat.Uid) == os.Geteuid() {
		name.Path = path.Dir(name.Path)
	} else {
		name.Kind = layout.Excused
	}
	return name, nil
}

func writeNew(name, text string) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

// remove takes a placeholder away, unless it has since become something of the
// user's: a folder with contents, say, or another file.
func remove(name string) {
	dir, base := path.Split(name)
	if real, err := filepath.EvalSymlinks(dir); err != nil || real != path.Clean(dir) {
		return
	}
	if unix.Rmdir(name) == nil {
		return
	}
	switch base {
	case head:
		_ = unix.Unlink(name)
	case commonDir:
		if info, err := os.Lstat(name); err == nil && info.Mode().IsRegular() {
			if text, err := os.ReadFile(name); err == nil && strings.HasPrefix(commonDirText, string(text)) {
				_ = unix.Unlink(name)
			}
		}
	}
}
