package platform_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"sandline/platform"
	"sandline/platform/plan"
)

func TestSandboxStopsWhenTheHostMovesTheProject(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world) {
		w.host(`cd ..; mkdir outer; mv project outer`)
		w.project = w.base + "/outer/project"
		w.spec.Writable, w.spec.DenyWrite = []string{w.project}, nil
		w.protect(".claude/settings.json")
		for _, moved := range []string{w.project, w.base + "/outer"} {
			s := w.shell()
			must(os.Rename(moved, moved+"-renamed"))
			if _, err := s.Wait(); err == nil || !strings.Contains(err.Error(), w.project+" was moved or replaced") {
				t.Errorf("after moving %s: %v", moved, err)
			}
			s.Close()
			must(os.Rename(moved+"-renamed", moved))
		}
	})
}

func TestSandboxOutlivesAWritableFolderWithNothingToProtect(t *testing.T) {
	inBothModes(t, func(_ *testing.T, w *world) {
		w.hide("marker")
		s := w.shell()
		w.host(`rm -r "$TMPDIR"; echo SECRET >marker`)
		s.await(`no 'cat marker'`)
	})
}

// followFolders has the sandbox protect "config" in each subfolder of "modules".
func (w *world) followFolders() {
	w.spec.Hooks.Follow = func() plan.Followed {
		followed := plan.Followed{Folders: []string{w.path("modules")}}
		folders, _ := filepath.Glob(w.path("modules/*"))
		for _, folder := range folders {
			if _, err := os.Stat(folder + "/config"); err == nil {
				followed.DenyWrite = append(followed.DenyWrite, plan.LateDenial{Path: folder + "/config", Tag: "late", UnlessMade: folder})
			}
			followed.Files = append(followed.Files, folder+"/config")
		}
		return followed
	}
}

func TestSandboxTakesDenialsDuringARun(t *testing.T) {
	inBothModes(t, func(_ *testing.T, w *world) {
		w.followFolders()
		s := w.shell()
		s.check(`ok 'mkdir -p modules/own; echo x >modules/own/config'`)
		w.host(`mkdir modules/lib; echo x >modules/lib/config`)
		s.await(`no ': >>modules/lib/config'`)
		s.await(`no 'mv modules/lib modules/moved && mv modules/moved modules/lib'`)
		s.check(`ok 'touch modules/lib/index'`)
		if w.mode == platform.ModeGuard {
			s.check(`ok 'echo y >modules/own/config && rm -r modules/own'`)
		}
		// Its removal ends nothing, and the host's folder is not the command's for having the same name.
		w.host(`rm -rf modules/lib modules/own; mkdir modules/own; echo x >modules/own/config`)
		s.await(`no ': >>modules/own/config'`)
	})
}

func TestSandboxHidesMatchesPastItsShareOfWatches(t *testing.T) {
	w := worldIn(t, platform.ModeGuard)
	for index := range 8200 {
		must(os.MkdirAll(w.path(fmt.Sprintf("%d/%d", index/100, index)), 0o755))
	}
	w.host(`mkdir -p 1/100/deep`)
	w.hide("**/.env", "marker")
	s := w.shell()
	w.secrets(`marker`)
	s.await(`no 'cat marker'`) // so the first search is over
	w.secrets(`1/100/deep/.env`)
	s.await(`no 'cat 1/100/deep/.env'`)

	text, err := os.ReadFile("/proc/sys/fs/inotify/max_user_watches")
	must(err)
	limit, err := strconv.Atoi(strings.TrimSpace(string(text)))
	must(err)
	const forNames = 10 // the way to a mask is watched even past the share
	if got, share := watchesBelow("self", w.project), min(limit/16, 8192); got < share || got > share+forNames {
		t.Errorf("the sandbox has %d watches, and its share is %d", got, share)
	}
}

// watchesBelow counts the watches of each inotify instance that watches dir, in a process and its descendants.
func watchesBelow(pid, dir string) (count int) {
	var stat unix.Stat_t
	must(unix.Stat(dir, &stat))
	descriptors, _ := filepath.Glob("/proc/" + pid + "/fdinfo/*")
	for _, name := range descriptors {
		if info, _ := os.ReadFile(name); strings.Contains(string(info), fmt.Sprintf(" ino:%x ", stat.Ino)) {
			count += strings.Count(string(info), "inotify wd:")
		}
	}
	threads, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, name := range threads {
		children, _ := os.ReadFile(name)
		for child := range strings.FieldsSeq(string(children)) {
			count += watchesBelow(child, dir)
		}
	}
	return count
}
