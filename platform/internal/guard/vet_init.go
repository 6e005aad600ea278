//go:build linux

package guard

import (
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/layout"
)

// copyTemplate lets `git init` get through its usual template, though the folders that it copies to
// are protected. They are made empty, and the sample hooks, which git never runs, are dropped.
func (c *call) copyTemplate(number int32, a [6]uint64) (int, error) {
	if number != unix.SYS_MKDIRAT && (number != unix.SYS_OPENAT || a[2]&unix.O_EXCL == 0) {
		return 0, errOrdinary
	}
	name, _ := c.text(a[1])
	if !strings.Contains(name, "/.git/") {
		return 0, errOrdinary
	}
	isFolder := number == unix.SYS_MKDIRAT && isTemplateFolder(path.Clean(name))
	isSample := number == unix.SYS_OPENAT && strings.HasSuffix(name, ".sample")
	if !isFolder && !isSample || !c.isGitInit() {
		return 0, errOrdinary
	}
	p, err := c.placeAt(a[0], a[1], false)
	if err != nil || p.status != layout.Denied || c.rules.Hides(p.real) {
		return 0, errOrdinary
	}
	if isSample {
		draft, given, err := c.draft(a[2])
		draft.Close()
		return given, err
	}
	if above, _ := c.rules.Verdict(path.Dir(p.real)); above != layout.Pinned || !isTemplateFolder(p.real) {
		return 0, errOrdinary
	}
	if err := c.adoptUmask(); err != nil {
		return 0, err
	}
	return 0, unix.Mkdirat(p.dir, p.name, uint32(a[2]))
}

func isTemplateFolder(name string) bool {
	return strings.HasSuffix(name, "/.git/hooks") || strings.HasSuffix(name, "/.git/branches")
}

// correctFileMode mends a finding of `git init`. That tries a chmod on the configuration, which is
// protected, and concludes that the disk keeps no modes.
func (c *call) correctFileMode(lock *gitLock, text string) string {
	const without, with = "\n\tfilemode = false\n", "\n\tfilemode = true\n"
	if !lock.keepsModes || !c.isGitInit() {
		return text
	}
	return strings.Replace(text, without, with, 1)
}

func (c *call) isGitInit() bool { return runsGit(int(c.tid), "init") }

// runsGit reports whether a process is git, with a command that starts with these words. It goes by
// what the process says of itself, so nothing that needs trust may rest on it.
func runsGit(pid int, command ...string) bool {
	line, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline")
	words := strings.Split(string(line), "\x00")
	if path.Base(words[0]) != "git" {
		return false
	}
	for words = words[1:]; len(words) > 1 && strings.HasPrefix(words[0], "-"); words = words[1:] {
		if words[0] == "-C" || words[0] == "-c" {
			words = words[1:]
		}
	}
	return slices.Equal(words[:min(len(words), len(command))], command)
}
