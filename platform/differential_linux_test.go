package platform_test

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"sandline/platform"
)

// The guard makes calls in the command's place, so any difference from the
// kernel's own results is a bug. SANDLINE_SEEDS runs more seeds.
func TestSandboxGuardMatchesKernel(t *testing.T) {
	w := worldIn(t, platform.ModeGuard)
	seeds, err := strconv.Atoi(os.Getenv("SANDLINE_SEEDS"))
	if err != nil {
		seeds = 12
	}
	s := w.shell()
	for seed := range seeds {
		script := fmt.Sprintf("(mkdir %d && cd %[1]d && helper operations %[1]d)", seed)
		outside := strings.Split(w.host("cd ..; "+script), "\n")
		inside := strings.Split(s.do(script), "\n")
		if len(outside) < operationsPerSeed {
			t.Fatalf("too few operations ran: %q", outside)
		}
		for line := range outside {
			if inside[line] != outside[line] {
				t.Errorf("seed %d, after\n%s\nthe kernel gives: %s\nthe guard gives:  %s",
					seed, strings.Join(outside[max(line-8, 0):line], "\n"), outside[line], inside[line])
				break
			}
		}
	}
	w.host("chmod -R u+rwx ..")
}

const operationsPerSeed = 600

// player makes random calls below its working folder. It cannot stray above:
// ".." only ever follows a name, and a symlink always ends in one.
type player struct {
	*rand.Rand
	base string
	dir  int // an open folder
	file int // the latest file opened
}

func printRandomOperations(seedText string) {
	seed, err := strconv.ParseUint(seedText, 10, 64)
	must(err)
	runtime.LockOSThread()
	var none [2]unix.CapUserData // so that root meets permissions as the command does
	must(unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]))
	unix.Umask(0o22)
	p := &player{Rand: rand.New(rand.NewPCG(seed, 0)), dir: 100, file: 101}
	p.base, err = os.Getwd()
	must(errors.Join(err, os.Mkdir("d", 0o755)))
	p.keep(p.dir)(unix.Open("d", unix.O_RDONLY, 0))
	p.keep(p.file)(unix.Open("a", unix.O_CREAT, 0o644))
	for range operationsPerSeed {
		p.dropHalfDeleted()
		call, err := p.play()
		errno, _ := errors.AsType[unix.Errno](err)
		fmt.Println(strings.ReplaceAll(call, p.base, "BASE"), unix.ErrnoName(errno))
	}
	_ = filepath.WalkDir(".", func(name string, _ fs.DirEntry, _ error) error { // unreadable folders show as such
		var stat unix.Stat_t
		err := unix.Lstat(name, &stat)
		target, _ := os.Readlink(name)
		if stat.Mode&unix.S_IFMT != unix.S_IFREG {
			stat.Size = 0
		}
		fmt.Printf("%s %o %d %d %s %v\n", name, stat.Mode, stat.Nlink, stat.Size, strings.TrimPrefix(target, p.base), err)
		return nil
	})
}

// keep moves a new descriptor to a fixed number.
func (p *player) keep(number int) func(int, error) {
	return func(fd int, err error) {
		must(err)
		must(errors.Join(unix.Dup3(fd, number, 0), unix.Close(fd)))
	}
}

// dropHalfDeleted steers round the one known difference. The guard cannot judge
// an open file that lost the name it was opened by but has another.
func (p *player) dropHalfDeleted() {
	var stat unix.Stat_t
	name, err := os.Readlink(fmt.Sprint("/proc/self/fd/", p.file))
	must(errors.Join(err, unix.Fstat(p.file, &stat)))
	if strings.HasSuffix(name, " (deleted)") && stat.Nlink > 0 {
		p.keep(p.file)(unix.Open(".", unix.O_TMPFILE|unix.O_RDWR, 0o644))
	}
}

func pick[T any](p *player, choices ...T) T { return choices[p.IntN(len(choices))] }

func (p *player) some(flags ...int) (chosen int) {
	for _, flag := range flags {
		if p.IntN(5) == 0 {
			chosen |= flag
		}
	}
	return chosen
}

func (p *player) names() string {
	name := func() string { return pick(p, "a", "b", "c", "d", "é f") }
	return pick(p, name(), name(), name(), "d/"+name(), name()+"/"+name(), name()+"/../"+name(), "./"+name()+"//"+name())
}

func (p *player) path() string {
	switch p.IntN(40) {
	case 0:
		return pick(p, "", ".", strings.Repeat("n", 256), strings.Repeat("./", 200)+"a")
	case 1:
		return fmt.Sprint(pick(p, "/proc/self/fd/", "/dev/fd/"), p.file)
	case 2, 3, 4:
		return p.names() + pick(p, "/", "//", "/.")
	case 5, 6, 7, 8, 9:
		return pick(p, p.base+"/", "/proc/self/cwd/", "/proc/self/root"+p.base+"/", "/proc/thread-self/./cwd/", fmt.Sprintf("/proc/self/fd/%d/", p.dir)) + p.names()
	}
	return p.names()
}

func (p *player) at() int {
	if p.IntN(40) == 0 {
		return pick(p, p.file, 999)
	}
	return pick(p, unix.AT_FDCWD, unix.AT_FDCWD, unix.AT_FDCWD, p.dir)
}

func (p *player) play() (string, error) {
	at, path, toAt, to := p.at(), p.path(), p.at(), p.path()
	mode := pick[uint32](p, 0o777, 0o777, 0o777, 0o755, 0o700, 0o500, 0o1777, 0o2775)
	describe := func(name string, more ...any) string {
		return fmt.Sprintf("%s %d %.40q %v", name, at, strings.ReplaceAll(path, p.base, "BASE"), more)
	}
	switch p.IntN(16) {
	case 0, 1, 2, 3:
		call, err := p.open(at, path, mode)
		return describe("open", call), err
	case 4, 5:
		return describe("mkdir", mode), unix.Mkdirat(at, path, mode)
	case 6:
		mode |= pick[uint32](p, unix.S_IFIFO, unix.S_IFREG, unix.S_IFSOCK, unix.S_IFDIR)
		return describe("mknod", mode), unix.Mknodat(at, path, mode, 0)
	case 7:
		target := pick(p, "", p.base+"/") + p.names()
		return describe("symlink", target), unix.Symlinkat(target, at, path)
	case 8:
		flags := p.some(unix.AT_SYMLINK_FOLLOW)
		if p.IntN(3) == 0 {
			path, flags = fmt.Sprint("/proc/self/fd/", p.file), unix.AT_SYMLINK_FOLLOW
		}
		return describe("link", toAt, to, flags), unix.Linkat(at, path, toAt, to, flags)
	case 9, 10:
		flags := p.some(unix.RENAME_NOREPLACE, unix.RENAME_EXCHANGE)
		return describe("rename", toAt, to, flags), unix.Renameat2(at, path, toAt, to, uint(flags))
	case 11:
		length := pick[int64](p, 0, 5, 100, -1)
		return describe("truncate", length), unix.Truncate(path, length)
	case 12:
		mask := pick(p, 0, 0o22, 0o77, 0o27)
		return describe("umask", mask, unix.Umask(mask)), nil
	case 13:
		call, err := legacyCall(p.IntN(9), path, to, p.names(), mode)
		return describe(call, to, mode), err
	}
	flags := p.some(unix.AT_REMOVEDIR, unix.AT_REMOVEDIR)
	return describe("unlink", flags), unix.Unlinkat(at, path, flags)
}

func (p *player) open(at int, path string, mode uint32) (string, error) {
	flags := pick(p, unix.O_WRONLY, unix.O_RDWR, unix.O_RDONLY) | pick(p, unix.O_CREAT, unix.O_CREAT, unix.O_CREAT, 0, 0, unix.O_TMPFILE) |
		p.some(unix.O_EXCL, unix.O_TRUNC, unix.O_APPEND, unix.O_NOFOLLOW, unix.O_CLOEXEC, unix.O_NONBLOCK)
	if stat := (unix.Stat_t{}); unix.Fstatat(at, path, &stat, 0) == nil && stat.Mode&unix.S_IFMT == unix.S_IFIFO {
		flags |= unix.O_NONBLOCK
	}
	var fd, resolve int
	var err error
	if p.IntN(4) > 0 {
		fd, err = unix.Openat(at, path, flags, mode)
	} else {
		resolve = p.some(unix.RESOLVE_BENEATH, unix.RESOLVE_NO_SYMLINKS, unix.RESOLVE_IN_ROOT)
		fd, err = openat2Patiently(at, path, unix.OpenHow{Flags: uint64(flags), Mode: uint64(pick(p, mode, mode, 0)), Resolve: uint64(resolve)})
	}
	call := fmt.Sprintf("%#o %o resolve=%#x", flags, mode, resolve)
	if err != nil {
		return call, err
	}
	status, _ := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0)
	closing, _ := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
	_, writeErr := unix.Pwrite(fd, []byte("text"), 0)
	var stat unix.Stat_t
	must(unix.Fstat(fd, &stat))
	if stat.Mode&unix.S_IFMT == unix.S_IFREG {
		p.keep(p.file)(fd, nil)
	} else {
		unix.Close(fd)
	}
	return fmt.Sprintf("%s = %#o %d %o %v", call, status, closing, stat.Mode, writeErr), nil
}

// legacyCall makes one of the calls that only amd64 has.
func legacyCall(which int, path, to, target string, mode uint32) (string, error) {
	if runtime.GOARCH != "amd64" {
		return "nothing", nil
	}
	const creat = unix.O_CREAT | unix.O_WRONLY | unix.O_NONBLOCK
	calls := []struct {
		name         string
		number       uintptr
		text, other  string
		second, last uintptr
	}{
		{"old open", 2, path, "", creat, uintptr(mode)},
		{"old creat", 85, path + ".new", "", uintptr(mode), 0},
		{"old mkdir", 83, path, "", uintptr(mode), 0},
		{"old mknod", 133, path, "", uintptr(mode), 0},
		{"old rmdir", 84, path, "", 0, 0},
		{"old unlink", 87, path, "", 0, 0},
		{"old rename", 82, path, to + "\x00", 0, 0},
		{"old link", 86, path, to + "\x00", 0, 0},
		{"old symlink", 88, target, to + "\x00", 0, 0},
	}
	call := calls[which]
	text := unsafe.Pointer(unsafe.StringData(call.text + "\x00"))
	if call.other != "" {
		_, _, errno := unix.Syscall(call.number, uintptr(text), uintptr(unsafe.Pointer(unsafe.StringData(call.other))), 0)
		return call.name, errno
	}
	fd, _, errno := unix.Syscall(call.number, uintptr(text), call.second, call.last)
	if errno == 0 && fd > 0 {
		unix.Close(int(fd))
	}
	return call.name, errno
}
