//go:build linux

package keeper

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"sandline/platform/filelock"
	"sandline/platform/internal/layout"
	"sandline/platform/internal/realfile"
	"sandline/policy/gitindex"
)

// privateIndex is the view of an index without the guard, where git cannot rename a file onto a
// mount. The mount is a symlink instead, which git follows before it locks and renames. So git works
// on a private index, and each change is copied to the real one moments later.
type privateIndex struct {
	watch  func(name string)
	folder string
	claim  *os.File
	shown  fs.FileInfo // the private index as it was last written or stored
	locked bool        // the real index is locked on git's behalf

	// A git that reads the private index just before the host replaces the real one goes on to write
	// the real one, marks and all.
	usersMarks map[string]bool // the files that had both marks before any git inside could
	leaked     bool            // other files have them in the real index
}

func (p *privateIndex) name() string { return p.folder + "/index" }

// privatePrefix names the folder of a private index. That lies in the git folder, since git renames
// files between the two. It is locked while in use, so that a later sandbox can sweep up after a crash.
const privatePrefix = "sandline-index-"

func (p *privateIndex) create(v *indexView) (err error) {
	entries, _ := os.ReadDir(v.gitDir)
	for _, entry := range entries {
		if folder := v.gitDir + "/" + entry.Name(); strings.HasPrefix(entry.Name(), privatePrefix) {
			if claim, err := claimFolder(folder); err == nil {
				if _, err := os.Lstat(folder + "/link"); err == nil { // or else its owner is about to claim it
					_ = os.RemoveAll(folder) // the next sandbox tries again
				}
				claim.Close()
			}
		}
	}
	folder, err := os.MkdirTemp(v.gitDir, privatePrefix)
	if err != nil {
		return err
	}
	for p.claim, err = claimFolder(folder); errors.Is(err, unix.EWOULDBLOCK); p.claim, err = claimFolder(folder) {
		time.Sleep(time.Millisecond) // another sandbox is looking at it
	}
	if err = cmp.Or(err, os.Symlink(folder+"/index", folder+"/link")); err != nil {
		return err
	}
	p.folder = folder
	for _, name := range []string{p.name(), p.name() + ".lock", v.name() + ".lock"} {
		p.watch(name)
	}
	return nil
}

func claimFolder(name string) (*os.File, error) {
	folder, err := realfile.Open(name, unix.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	if taken, err := filelock.Try(folder); !taken {
		folder.Close()
		return nil, cmp.Or(err, error(unix.EWOULDBLOCK))
	}
	return folder, nil
}

// show replaces the private index under git's own lock, unless git has just changed it or is about to.
func (p *privateIndex) show(v *indexView, marked []byte, modified time.Time) error {
	if p.folder == "" {
		if err := p.create(v); err != nil {
			return err
		}
	}
	lock, err := realfile.Open(p.name()+".lock", unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		v.stale = true
		return p.mount(v, v.name())
	} else if err != nil {
		return err
	}
	defer lock.Close()
	info, err := fill(lock, marked, modified)
	if err != nil || !isCurrent(p.name(), p.shown) {
		v.stale = err == nil
		return cmp.Or(err, os.Remove(lock.Name()), p.mount(v, v.name()))
	}
	p.shown = info
	return cmp.Or(os.Rename(lock.Name(), p.name()), p.mount(v, v.name()))
}

// plantTripwires puts a socket in each hidden folder, under the name of one tracked file. A git that reads
// the real index, just after the host has replaced it, then fails where it would record deletions.
func (p *privateIndex) plantTripwires(v *indexView, index *gitindex.Index) {
	for _, hidden := range v.hidden {
		folder := path.Join(v.root, hidden)
		if entries, err := os.ReadDir(folder); err != nil || len(entries) > 0 || !v.rules.Hides(folder) {
			continue
		}
		// Go reads every file of its own, whatever the type.
		at := slices.IndexFunc(index.Entries, func(e gitindex.Entry) bool {
			return layout.Within(e.Name, hidden) && e.Name != hidden && !strings.HasSuffix(e.Name, ".go")
		})
		if at >= 0 {
			_ = cover(folder, func(target) (int, error) { return emptyFolder(index.Entries[at].Name[len(hidden)+1:]) }) // the mask stays
		}
	}
}

func (p *privateIndex) mount(v *indexView, onto string) error {
	if isShown(onto, v.mounted) {
		return nil
	}
	link, err := realfile.Open(p.folder+"/link", unix.O_PATH|unix.O_NOFOLLOW, 0)
	if err != nil {
		return err
	}
	defer link.Close()
	mounted, err := mountView(onto, link, false)
	if err == nil {
		v.mounted = mounted
	}
	if onto == v.name() {
		v.remounted = time.Now()
	}
	return err
}

// settling is how long after it has read the index a git may still hold its lock, but for hooks and editors.
const settling = time.Second

// store copies a change of the private index to the real one. While git inside holds its lock, the
// real lock is held too. It reports whether the private index must be left alone for now.
func (p *privateIndex) store(v *indexView) (busy bool) {
	if p.shown == nil {
		return false
	}
	_, err := os.Lstat(p.name() + ".lock")
	working, changed := err == nil, !isCurrent(p.name(), p.shown)
	// If git outside holds the lock, the symlink goes along with its rename. Just after a moment with
	// no symlink the holder may be inside, and could not remove a lock that is a mount.
	if !p.locked && isShown(v.name(), v.mounted) && time.Since(v.remounted) > settling {
		_ = p.mount(v, v.name()+".lock")
	}
	if (working || changed) && !p.locked {
		if err := p.lock(v); err != nil {
			return errors.Is(err, fs.ErrExist)
		}
	}
	if changed && p.install(v) != nil {
		v.stale = true // the view goes back to what the real index holds
	}
	if !working {
		p.unlock(v)
	}
	return working
}

func (p *privateIndex) install(v *indexView) error {
	written, err := readSnapshot(p.name())
	if p.shown = written.info; err != nil || written.info == nil {
		return err
	}
	index, err := v.parseIfHolding(written.data)
	if index != nil {
		v.stale = v.stale || slices.ContainsFunc(index.Entries, func(e gitindex.Entry) bool { return e.Marks() == 0 && v.hides(e.Name) })
		err = v.unmark(index)
		written.data = index.Bytes()
	}
	if err = cmp.Or(err, v.unusable); err != nil {
		return err
	}
	return p.replace(v, written)
}

// replace commits the lock of the real index.
func (p *privateIndex) replace(v *indexView, written snapshot) error {
	lock, err := realfile.Open(v.name()+".lock", unix.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer lock.Close()
	info, err := fill(lock, written.data, written.info.ModTime())
	if err != nil {
		return err
	}
	_ = p.mount(v, lock.Name()) // it goes along, as in indexView.install; if not, sync mounts it
	if err := renameOutside(lock.Name(), v.name()); err != nil {
		unmountView(lock.Name(), v.mounted)
		return err
	}
	p.locked, v.real = false, info
	return nil
}

// noteMarks is given each version of the real index.
func (p *privateIndex) noteMarks(v *indexView, real *gitindex.Index) {
	first := p.usersMarks == nil
	if first {
		p.usersMarks = map[string]bool{}
	}
	for _, e := range real.Entries {
		if first && e.Marks() == hiddenMarks {
			p.usersMarks[e.Name] = true
		}
		p.leaked = p.leaked || p.isLeak(e) && v.hides(e.Name)
	}
}

func (p *privateIndex) isLeak(real gitindex.Entry) bool {
	return p != nil && real.Marks() == hiddenMarks && !p.usersMarks[real.Name]
}

// repair takes our marks out of the real index. While that is locked it is left for the next sync.
func (p *privateIndex) repair(v *indexView) {
	if !p.leaked || p.locked || p.lock(v) != nil {
		return
	}
	defer p.unlock(v)
	p.leaked = false
	real, _ := readBeneath(v.name())
	if index, _ := v.parseIfHolding(real.data); index != nil && v.unmark(index) == nil {
		_ = p.replace(v, snapshot{index.Bytes(), real.info}) // the next version shows the leak again
		v.stale = true                                       // the host may have changed it since the view was made
	}
}

func (p *privateIndex) lock(v *indexView) error {
	lock, err := realfile.Open(v.name()+".lock", unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	p.locked = true
	return lock.Close()
}

func (p *privateIndex) unlock(v *indexView) {
	if p.locked {
		_ = realfile.Outside(func() error { return realfile.Remove(v.name()+".lock", 0) }) // the user may have removed it
		p.locked = false
	}
}

// finish waits a little for a git outside that holds the lock.
func (p *privateIndex) finish(v *indexView) {
	if p.folder == "" {
		return
	}
	defer os.RemoveAll(p.folder)
	_ = os.Remove(p.name() + ".lock") // that of a git which was killed
	_ = realfile.Outside(func() error {
		p.leaked = p.leaked || !isCurrent(v.name(), v.real) // nobody has looked at this version
		return nil
	})
	for deadline := time.Now().Add(time.Second); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if !p.store(v) {
			if p.repair(v); !p.leaked {
				return
			}
		}
	}
}
