package exec

import (
	"bytes"
	"crypto/rand"
	_ "embed"
	"os"
	"path"
	"slices"

	"sandline/exec/event"
	"sandline/exec/internal/environ"
	"sandline/exec/internal/remote"
	"sandline/platform"
	"sandline/policy/boundary"
	"sandline/policy/gitindex"
	"sandline/policy/message"
)

// Without the guard nothing can review git's changes, so git meets protected files as read-only.

//go:embed git_first.sh
var gitFirst string

// keepGitWhole keeps git from stopping half way: where `git checkout BRANCH` would save the upstream,
// or at a protected file.
func (l *launch) keepGitWhole(env *environ.List) {
	if l.box.Mode() == platform.ModeGuard || l.boundary.Plan().NoFileLimits {
		return
	}
	remote.Configure(env, "branch.autoSetupMerge", "false")
	// The folder outlasts the launch, since Claude Code saves one command's PATH for the later ones.
	dir := path.Join(l.options.Settings.Home, ".cache/sandline/bin")
	if root, _ := l.boundary.Settings().Checkout(); root != "" && env.Get("PATH") != "" && !l.boundary.CanChange(dir) && installScript(dir+"/git", gitFirst) == nil {
		env.Set("PATH", dir+":"+env.Get("PATH"))
		env.Set("SANDLINE_GIT_STOPPED", l.line(message.New("git.stopped")))
	}
}

func installScript(name, text string) error {
	if old, _ := os.ReadFile(name); string(old) == text {
		return nil
	}
	draft := name + "." + rand.Text()
	defer os.Remove(draft)
	if err := os.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(draft, []byte(text), 0o700); err != nil {
		return err
	}
	return os.Rename(draft, name)
}

// watchIndex returns a function that names the protected files which a checkout has left behind. The
// next `git commit -a` would take them for edits, and so undo the change.
func (l *launch) watchIndex() (finish func()) {
	root, gitDir := l.boundary.Settings().Checkout()
	if l.box.Mode() == platform.ModeGuard || root == "" {
		return func() {}
	}
	read := func(name string) ([]byte, error) { return l.boundary.Settings().ReadGitFile(path.Join(gitDir, name)) }
	objects := func(data []byte) map[string]gitindex.Entry {
		entries := map[string]gitindex.Entry{}
		if index, err := gitindex.Parse(data, read); err == nil {
			for _, e := range index.Entries {
				entries[e.Name] = e
			}
		}
		return entries
	}
	first, _ := read("index") // without one there is nothing to compare
	return func() {
		last, _ := read("index")
		if len(first) == 0 || len(last) == 0 || bytes.Equal(first, last) {
			return
		}
		var behind []string
		for _, name := range changedEntries(objects(first), objects(last), root) {
			if l.boundary.Write(path.Join(root, name)).Decision != boundary.Allow {
				behind = append(behind, name)
			}
		}
		if slices.Sort(behind); len(behind) > 0 {
			l.emit(event.Event{Kind: event.Note, ForUser: true, Text: message.New("git.left-behind", message.ShortList("files", message.Each(behind, message.Verbatim)))})
		}
	}
}

// changedEntries lists the entries that have changed without their files.
func changedEntries(before, after map[string]gitindex.Entry, root string) (names []string) {
	for name, e := range after {
		if old, known := before[name]; !e.FromFile() && (!known || !bytes.Equal(old.Object(), e.Object())) {
			names = append(names, name)
		}
	}
	for name := range before {
		if _, kept := after[name]; !kept {
			if _, err := os.Lstat(path.Join(root, name)); err == nil {
				names = append(names, name)
			}
		}
	}
	return names
}
