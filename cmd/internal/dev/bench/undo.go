package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	osexec "os/exec"
	"path/filepath"
	"strings"
	"time"

	"sandline/cmd/internal/dev/claudebox"
	"sandline/exec"
	"sandline/exec/checkpoint"
	"sandline/platform"
	"sandline/policy/boundary"
)

func (b bench) undo() error {
	return errors.Join(b.undoEachCommand(5000), b.undoEachCommand(50000), b.undoFirstPrompt(), b.undoStoreSize())
}

// sourceTree has 20 files of about 2 kB in each folder.
func sourceTree(files int) map[string]string {
	tree := map[string]string{}
	for i := range files {
		tree[fmt.Sprintf("package%d/folder%d/file%d.js", i/1000, i/20, i%20)] = strings.Repeat(fmt.Sprintf("export const value = %d\n", i), 80)
	}
	return tree
}

// undoEachCommand times both scans round a command that edits one file, as a session makes them.
func (b bench) undoEachCommand(files int) (err error) {
	dir := fmt.Sprint("undo", files)
	for name, text := range sourceTree(files) {
		err = errors.Join(err, b.Write(dir+"/"+name, text))
	}
	if err = errors.Join(err, b.Command(dir, "sh", "-ec", "git init -q; git add -A; git -c user.name=a -c user.email=a@example.com -c gc.autoDetach=false commit -qm first; git gc -q").Run()); err != nil {
		return err
	}
	store, err := exec.Checkpoints(boundary.Input{Dir: b.Path(dir), Home: b.Path("home"), ManagedDir: b.Path("managed"), OS: "linux", Disk: platform.Disk()})
	if err != nil {
		return err
	}
	began := time.Now()
	if err := store.Prepare(context.Background(), nil, func([]checkpoint.Omission) {}); err != nil {
		return err
	}
	first, edit := time.Since(began).Seconds(), "echo edit >>package0/folder0/file0.js"
	command := func() (float64, error) {
		began := time.Now()
		running, err := store.Begin(context.Background(), checkpoint.Checkpoint{Command: edit})
		if err != nil {
			return 0, err
		}
		err = b.Write(dir+"/package0/folder0/file1.js", began.String())
		outcome, endErr := running.End()
		if err = errors.Join(err, endErr); err == nil && outcome.Checkpoint == nil {
			err = errors.New("the edit was not seen")
		}
		return time.Since(began).Seconds(), err
	}
	took, err := medians(21, command, b.timed(dir, 0, "git", "status", "--short"),
		b.timed(dir, 0, b.sandline, "run", "-c", edit))
	if err != nil {
		return err
	}
	// Apart, since a scan by another process makes the session read its tree again.
	alone, err := medians(21, b.timed(dir, 0, b.sandline, "run", "--undo", "-c", edit))
	if err != nil {
		return err
	}
	row(fmt.Sprintf("Checkpoint of one command, %d files", files), ms(took[0]), "`git status`, "+ms(took[1]), fmt.Sprintf("%.1fx its time", took[0]/took[1]))
	row("The same by `run --undo`", ms(alone[0]), "`run`, "+ms(took[2]), fmt.Sprintf("%+.0f ms", (alone[0]-took[2])*1000))
	row("Its first checkpoint", ms(first), "", "")
	return nil
}

// undoFirstPrompt starts Claude Code with no store, so that all of the project is still to be copied.
func (b bench) undoFirstPrompt() error {
	var trials []trial
	for _, files := range []int{50000, 1} {
		m, err := claudebox.New(b.sandline)
		if err != nil {
			return err
		}
		defer m.Remove()
		if err := m.Write(sourceTree(files)); err != nil {
			return err
		}
		trials = append(trials, func() (float64, error) {
			if err := os.RemoveAll(m.Path("~/.local/state/sandline/checkpoints")); err != nil {
				return 0, err
			}
			times, err := timeCalls(m, []string{"sandline", "claude", "--"}, 1)
			if err != nil {
				return 0, err
			}
			return times[0], nil
		})
	}
	took, err := medians(3, trials...)
	if err == nil {
		row("`claude`, to its first request, during a first checkpoint of 50,000 files", ms(took[0]), "of one file, "+ms(took[1]), fmt.Sprintf("%+.0f ms", (took[0]-took[1])*1000))
	}
	return err
}

// undoStoreSize replays this repository's last 100 commits, each as one command that edits and one that commits.
func (b bench) undoStoreSize() error {
	if output, err := osexec.Command("git", "clone", "-q", "--no-local", ".", b.Path("replay")).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	commits, err := b.Command("replay", "sh", "-ec", "git rev-list --first-parent --reverse -100 HEAD; git checkout -q -b replay HEAD~100").Output()
	if err != nil {
		return fmt.Errorf("this checkout needs more than 100 commits: %w", err)
	}
	project := sizeOnDisk(b.Path("replay"))
	for commit := range strings.FieldsSeq(string(commits)) {
		for _, command := range []string{"git read-tree -u --reset " + commit, "git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -C " + commit} {
			if output, err := b.Command("replay", "env", "XDG_STATE_HOME="+b.Path("replay-state"), b.sandline, "run", "--undo", "-c", command).CombinedOutput(); err != nil {
				return fmt.Errorf("%s: %w: %s", command, err, output)
			}
		}
	}
	store := sizeOnDisk(b.Path("replay-state"))
	row("The store after 200 commands", fmt.Sprintf("%.0f MB", store/1e6), fmt.Sprintf("the project with its `.git`, %.0f MB", project/1e6), fmt.Sprintf("%.1fx its size", store/project))
	return nil
}

// sizeOnDisk counts whole blocks.
func sizeOnDisk(dir string) (size float64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			size += float64((info.Size() + 4095) &^ 4095)
		}
		return err
	})
	return size
}
