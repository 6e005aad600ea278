//go:build linux

package guard

import (
	"cmp"
	"errors"
	"os"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/layout"
	"sandline/platform/internal/nested"
	"sandline/platform/internal/realfile"
	"sandline/platform/plan"
)

// Vet is the part of the guard that knows git and nested settings. Git changes a file by making
// NAME.lock, filling it, and renaming it onto NAME. The guard follows two such locks: config.lock
// (vet_config.go), and index.lock, which git holds while it changes the working tree
// (vet_checkout.go). docs/git.md has the reasoning.
type Vet struct {
	host    VetHost
	indexes Indexes

	mutex     sync.Mutex
	locks     map[string]*gitLock // by real path
	asked     int                 // how many reviews there have been
	nested    nestedNames
	installed []installedFile
	lockless  map[thread]*checkout // see vet_lockless.go
	workers   map[uint32]uint32    // for each thread that was seen during a checkout, the git that it works for, or 0
}

// NewVet makes the Vet of one sandbox.
func NewVet(host VetHost, indexes Indexes, names plan.Nested) *Vet {
	rules := nested.Rules{Nested: names}
	return &Vet{host: host, indexes: indexes, locks: map[string]*gitLock{}, lockless: map[thread]*checkout{}, nested: nestedNames{rules, rules.UnprotectedSet()}}
}

// VetHost tells and asks the host. No method waits for it.
type VetHost interface {
	// Review is answered by [Vet.Reviewed].
	Review(id int, review plan.Review)
	Withdraw(id int)
	HiddenInGit(path string)
	NewSettings(path string)
}

// Indexes are the views of git's index that leave hidden files alone. An error that has a method
// HiddenPath is a refusal.
type Indexes interface {
	MayLockIndex(gitDir string, pid int) error
	CheckIndex(gitDir, from string) error
	InstallIndex(gitDir, from string) (viewed bool, err error)
}

// gitLock is a lock file that the command has made.
type gitLock struct {
	path   string
	holder uint32
	// Just one of these two is set.
	config   *os.File
	checkout *checkout

	keepsModes bool // the disk gave the lock of a configuration the mode that it was made with

	review  int // the one that was sent, if not 0
	outcome outcome
}

type outcome byte

const (
	undecided outcome = iota
	accepted
	refused
)

// errOrdinary means that a call is to be judged like any other.
var errOrdinary = errors.New("nothing to vet")

// vet answers a call, by dispatch if there is nothing special about it.
func (c *call) vet() (int, error) {
	number, a := modernise(c.number, c.args)
	if number == unix.SYS_CONNECT || number == unix.SYS_LISTEN {
		return c.dispatch() // these may wait for the host, and Finish must not wait for them
	}
	c.Vet.mutex.Lock()
	defer c.Vet.mutex.Unlock()
	err := c.changeMode(number, a)
	if !errors.Is(err, errOrdinary) {
		return 0, err
	}
	value, err := c.vetLock(number, a)
	if errors.Is(err, errOrdinary) {
		value, err = c.copyTemplate(number, a)
	}
	if !errors.Is(err, errOrdinary) {
		return value, err
	}
	if lock := c.callersCheckout(); lock != nil {
		return c.duringCheckout(lock.checkout, number, a)
	}
	if co := c.callersLockless(number, a); co != nil {
		return c.duringCheckout(co, number, a)
	}
	if number == unix.SYS_UNLINKAT {
		return 0, c.spareStash(c.unlinkMasked(a))
	}
	if number == unix.SYS_RENAMEAT || number == unix.SYS_RENAMEAT2 {
		c.leaveOutOfStash(a)
	}
	return c.dispatch()
}

// vetLock sees to the calls that take, commit and drop a lock.
func (c *call) vetLock(number int32, a [6]uint64) (int, error) {
	const exclusive = unix.O_CREAT | unix.O_EXCL
	takes := number == unix.SYS_OPENAT && a[2]&exclusive == exclusive
	renames := number == unix.SYS_RENAMEAT || number == unix.SYS_RENAMEAT2 && uint32(a[4]) == 0
	if !takes && (len(c.Vet.locks) == 0 || !renames && number != unix.SYS_UNLINKAT) {
		return 0, errOrdinary
	}
	name, _ := c.text(a[1])
	if base := name[strings.LastIndexByte(name, '/')+1:]; base != "index.lock" && base != "config.lock" {
		if takes && strings.HasSuffix(base, ".lock") {
			return 0, cmp.Or(c.checkWrittenIndex(), errOrdinary)
		}
		return 0, errOrdinary
	}
	p, err := c.locate(lookup{at: int(int32(a[0])), path: name})
	if err != nil || p.granted {
		return 0, errOrdinary
	}
	switch lock := c.Vet.locks[p.real]; {
	case takes:
		return c.takeLock(p, strictHow(a[2], a[3]))
	case lock == nil:
		return 0, errOrdinary
	case !renames:
		return 0, c.dropLock(lock)
	default:
		to, err := c.placeAt(a[2], a[3], false)
		if err != nil || to.real+".lock" != p.real {
			return 0, errOrdinary
		}
		if lock.config != nil {
			return 0, c.commitConfig(lock)
		}
		return 0, c.commitIndex(lock, to)
	}
}

func (c *call) takeLock(p place, how unix.OpenHow) (int, error) {
	if !p.beside("HEAD") && !strings.HasSuffix(p.real, "/.git/config.lock") { // `git init` may write HEAD last
		return 0, errOrdinary
	}
	if old := c.Vet.locks[p.real]; old != nil {
		if p.kind() != 0 && (old.config == nil || unix.Kill(int(old.holder), 0) == nil) {
			return 0, unix.EEXIST
		}
		c.Vet.abandon(old) // the user has removed it, or its holder was killed
	}
	lock := &gitLock{path: p.real, holder: c.tid}
	fd, err := 0, errOrdinary
	if p.name == "index.lock" && p.status == layout.Open {
		fd, err = c.lockIndex(lock, p, how)
	} else if p.name == "config.lock" && p.status == layout.Denied {
		fd, err = c.lockConfig(lock, p, how)
	}
	if err == nil {
		c.Vet.locks[p.real], c.Vet.workers = lock, map[uint32]uint32{}
	}
	return fd, err
}

func (p place) beside(name string) bool { return place{dir: p.dir, name: name}.kind() != 0 }

func (c *call) dropLock(lock *gitLock) error {
	// `git restore` changes files and then drops the lock. Any other drop is that of a git that gives up.
	if lock.checkout != nil && (lock.review == 0 || lock.checkout.dropping) {
		if lock.checkout.dropping = true; errors.Is(c.settleCheckout(lock), errWait) {
			return errWait
		}
	}
	c.Vet.abandon(lock)
	if lock.config != nil {
		return nil
	}
	_, err := c.dispatch()
	return err
}

// await sends a review the first time, and gives errWait until the host has answered.
func (v *Vet) await(lock *gitLock, review func() (plan.Review, error)) error {
	if lock.review == 0 && lock.outcome == undecided {
		if question, err := review(); err != nil {
			lock.outcome = refused
		} else {
			v.asked++
			lock.review = v.asked
			v.host.Review(lock.review, question)
		}
	}
	switch lock.outcome {
	case undecided:
		return errWait
	case refused:
		return unix.EROFS
	}
	return nil
}

// Reviewed takes the host's answer. If that is yes, the host has written the files.
func (v *Vet) Reviewed(id int, installed bool) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	for _, lock := range v.locks {
		if lock.review == id && lock.outcome == undecided {
			if lock.outcome = refused; installed {
				lock.outcome = accepted
			}
		}
	}
}

// abandon forgets a lock, and takes back whatever was done under it that awaits a review.
func (v *Vet) abandon(lock *gitLock) {
	if lock.review != 0 && lock.outcome == undecided {
		v.host.Withdraw(lock.review)
	}
	if lock.config != nil {
		lock.config.Close()
		if info, err := os.Lstat(lock.path); err == nil && info.Size() == 0 && lock.outcome != accepted {
			_ = realfile.Remove(lock.path, 0) // git names the lock to the user if it stays
		}
	} else {
		lock.checkout.end(lock.outcome == accepted)
	}
	delete(v.locks, lock.path)
}

// Finish abandons the locks of a command that has ended.
func (v *Vet) Finish() {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	for _, lock := range v.locks {
		waited := lock.checkout != nil && lock.review != 0 && lock.outcome != accepted
		if v.abandon(lock); waited {
			_ = realfile.Remove(lock.path, 0) // as above
		}
	}
}

// maxReviewed bounds the content of one review.
const maxReviewed = 32 << 20

// draft gives the caller a file in memory, in place of one that it may not write.
func (c *call) draft(flags uint64) (_ *os.File, given int, err error) {
	fd, err := unix.MemfdCreate("draft", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, 0, err
	}
	if given, err = c.handOver(fd, flags); err != nil {
		unix.Close(fd)
		return nil, 0, err
	}
	return os.NewFile(uintptr(fd), "draft"), given, nil
}

// readDraft copies a draft, so that what the command writes to it afterwards counts for nothing.
func readDraft(draft *os.File, limit int) (string, error) {
	info, err := draft.Stat()
	if err != nil || info.Size() > int64(limit) {
		return "", unix.EFBIG
	}
	text := make([]byte, info.Size())
	_, err = draft.ReadAt(text, 0)
	return string(text), err
}
