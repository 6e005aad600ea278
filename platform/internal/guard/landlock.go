//go:build linux

package guard

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/seccomp"
)

// The Landlock versions that brought what the guard uses.
const (
	referVersion    = 2 // Linux 5.19
	truncateVersion = 3
	socketsVersion  = 9
)

// The reasons why a kernel cannot run the guard.
var (
	ErrNoLandlock    = errors.New("the kernel has Landlock turned off")
	ErrOldKernel     = errors.New("the kernel is older than Linux 5.19")
	ErrListenerTaken = errors.New("another program already supervises this one's system calls")
)

// Available returns nil if this process's children can be guarded.
func Available() error {
	switch version := landlockVersion(); {
	case version == 0:
		return ErrNoLandlock
	case version < referVersion || !seccomp.CanTrap(): // RHEL 9 has the one and not the other
		return ErrOldKernel
	}
	if mode, err := unix.PrctlRetInt(unix.PR_GET_SECCOMP, 0, 0, 0, 0); err == nil && mode == 0 {
		return nil
	}
	// Only trying tells whether an inherited filter has the one listener.
	tried := make(chan error)
	go func() {
		runtime.LockOSThread() // never unlocked, so the filtered thread is not used again
		listener, err := seccomp.Install(seccomp.Options{Traps: []seccomp.Trap{{Number: unix.SYS_MKNODAT}}})
		if err == nil {
			err = unix.Close(listener)
		}
		tried <- err
	}()
	err := <-tried
	if errors.Is(err, unix.EBUSY) {
		return ErrListenerTaken
	}
	return err
}

// newestLandlock lets a build for tests, by the linker's -X, stand in for an older kernel.
var newestLandlock string

func landlockVersion() int {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	if limit, err := strconv.Atoi(newestLandlock); err == nil {
		return min(int(version), limit)
	}
	return int(version)
}

// ConfinesSockets reports whether Restrict can keep the command from the host's
// Unix sockets. Where it cannot, that rests on the guard alone.
func ConfinesSockets() bool { return landlockVersion() >= socketsVersion }

const (
	fileRights = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	allRights  = fileRights | unix.LANDLOCK_ACCESS_FS_REFER |
		unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG |
		unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO |
		unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK | unix.LANDLOCK_ACCESS_FS_MAKE_SYM
)

// Limits are what Landlock leaves the command.
type Limits struct {
	// Writable are the paths that it may change, and Outputs the open files that it may open again.
	Writable []string
	Outputs  []int
	// Readable, unless nil, are the only paths at or below which it may read files.
	Readable   []string
	AllSockets bool
}

// Restrict puts the calling thread, for good, under the limits.
func Restrict(limits Limits) error {
	rights := uint64(allRights)
	if landlockVersion() < truncateVersion {
		rights &^= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	handled := rights
	if !limits.AllSockets && ConfinesSockets() {
		handled |= unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
	}
	if limits.Readable != nil {
		handled |= unix.LANDLOCK_ACCESS_FS_READ_FILE
	}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&handled)), unsafe.Sizeof(handled), 0)
	if errno != 0 {
		return os.NewSyscallError("landlock_create_ruleset", errno)
	}
	defer unix.Close(int(ruleset))
	for _, path := range limits.Readable {
		_ = grantPath(ruleset, path, unix.LANDLOCK_ACCESS_FS_READ_FILE) // it may have just gone
	}
	for _, path := range limits.Writable {
		if err := grantPath(ruleset, path, rights); err != nil {
			return fmt.Errorf("granting %s: %w", path, err)
		}
	}
	for _, fd := range limits.Outputs {
		// For /dev/stdout. Pipes and sockets need no rule, and take none.
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0); err == nil && flags&unix.O_ACCMODE != unix.O_RDONLY {
			_ = grant(ruleset, fd, rights)
		}
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return os.NewSyscallError("prctl", err)
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return os.NewSyscallError("landlock_restrict_self", errno)
	}
	return nil
}

func grantPath(ruleset uintptr, path string, rights uint64) error {
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	return grant(ruleset, fd, rights)
}

func grant(ruleset uintptr, fd int, rights uint64) error {
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return err
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		rights &= fileRights | unix.LANDLOCK_ACCESS_FS_READ_FILE
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: rights, Parent_fd: int32(fd)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	if errno != 0 {
		return errno
	}
	return nil
}
