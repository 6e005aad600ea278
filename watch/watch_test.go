package watch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fsnotify/fsnotify"
)

// A reader is a typical caller: it reads its file on every hint.
type reader struct {
	*Watcher
	t     *testing.T
	texts chan string
}

const missing = "(missing)"

func watchPath(t *testing.T, events *notifier, path string) *reader {
	r := &reader{t: t, texts: make(chan string, 1000)}
	r.Watcher = start(func() { r.texts <- contents(path) }, events, 10*time.Millisecond)
	t.Cleanup(r.Close)
	r.Set([]string{path})
	return r
}

func contents(path string) string {
	if entries, err := os.ReadDir(path); err == nil {
		var texts []string
		for _, entry := range entries {
			texts = append(texts, contents(filepath.Join(path, entry.Name())))
		}
		return strings.Join(texts, "+")
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return missing
	}
	return string(text)
}

func (r *reader) await(want string) {
	r.t.Helper()
	last, deadline := "(no hint)", time.After(30*time.Second)
	for last != want {
		select {
		case last = <-r.texts:
		case <-deadline:
			r.t.Fatalf("last read %q, want %q", last, want)
		}
	}
}

// change carries out steps such as "write a/b text; mv a c" below root.
func change(t *testing.T, root, steps string) {
	t.Helper()
	for step := range strings.SplitSeq(steps, ";") {
		words := strings.Fields(step)
		path := filepath.Join(root, words[1])
		var err error
		switch words[0] {
		case "write":
			err = errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(words[2]), 0o644))
		case "link":
			err = errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.Symlink(strings.Replace(words[2], "ROOT", root, 1), path))
		case "mv":
			err = os.Rename(path, filepath.Join(root, words[2]))
		case "rm":
			err = os.RemoveAll(path)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestEveryChangeIsSeen(t *testing.T) {
	const settings = "p/.claude/settings.json"
	type step struct{ do, want string }
	scenarios := []struct {
		name, path string
		steps      []step
	}{
		{"saves in place", settings, []step{
			{"write " + settings + " a", "a"},
			{"write " + settings + " bb", "bb"},
			{"rm " + settings, missing},
		}},
		{"atomic saves", settings, []step{
			{"write " + settings + " a", "a"},
			{"write p/.claude/tmp bb; mv p/.claude/tmp " + settings, "bb"},
			{"write elsewhere ccc; mv elsewhere " + settings, "ccc"},
		}},
		{"folder created, deleted and created again", settings, []step{
			{"write other x", missing},
			{"write " + settings + " a", "a"},
			{"rm p/.claude", missing},
			{"write " + settings + " bb", "bb"},
			{"rm p/.claude; write " + settings + " ccc", "ccc"},
			{"write " + settings + " dddd", "dddd"},
		}},
		{"folder and project replaced", settings, []step{
			{"write " + settings + " a", "a"},
			{"write new/settings.json bb; mv p/.claude old; mv new p/.claude", "bb"},
			{"write " + settings + " ccc", "ccc"},
			{"write q/.claude/settings.json dddd; mv p gone; mv q p", "dddd"},
			{"write " + settings + " eeeee", "eeeee"},
		}},
		{"linked file", settings, []step{
			{"link " + settings + " ../../dotfiles/claude.json", missing},
			{"write dotfiles/claude.json a", "a"},
			{"write dotfiles/tmp bb; mv dotfiles/tmp dotfiles/claude.json", "bb"},
			{"write store/v2 ccc; link tmp ROOT/store/v2; mv tmp " + settings, "ccc"},
			{"write store/v2 dddd", "dddd"},
		}},
		{"linked folder", settings, []step{
			{"write v1/settings.json a; link current v1; link p/.claude ../current", "a"},
			{"write v1/settings.json bb", "bb"},
			{"write v2/settings.json ccc; rm current; link current v2", "ccc"},
			{"write v2/settings.json dddd", "dddd"},
		}},
		{"loop of links", settings, []step{
			{"link " + settings + " other; link p/.claude/other settings.json", missing},
			{"rm p/.claude/other; write p/.claude/other a", "a"},
		}},
		{"drop-in folder", "etc/settings.d", []step{
			{"write other x", missing},
			{"write etc/settings.d/10.json a", "a"},
			{"write etc/settings.d/20.json b", "a+b"},
			{"write etc/settings.d/10.json cc", "cc+b"},
			{"rm etc/settings.d/10.json", "b"},
		}},
	}
	for _, source := range []string{"events", "polling", "kqueue"} {
		for _, scenario := range scenarios {
			t.Run(source+"/"+scenario.name, func(t *testing.T) {
				t.Parallel()
				root, events := t.TempDir(), newNotifier()
				events.opensEntries = events.opensEntries || source == "kqueue"
				if source == "polling" {
					events.open = func() (*fsnotify.Watcher, error) { return nil, errors.New("too many open files") }
				}
				change(t, root, scenario.steps[0].do)
				r := watchPath(t, events, filepath.Join(root, scenario.path))
				r.await(scenario.steps[0].want)
				for _, step := range scenario.steps[1:] {
					change(t, root, step.do)
					r.await(step.want)
				}
			})
		}
	}
}

func TestSetCanChangeFromOnChange(t *testing.T) {
	root := t.TempDir()
	pointer := filepath.Join(root, "pointer")
	change(t, root, "write pointer a/file; write a/file first; write b/file second")
	r := &reader{t: t, texts: make(chan string, 1000)}
	r.Watcher = New(func() {
		target := filepath.Join(root, contents(pointer))
		r.texts <- contents(target)
		r.Set([]string{pointer, target})
	})
	defer r.Close()
	r.Set([]string{pointer})
	r.await("first")
	change(t, root, "write pointer b/file")
	r.await("second")
	change(t, root, "write b/file third")
	r.await("third")
}

func TestLastWriteOfAStormIsSeen(t *testing.T) {
	root := t.TempDir()
	r := watchPath(t, newNotifier(), filepath.Join(root, "a/b/file"))
	for i := range 500 {
		change(t, root, fmt.Sprintf("rm a; write a/b/file %d", i))
	}
	r.await("499")
	change(t, root, "write a/b/file calm")
	r.await("calm")
}

func armed(t *testing.T, paths ...string) *notifier {
	n := newNotifier()
	n.opensEntries = false
	t.Cleanup(n.close)
	n.arm(paths)
	if n.system == nil {
		t.Fatal("the system gave no watcher")
	}
	return n
}

func TestOverflowIsAChange(t *testing.T) {
	n := armed(t)
	n.system.Errors <- fsnotify.ErrEventOverflow
	select {
	case <-n.wake:
	case <-time.After(30 * time.Second):
		t.Fatal("an overflow went unreported")
	}
}

func TestOnlyTheWayToAPathIsWatched(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	change(t, root, "write .claude/settings.json a; write .claude/skills/x b; write src/main.go c; write old/x d")
	n := armed(t, filepath.Join(root, "old/x"))
	n.arm([]string{filepath.Join(root, ".claude/settings.json")})

	below := slices.DeleteFunc(n.system.WatchList(), func(folder string) bool { return len(folder) <= len(root) })
	if want := []string{filepath.Join(root, ".claude")}; !slices.Equal(below, want) {
		t.Errorf("watching %q, want %q", below, want)
	}
	if n.interest.Load().covers(filepath.Join(root, "README.md")) {
		t.Error("an unrelated file would cause a reload")
	}
}

func TestOnlyDotFoldersAreWatchedWhereAWatchOpensEveryEntry(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil || strings.Contains(root, "/.") || filepath.Separator != '/' {
		t.Skip("this needs a Unix temporary folder outside any dot folder")
	}
	change(t, root, "write .claude/settings.json a; write .claude.json b; write Desktop/x c")
	n := newNotifier()
	defer n.close()
	n.opensEntries = true
	complete := n.arm([]string{filepath.Join(root, ".claude/settings.json"), filepath.Join(root, ".claude.json")})
	if got := n.system.WatchList(); complete || !slices.Equal(got, []string{filepath.Join(root, ".claude")}) {
		t.Errorf("watching %q; complete is %v", got, complete)
	}
}
