//go:build linux

package seccomp

import (
	"encoding/binary"
	"testing"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// decide runs the filter in an interpreter, whose loads are big-endian.
func decide(t *testing.T, options Options, arch, number uint32, arguments ...uint32) uint32 {
	t.Helper()
	machine, err := bpf.NewVM(options.program(unix.AUDIT_ARCH_X86_64))
	if err != nil {
		t.Fatal(err)
	}
	data := make([]byte, 64)
	binary.BigEndian.PutUint32(data[numberOffset:], number)
	binary.BigEndian.PutUint32(data[archOffset:], arch)
	for index, value := range arguments {
		binary.BigEndian.PutUint32(data[argumentsOffset+8*index:], value)
	}
	action, err := machine.Run(data)
	if err != nil {
		t.Fatal(err)
	}
	return uint32(action)
}

func TestFilter(t *testing.T) {
	const (
		allowed, notified = unix.SECCOMP_RET_ALLOW, unix.SECCOMP_RET_USER_NOTIF
		refused           = unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)
		missing           = unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)
		unsupported       = unix.SECCOMP_RET_ERRNO | uint32(unix.EOPNOTSUPP)
	)
	plain, loose := Options{}, Options{UnixSockets: true, UserNamespaces: true}
	guarded := Options{Traps: []Trap{{Number: unix.SYS_OPENAT, Flags: unix.O_WRONLY, Argument: 2}, {Number: unix.SYS_MKDIRAT}}}
	for name, test := range map[string]struct {
		options Options
		call    []uint32
		want    uint32
	}{
		"read":                {plain, []uint32{unix.SYS_READ}, allowed},
		"x32":                 {loose, []uint32{0x40000000 | unix.SYS_READ}, missing},
		"io_uring":            {loose, []uint32{unix.SYS_IO_URING_ENTER}, missing},
		"IPv6":                {plain, []uint32{unix.SYS_SOCKET, unix.AF_INET6}, allowed},
		"Unix socket":         {plain, []uint32{unix.SYS_SOCKET, unix.AF_UNIX}, refused},
		"allowed Unix socket": {loose, []uint32{unix.SYS_SOCKET, unix.AF_UNIX}, allowed},
		"vsock":               {loose, []uint32{unix.SYS_SOCKET, unix.AF_VSOCK}, refused},
		"stream pair":         {plain, []uint32{unix.SYS_SOCKETPAIR, unix.AF_UNIX, unix.SOCK_STREAM | unix.SOCK_CLOEXEC}, allowed},
		"datagram pair":       {plain, []uint32{unix.SYS_SOCKETPAIR, unix.AF_UNIX, unix.SOCK_DGRAM | unix.SOCK_CLOEXEC}, refused},
		"raw pair":            {plain, []uint32{unix.SYS_SOCKETPAIR, unix.AF_UNIX, unix.SOCK_RAW}, refused},
		"TIOCLINUX":           {loose, []uint32{unix.SYS_IOCTL, 0, unix.TIOCLINUX}, refused},
		"window size":         {guarded, []uint32{unix.SYS_IOCTL, 0, unix.TIOCGWINSZ}, allowed},
		"snapshot":            {guarded, []uint32{unix.SYS_IOCTL, 0, 0x50009417}, refused},
		"reflink":             {guarded, []uint32{unix.SYS_IOCTL, 0, unix.FICLONE}, allowed},
		"thread":              {plain, []uint32{unix.SYS_CLONE, unix.CLONE_VM}, allowed},
		"user namespace":      {plain, []uint32{unix.SYS_CLONE, unix.CLONE_NEWUSER}, refused},
		"clone3":              {plain, []uint32{unix.SYS_CLONE3}, missing},
		"allowed namespace":   {loose, []uint32{unix.SYS_UNSHARE, unix.CLONE_NEWUSER}, allowed},
		"open to read":        {guarded, []uint32{unix.SYS_OPENAT, 0, 0, unix.O_RDONLY}, allowed},
		"open to write":       {guarded, []uint32{unix.SYS_OPENAT, 0, 0, unix.O_WRONLY}, notified},
		"mkdir":               {guarded, []uint32{unix.SYS_MKDIRAT}, notified},
		"own Landlock":        {guarded, []uint32{unix.SYS_LANDLOCK_CREATE_RULESET}, unsupported},
	} {
		if got := decide(t, test.options, unix.AUDIT_ARCH_X86_64, test.call[0], test.call[1:]...); got != test.want {
			t.Errorf("%s: got %#x, want %#x", name, got, test.want)
		}
	}
	if got := decide(t, loose, unix.AUDIT_ARCH_I386, unix.SYS_READ); got != missing {
		t.Errorf("a foreign call gets %#x", got)
	}
}
