package platform_test

import (
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"sandline/platform"
	"sandline/policy/message"
)

func TestSandboxUnixSockets(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world) {
		listen(t, "unix", w.tmp+"/s")
		const own = `'helper loop unix own && cd "$TMPDIR" && helper loop unix own && helper loop unix @own'`
		if w.mode == platform.ModeGuard {
			w.run(`no 'helper dial unix ../tmp/s'; ok `+own, "")
		} else {
			w.run(`no 'helper dial unix ../tmp/s'; no `+own, "")
		}
		w.spec.AllUnixSockets = true
		w.run(`helper dial unix ../tmp/s; ok `+own, "hello\n")
	})
}

// inFolder lets a socket be bound where its whole path would be too long.
func inFolder(t *testing.T, dir, name string) string {
	folder, err := os.Open(dir)
	must(err)
	t.Cleanup(func() { folder.Close() })
	return fmt.Sprintf("/proc/self/fd/%d/%s", folder.Fd(), name)
}

func TestSandboxOpensOnlyGrantedSockets(t *testing.T) {
	w := worldIn(t, platform.ModeGuard)
	w.host(`mkdir ../run ../all; ln -s run ../link`)
	var refused []string
	w.spec.Hooks.OnRefusedSocket = func(path string) { refused = append(refused, path) }
	w.spec.UnixSockets = []string{w.base + "/link/db", w.base + "/all", w.path("absent")}
	closed, err := net.ListenUnix("unix", &net.UnixAddr{Name: inFolder(t, w.base, "run/other")})
	must(err)
	defer closed.Close()
	s := w.shell()
	for range 2 { // the service starts after the sandbox, and then again
		server := listen(t, "unix", inFolder(t, w.base, "run/db"))
		s.check(`ok 'helper dial unix ../run/db'`)
		server.Close()
	}
	listen(t, "unix", inFolder(t, w.base, "all/any"))
	s.check(`ok 'helper dial unix ../all/any'; no 'helper dial unix ../run/other'
		ln -s ../run/other absent; no 'helper dial unix absent'; no 'helper dial unix ../run/nothing'`)
	s.finish()
	if other := w.base + "/run/other"; !slices.Equal(refused, []string{other, other}) {
		t.Errorf("reported %q", refused)
	}
	requireNoClient(t, closed)

	// The symlink that the last command planted opens nothing for the next.
	var notes []string
	w.spec.Hooks.OnNote = func(note message.Message) { notes = append(notes, note.String()) }
	w.run(`no 'helper dial unix absent'`, "")
	if len(notes) != 1 || !strings.Contains(notes[0], "absent opens nothing") {
		t.Errorf("noted %q", notes)
	}
}

func TestSandboxSaysThatGrantedSocketsNeedTheGuard(t *testing.T) {
	w := worldIn(t, platform.ModeMounts)
	listen(t, "unix", inFolder(t, w.base, "db"))
	var note string
	w.spec.UnixSockets, w.spec.Hooks.OnNote = []string{w.base + "/db"}, func(m message.Message) { note = m.String() }
	if w.run(`no 'helper dial unix ../db'`, ""); !strings.Contains(note, "stay closed") {
		t.Errorf("noted %q", note)
	}
}

func TestSandboxRelaysAPortOfTheHost(t *testing.T) {
	w := worldIn(t, platform.ModeGuard)
	w.shareLoopback()
	other := w.shell()
	portOf := func(listener net.Listener) int { return listener.Addr().(*net.TCPAddr).Port }
	allowed, closed := portOf(listen(t, "tcp", "127.0.0.1:0")), portOf(listen(t, "tcp", "127.0.0.1:0"))
	heard, relays := map[int]bool{}, make(chan net.Listener, 1)
	w.spec.Hooks.OnHostPort = func(port int) func(net.Listener) {
		if heard[port] = true; port != allowed {
			return nil
		}
		return func(relay net.Listener) {
			relays <- relay
			go func() {
				for conn, err := relay.Accept(); err == nil; conn, err = relay.Accept() {
					fmt.Fprintln(conn, "relayed")
					conn.Close()
				}
			}()
		}
	}
	s := w.shell()
	hosts := []string{"127.0.0.1"}
	if s.do(`cat /proc/net/if_inet6 2>/dev/null`) != "" {
		hosts = append(hosts, "::1")
	}
	for _, host := range hosts { // Go's sockets do not block, and bash's do
		if got := s.do(fmt.Sprintf(`helper dial tcp [%s]:%d; cat </dev/tcp/%[1]s/%[2]d`, host, allowed)); got != "relayed\nrelayed\n" {
			t.Errorf("%s: got %q", host, got)
		}
	}
	s.check(fmt.Sprintf(`no 'helper dial tcp 127.0.0.1:%d'; no 'helper dial tcp 127.0.0.1:1'`, closed))
	other.check(fmt.Sprintf(`no 'helper dial tcp 127.0.0.1:%d'; helper dial tcp %s`, allowed, (<-relays).Addr()))
	s.serve("tcp", fmt.Sprint("127.0.0.1:", allowed))
	if got := s.do(fmt.Sprintf(`no 'helper dial tcp [::1]:%d'; helper dial tcp 127.0.0.1:%[1]d`, allowed)); got != "hello\n" {
		t.Errorf("its own server gave %q", got)
	}
	if s.finish(); len(heard) != 2 || !heard[closed] {
		t.Errorf("heard of %v", heard)
	}
}

func TestSandboxGuardConnectsAsTheKernelDoes(t *testing.T) {
	w := worldIn(t, platform.ModeGuard)
	w.spec.Hooks.OnRefusedSocket = func(path string) { t.Errorf("refused %s", path) }
	outside := w.host(`cd "$TMPDIR"; helper sockets`)
	if !strings.Contains(outside, "room again: \n") {
		t.Fatalf("outside: %s", outside)
	}
	w.run(`helper sockets`, outside)
}

func printSocketCalls() {
	show := func(name string, err error) {
		errno, _ := errors.AsType[unix.Errno](err)
		fmt.Printf("%s: %s\n", name, unix.ErrnoName(errno))
	}
	socket := func(family, kind int) int {
		fd, err := unix.Socket(family, kind, 0)
		must(err)
		return fd
	}
	server := func(family int, address unix.Sockaddr) (int, unix.Sockaddr) {
		fd := socket(family, unix.SOCK_STREAM)
		must(errors.Join(unix.Bind(fd, address), unix.Listen(fd, 0)))
		address, err := unix.Getsockname(fd)
		must(err)
		return fd, address
	}
	path := func(name string) unix.Sockaddr { return &unix.SockaddrUnix{Name: name} }
	stream := func() int { return socket(unix.AF_UNIX, unix.SOCK_STREAM) }

	stale, _ := server(unix.AF_UNIX, path("stale"))
	must(errors.Join(unix.Close(stale), os.WriteFile("file", nil, 0o644), os.Symlink("loop", "loop"), os.Symlink("live", "link")))
	must(unix.Bind(stream(), path("not-yet")))
	for _, name := range []string{"stale", "not-yet", "absent", "absent/below", "file", "file/below", ".", "loop", "stale/"} {
		show(name, unix.Connect(stream(), path(name)))
	}
	live, address := server(unix.AF_UNIX, path("live"))
	show("no descriptor", unix.Connect(999, address))
	file, err := unix.Open("file", unix.O_RDONLY, 0)
	show("no socket", errors.Join(err, unix.Connect(file, address)))
	show("another type", unix.Connect(socket(unix.AF_UNIX, unix.SOCK_SEQPACKET), address))
	client := stream()
	show("through a symlink", unix.Connect(client, path("link")))
	peer, _ := unix.Getpeername(client)
	flags, _ := unix.FcntlInt(uintptr(client), unix.F_GETFL, 0)
	fmt.Println(peer.(*unix.SockaddrUnix).Name, flags)

	show("full", unix.Connect(socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_NONBLOCK), address))
	impatient := stream()
	must(unix.SetsockoptTimeval(impatient, unix.SOL_SOCKET, unix.SO_SNDTIMEO, &unix.Timeval{Usec: 10_000}))
	err = unix.EINTR // as a socket with a timeout may give
	for errors.Is(err, unix.EINTR) {
		err = unix.Connect(impatient, address)
	}
	show("full for too long", err)
	time.AfterFunc(20*time.Millisecond, func() { _, _, _ = unix.Accept(live) })
	show("room again", unix.Connect(stream(), address))

	port, address := server(unix.AF_INET, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}})
	client = socket(unix.AF_INET, unix.SOCK_STREAM)
	show("a port", unix.Connect(client, address))
	show("twice", unix.Connect(client, address))
	show("another family", unix.Connect(socket(unix.AF_INET, unix.SOCK_STREAM), path("a-name-as-long-as-an-address")))
	must(unix.Shutdown(port, unix.SHUT_RD))
	show("a closed port", unix.Connect(socket(unix.AF_INET, unix.SOCK_STREAM), address))
	client = socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_NONBLOCK)
	show("without waiting", unix.Connect(client, address))
	_, _ = unix.Poll([]unix.PollFd{{Fd: int32(client), Events: unix.POLLOUT}}, -1)
	outcome, _ := unix.GetsockoptInt(client, unix.SOL_SOCKET, unix.SO_ERROR)
	show("its outcome", unix.Errno(outcome))
	show("datagrams", unix.Connect(socket(unix.AF_INET, unix.SOCK_DGRAM), address))
}

// What the guard judged must be what is connected, whatever changes meanwhile.
func TestSandboxGuardJudgesTheConnectionItMakes(t *testing.T) {
	w := worldIn(t, platform.ModeGuard)
	closed, err := net.ListenUnix("unix", &net.UnixAddr{Name: inFolder(t, w.project, "host")})
	must(err)
	defer closed.Close()
	w.run(`helper swap own host`, "reached its own\n")
	requireNoClient(t, closed)
}

func requireNoClient(t *testing.T, closed *net.UnixListener) {
	t.Helper()
	must(closed.SetDeadline(time.Now().Add(10 * time.Millisecond)))
	if _, err := closed.Accept(); err == nil {
		t.Error("the host's socket was reached")
	}
}

// connectWhileSwapping connects while other threads change the address, a symlink, and the socket's
// family. Each name has at most five bytes.
func connectWhileSwapping(own, closed string) {
	listener, err := net.Listen("unix", own)
	must(err)
	word := func(family byte, name string) uint64 {
		return *(*uint64)(unsafe.Pointer(&append([]byte{family, 0}, name+"\x00\x00\x00\x00\x00\x00"...)[0]))
	}
	var address [2]atomic.Uint64
	const socket = 100
	go func() {
		words := []uint64{word(unix.AF_UNIX, own), word(unix.AF_UNIX, closed), word(unix.AF_UNIX, "link"), word(unix.AF_UNIX, "\x00a"), word(unix.AF_INET, "")}
		for turn := 0; ; turn++ {
			address[0].Store(words[turn%len(words)])
			if fd, err := unix.Socket([]int{unix.AF_UNIX, unix.AF_INET}[turn%2], unix.SOCK_STREAM|unix.SOCK_NONBLOCK, 0); err == nil {
				must(errors.Join(unix.Dup3(fd, socket, 0), unix.Close(fd)))
			}
		}
	}()
	go func() {
		for turn := 0; ; turn++ {
			if os.Symlink([]string{own, closed}[turn%2], "next") == nil {
				_ = os.Rename("next", "link")
			}
		}
	}()
	var reached atomic.Bool
	go func() {
		_, err := listener.Accept()
		reached.Store(err == nil)
	}()
	enough := time.Now().Add(time.Second) // on a busy machine each try waits for the other threads' turns
	for tries := 0; tries < 3000 && time.Now().Before(enough) || !reached.Load(); tries++ {
		_, _, _ = unix.Syscall(unix.SYS_CONNECT, socket, uintptr(unsafe.Pointer(&address)), unsafe.Sizeof(address))
	}
	fmt.Println("reached its own")
}
