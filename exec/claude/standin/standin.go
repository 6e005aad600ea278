// Package standin builds the folder that a sandboxed Claude Code takes for its configuration folder.
//
// What people write is linked into it, and so stays read-only. The settings, the state file and the
// sign-in are copied, and what becomes of the copies is sorted into what is kept and what waits for
// the user's consent. Everything else is thrown away with the folder.
package standin

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"
	"sync"

	"sandline/exec/pending"
	"sandline/policy/boundary"
	"sandline/watch"
)

// keptNames last from one session of a project to the next. They are kept apart from the user's own
// folders of those names, which hold every project's.
const keptNames = "file-history plans tasks todos paste-cache"

// Folder is one session's stand-in.
type Folder struct {
	// Config is the configuration folder, and Own holds the files that sandline gives Claude Code.
	Config, Own string
	// Lasting maps folders in Config to those that outlast the session and belong there. The caller
	// must Link or mount them.
	Lasting map[string]string
	// Pending takes the changes that need consent.
	Pending pending.Store

	plan    boundary.ClaudePlan
	dir     string
	lock    *os.File
	watcher *watch.Watcher

	mu                     sync.Mutex
	settings, state, token mirror
	historySize            int
	failure                error
}

// Open claims a stand-in for a session in the project at dir, and fills it.
func Open(plan boundary.ClaudePlan, dir string) (*Folder, error) {
	// Claude Code's own sandbox hides file-history too, so its commands cannot read the copied token.
	parent := path.Join(plan.ConfigDir, "file-history")
	lock, err := claim(parent)
	if err != nil {
		return nil, err
	}
	f := &Folder{
		Config: path.Join(lock.Name(), "config"), Own: path.Join(lock.Name(), "own"), Lasting: map[string]string{},
		Pending: pending.In(plan.PendingDir, dir), plan: plan, dir: dir, lock: lock,
	}
	for name := range strings.FieldsSeq(keptNames) {
		f.Lasting[f.In(name)] = path.Join(parent, "sandline-"+pending.Key(dir), name)
	}
	for _, name := range plan.Transcripts {
		f.Lasting[f.In("projects", name)] = path.Join(plan.ConfigDir, "projects", name)
	}
	if err := f.fill(); err != nil {
		return nil, errors.Join(err, f.remove())
	}
	f.watcher = watch.New(f.sync)
	f.watcher.Set([]string{f.settings.real, f.settings.copy, f.token.real, f.token.copy})
	return f, nil
}

// claim locks the first folder that no session uses. Its name then seldom changes, which matters
// because conversations mention it, and what a crash has left is removed by the next start.
func claim(parent string) (*os.File, error) {
	for number := 1; ; number++ {
		name := path.Join(parent, "sandline-"+strconv.Itoa(number))
		if err := os.MkdirAll(name, 0o700); err != nil {
			return nil, err
		}
		folder, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		locked, err := tryLock(folder)
		if locked {
			return folder, nil
		}
		if folder.Close(); err != nil {
			return nil, err
		}
	}
}

// In gives a path in the configuration folder.
func (f *Folder) In(names ...string) string { return path.Join(f.Config, path.Join(names...)) }

func (f *Folder) fill() error {
	errs := []error{os.RemoveAll(f.Config), os.RemoveAll(f.Own)}
	for _, dir := range []string{f.Own, f.In("projects"), f.In("shell-snapshots"), f.In("rm-guard")} {
		errs = append(errs, os.MkdirAll(dir, 0o700))
	}
	for inside, lasting := range f.Lasting {
		errs = append(errs, os.MkdirAll(inside, 0o700), os.MkdirAll(lasting, 0o700))
	}
	for _, name := range f.plan.Shared {
		if name != "settings.json" {
			errs = append(errs, os.Symlink(path.Join(f.plan.ConfigDir, name), f.In(name)))
		}
	}
	f.settings = mirror{real: path.Join(f.plan.ConfigDir, "settings.json"), copy: f.In("settings.json")}
	f.state = mirror{real: f.plan.StateFile, copy: f.In(".claude.json")}
	f.token = mirror{real: path.Join(f.plan.ConfigDir, ".credentials.json"), copy: f.In(".credentials.json")}
	return errors.Join(append(errs, f.settings.start(), f.state.start(), f.token.start(), f.copyHistory())...)
}

// Link puts the Lasting folders in place as symbolic links, for a system that cannot mount them.
func (f *Folder) Link() error {
	var errs []error
	for inside, lasting := range f.Lasting {
		errs = append(errs, os.Remove(inside), os.Symlink(lasting, inside))
	}
	return errors.Join(errs...)
}

// Close takes back what is to be kept, and removes the rest. Nothing may run in the folder any more.
func (f *Folder) Close() error {
	f.watcher.Close()
	f.sync()
	return errors.Join(f.failure, f.keepState(), f.keepHistory(), f.keepNewTranscripts(), f.remove())
}

func (f *Folder) remove() error {
	defer f.lock.Close()
	return errors.Join(os.RemoveAll(f.Config), os.RemoveAll(f.Own))
}

// keepNewTranscripts moves out the folders whose names could not be known at the start, such as a
// new worktree's.
func (f *Folder) keepNewTranscripts() error {
	entries, err := os.ReadDir(f.In("projects"))
	for _, entry := range entries {
		inside := f.In("projects", entry.Name())
		if entry.IsDir() && f.Lasting[inside] == "" && f.plan.OwnsTranscripts(entry.Name()) {
			err = errors.Join(err, moveInto(inside, path.Join(f.plan.ConfigDir, "projects", entry.Name())))
		}
	}
	return err
}

// moveInto moves the entries of one folder to another, where none replaces what is there.
func moveInto(from, to string) error {
	entries, err := os.ReadDir(from)
	err = errors.Join(err, os.MkdirAll(to, 0o700))
	for _, entry := range entries {
		if _, absent := os.Lstat(path.Join(to, entry.Name())); errors.Is(absent, fs.ErrNotExist) {
			err = errors.Join(err, os.Rename(path.Join(from, entry.Name()), path.Join(to, entry.Name())))
		}
	}
	return err
}
