//go:build linux

package pidone

import (
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// namespace is a descriptor of the command's mount namespace, or
// inheritedMounts if that is the one bubblewrap made.
type namespace int

const inheritedMounts namespace = -1

// ownMounts moves the calling thread to a copy of the mounts that it may add
// to; bubblewrap's own belong to an outer user namespace. Only the threads that
// need the copy join it, which spares executing the binary again.
func ownMounts() (namespace, error) {
	if unix.Unshare(unix.CLONE_NEWNS) != nil {
		return inheritedMounts, nil // AppArmor may withhold the right; the keeper stops the run if it needs it
	}
	fd, err := unix.Open("/proc/thread-self/ns/mnt", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	return namespace(fd), os.NewSyscallError("opening the mount namespace", err)
}

// enter gives the calling goroutine a thread of its own, which ends with it. The
// thread sees the command's mounts, and has only the capabilities in keep.
func (n namespace) enter(keep uint32) error {
	runtime.LockOSThread()
	if err := unix.Unshare(unix.CLONE_FS); err != nil {
		return os.NewSyscallError("unshare", err)
	}
	if n != inheritedMounts {
		if err := unix.Setns(int(n), unix.CLONE_NEWNS); err != nil {
			return os.NewSyscallError("setns", err)
		}
	}
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var held [2]unix.CapUserData
	if err := unix.Capget(&header, &held[0]); err != nil {
		return os.NewSyscallError("capget", err)
	}
	for capability := range uintptr(32) {
		if held[0].Permitted&(1<<capability) != 0 {
			// For tidiness only: with no_new_privs nothing dropped can be regained.
			_ = unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0)
		}
	}
	keep &= held[0].Permitted
	kept := [2]unix.CapUserData{{Effective: keep, Permitted: keep}}
	return os.NewSyscallError("capset", unix.Capset(&header, &kept[0]))
}
