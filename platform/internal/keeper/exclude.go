//go:build linux

package keeper

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/layout"
	"sandline/platform/internal/realfile"
)

// excludeView is info/exclude with a line added for each mask. Programs add lines of their own to
// that file, so the view is writable if the file is, and their changes are passed on.
type excludeView struct {
	name     string
	writable bool
	added    []string
	stale    bool // added has changed

	real    fs.FileInfo
	file    *os.File
	mounted fs.FileInfo
	written string // what was last put in file
}

const excludeHeading = "# Hidden by sandline. The lines of this section exist only inside the sandbox.\n"

func (k *Keeper) updateExcludes(now *layout.Layout, ignored map[string][]string) {
	for name := range ignored {
		if k.git.excludes[name] == nil && !now.Hides(name) {
			k.git.excludes[name] = &excludeView{name: name}
		}
	}
	for name, view := range k.git.excludes {
		status, _ := now.Verdict(name)
		if view.writable = status == layout.Open; view.writable && len(ignored[name]) > 0 {
			createExclude(name)
		}
		added := []string{excludeHeading}
		for _, hidden := range ignored[name] {
			added = append(added, ignorePattern(hidden))
		}
		view.stale, view.added = view.stale || !slices.Equal(added, view.added), added
		k.watcher.watchGit(name)
	}
}

// createExclude makes the empty file that `git init` makes from its usual template, since a mount needs one.
func createExclude(name string) {
	if _, err := os.Lstat(name); err == nil {
		return
	}
	_ = realfile.Mkdir(path.Dir(name)) // it may exist
	if file, err := realfile.Open(name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL, 0o666); err == nil {
		file.Close()
	}
}

// ignorePattern matches one path from the top of a checkout. No pattern can spell a line break.
func ignorePattern(name string) string {
	return "/" + strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?", "\r", "?").Replace(name) + "\n"
}

func (v *excludeView) sync() error {
	if err := v.store(); err != nil {
		return err
	}
	var real snapshot
	shown, current := isShown(v.name, v.mounted), false
	err := realfile.Outside(func() (err error) {
		if current = shown && !v.stale && isCurrent(v.name, v.real); !current {
			real, err = readSnapshot(v.name)
		}
		return err
	})
	if err != nil || current || real.info == nil {
		return err
	}
	// Ours come last, since the last line that matches decides.
	v.real, v.stale, v.written = real.info, false, strings.Join(append(linesOf(string(real.data)), v.added...), "")
	if shown {
		_, err = fill(v.file, []byte(v.written), time.Time{})
		return err
	}
	v.file.Close()
	v.file, v.mounted, err = showView(v.name, []byte(v.written), time.Time{}, v.writable)
	return err
}

// store passes on to the real file the lines that the command has added to the view, or removed.
func (v *excludeView) store() error {
	if v.file == nil || !v.writable {
		return nil
	}
	view, err := snapshotOf(v.file)
	if err != nil || string(view.data) == v.written {
		return err
	}
	before, after := linesOf(v.written), linesOf(string(view.data))
	v.written = string(view.data)
	return realfile.Outside(func() error {
		file, err := realfile.Open(v.name, unix.O_RDWR, 0)
		if err != nil {
			return err
		}
		defer file.Close()
		real, err := snapshotOf(file)
		if err != nil {
			return err
		}
		lines := slices.DeleteFunc(linesOf(string(real.data)), func(line string) bool {
			return slices.Contains(before, line) && !slices.Contains(after, line)
		})
		for _, line := range after {
			if !slices.Contains(before, line) {
				lines = append(lines, line)
			}
		}
		_, err = fill(file, []byte(strings.Join(lines, "")), time.Time{})
		return err
	})
}

// linesOf ends each line, even the last, with a line break.
func linesOf(text string) (lines []string) {
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSuffix(line, "\n")+"\n")
	}
	return lines
}
