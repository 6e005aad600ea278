package platform_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"runtime"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"sandline/platform"
	"sandline/platform/internal/seccomp"
	"sandline/platform/plan"
)

// runHelper does, for a script, what a shell cannot. It fails by panicking.
func runHelper(name string, args []string) {
	switch name {
	case "race":
		raceToCreate(args[0], args[1])
	case "operations":
		printRandomOperations(args[0])
	case "contend":
		printContendedResults(args[0])
	case "churn":
		churn(args[0])
	case "fifo":
		openFIFOUnderSignals(args[0])
	case "undumpable":
		writeUndumpable()
	case "exchange":
		must(unix.Renameat2(unix.AT_FDCWD, args[0], unix.AT_FDCWD, args[1], unix.RENAME_EXCHANGE))
	case "truncate":
		must(unix.Truncate(args[0], 0))
	case "openat2":
		_, err := unix.Openat2(unix.AT_FDCWD, args[0], &unix.OpenHow{Flags: unix.O_CREAT | unix.O_WRONLY, Mode: 0o644})
		must(err)
	case "beneath":
		for range 3000 {
			fd, err := openat2Patiently(unix.AT_FDCWD, args[0], unix.OpenHow{Flags: unix.O_CREAT | unix.O_WRONLY, Mode: 0o644, Resolve: unix.RESOLVE_BENEATH})
			must(errors.Join(err, unix.Close(fd)))
		}
	case "cached":
		const resolveCached = 0x20
		_, err := unix.Openat2(unix.AT_FDCWD, args[0], &unix.OpenHow{Flags: unix.O_CREAT | unix.O_WRONLY, Resolve: resolveCached})
		fmt.Println(err)
	case "tmpfile":
		fd, err := unix.Open(".", unix.O_TMPFILE|unix.O_WRONLY, 0o644)
		must(err)
		must(unix.Linkat(unix.AT_FDCWD, fmt.Sprint("/proc/self/fd/", fd), unix.AT_FDCWD, args[0], unix.AT_SYMLINK_FOLLOW))
	case "loop": // listens on an address, and connects to it
		listener, err := net.Listen(args[0], args[1])
		must(err)
		_, err = net.Dial(args[0], args[1])
		must(errors.Join(err, listener.Close()))
	case "dial":
		conn, err := net.Dial(args[0], args[1])
		must(err)
		_, err = io.Copy(os.Stdout, conn)
		must(err)
	case "serve":
		listener, err := net.Listen(args[0], args[1])
		must(err)
		fmt.Println("listening")
		greet(listener)
	case "sockets":
		printSocketCalls()
	case "swap":
		connectWhileSwapping(args[0], args[1])
	case "without":
		probeWithout(args[0])
	case "calls":
		printFilteredCalls()
	case "host":
		hostSandbox(args[0] == string(platform.ModeMounts), args[1])
	case "probe":
		printProbe()
	case "supervised":
		probeUnderListener()
	default:
		panic("no helper called " + name)
	}
}

// greet answers one connection.
func greet(listener net.Listener) {
	if conn, err := listener.Accept(); err == nil {
		fmt.Fprintln(conn, "hello")
		conn.Close()
	}
}

// raceToCreate creates files while another thread keeps changing the name in
// the call's memory between two of at most seven bytes, and a symlink between
// the two.
func raceToCreate(allowed, denied string) {
	word := func(name string) uint64 {
		return *(*uint64)(unsafe.Pointer(&append([]byte(name), make([]byte, 8)...)[0]))
	}
	var name atomic.Uint64
	go func() {
		for words, turn := []uint64{word(allowed), word(denied), word("/x/none"), word("link")}, 0; ; turn++ {
			name.Store(words[turn%len(words)])
		}
	}()
	go func() {
		for turn := 0; ; turn++ {
			if os.Symlink([]string{allowed, denied}[turn%2], "next") == nil {
				_ = os.Rename("next", "link")
			}
		}
	}()
	cwd := unix.AT_FDCWD
	for range 3000 {
		fd, _, errno := unix.Syscall6(unix.SYS_OPENAT, uintptr(cwd), uintptr(unsafe.Pointer(&name)), unix.O_CREAT|unix.O_WRONLY, 0o644, 0, 0)
		if errno == 0 {
			unix.Close(int(fd))
		}
	}
}

// openat2Patiently retries as openat2(2) asks: a confined lookup of ".." fails
// with EAGAIN if anything on the machine is renamed or mounted meanwhile.
func openat2Patiently(at int, path string, how unix.OpenHow) (int, error) {
	for {
		if fd, err := unix.Openat2(at, path, &how); !errors.Is(err, unix.EAGAIN) {
			return fd, err
		}
	}
}

func writeUndumpable() {
	dir, err := unix.Open(".", unix.O_PATH, 0)
	must(err)
	must(unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0))
	must(os.WriteFile("by-name", nil, 0o644))
	must(unix.Mkdirat(dir, "by-descriptor", 0o755))
}

func printFilteredCalls() {
	show := func(name string, err error) {
		errno, _ := errors.AsType[unix.Errno](err)
		fmt.Println(name, unix.ErrnoName(errno))
	}
	raw := func(number, a, b uintptr) error {
		_, _, errno := unix.Syscall(number, a, b, 0)
		return errno
	}
	_, err := unix.Socket(unix.AF_VSOCK, unix.SOCK_STREAM, 0)
	show("vsock", err)
	_, err = unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	show("socketpair", err)
	show("keyctl", raw(unix.SYS_KEYCTL, unix.KEYCTL_READ, 0))
	show("add_key", raw(unix.SYS_ADD_KEY, 0, 0))
	show("request_key", raw(unix.SYS_REQUEST_KEY, 0, 0))
	show("io_uring", raw(unix.SYS_IO_URING_SETUP, 0, 0))
	show("TIOCSTI", raw(unix.SYS_IOCTL, 0, 1<<32|unix.TIOCSTI))
}

// hostSandbox runs a script in a sandbox of its own, for a test to kill it.
func hostSandbox(noGuard bool, script string) {
	project, err := os.Getwd()
	must(err)
	sandbox, err := platform.Open(context.Background(), plan.Plan{
		Writable:  []string{project},
		DenyWrite: []plan.Path{{Path: project + "/.mcp.json"}, {Path: project + "/.git/commondir", NoPlaceholder: true}},
		Linux:     plan.Linux{NoGuard: noGuard},
	})
	must(err)
	defer sandbox.Close()
	_, err = sandbox.Start(platform.Command{Argv: []string{"bash", "-c", script}, Dir: project, Env: os.Environ(), Stdout: os.Stdout, Stderr: os.Stdout})
	must(err)
	_, err = sandbox.Wait()
	must(err)
}

// probeUnderListener takes the one listener slot, then probes as a child of that would.
func probeUnderListener() {
	if os.Getenv("FILTERED") != "" {
		printProbe()
		return
	}
	runtime.LockOSThread()
	listener, err := seccomp.Install(seccomp.Options{UnixSockets: true, UserNamespaces: true, Traps: []seccomp.Trap{{Number: unix.SYS_ACCT}}})
	must(err)
	_, err = unix.Dup(listener) // a copy that outlives exec
	must(err)
	must(unix.Exec("/proc/self/exe", os.Args, append(os.Environ(), "FILTERED=1")))
}

// probeWithout probes as on a machine that lacks a feature, by failing the call that uses it.
func probeWithout(feature string) {
	refusal := map[string]struct {
		call, argument, value uint32
		errno                 unix.Errno
	}{
		"killable-waits": {unix.SYS_SECCOMP, 1, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, unix.EINVAL},
		"own-mounts":     {unix.SYS_UNSHARE, 0, unix.CLONE_NEWNS, unix.EPERM},
	}[feature]
	const load, unlessEqual = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
	filter := []unix.SockFilter{
		{Code: load}, {Code: unlessEqual, K: refusal.call, Jf: 3},
		{Code: load, K: 16 + 8*refusal.argument}, {Code: unlessEqual, K: refusal.value, Jf: 1},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(refusal.errno)}, {Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	runtime.LockOSThread()
	must(unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program))); errno != 0 {
		panic(errno)
	}
	must(unix.Exec("/proc/self/exe", []string{os.Args[0], "helper", "probe"}, os.Environ()))
}

func printProbe() {
	support := platform.Probe(context.Background(), plan.Plan{})
	fmt.Println("mode:", support.Mode)
	for _, problem := range support.Problems {
		fmt.Println(problem.ID, problem.Text())
	}
}
