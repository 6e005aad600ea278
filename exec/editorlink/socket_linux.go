package editorlink

import (
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// withAddress reaches the socket through a descriptor of its folder, since an address holds only 107 bytes.
func withAddress(folder, name string, use func(*net.UnixAddr) error) error {
	dir, err := os.Open(folder)
	if err != nil {
		return err
	}
	defer dir.Close()
	return use(&net.UnixAddr{Net: "unix", Name: fmt.Sprintf("/proc/self/fd/%d/%s", dir.Fd(), name)})
}

// isOutsideSandboxes reports whether the other end shares our namespace of process ids. Every sandbox,
// Claude Code's own included, has one to itself.
func isOutsideSandboxes(conn net.Conn) bool {
	raw, err := conn.(*net.UnixConn).SyscallConn()
	if err != nil {
		return false
	}
	var peer *unix.Ucred
	if raw.Control(func(fd uintptr) { peer, err = unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED) }) != nil || err != nil {
		return false
	}
	depth := namespaceDepth(strconv.Itoa(int(peer.Pid)))
	return depth > 0 && depth == namespaceDepth("self")
}

// namespaceDepth counts the namespaces in which a process has an id. It is 0 for one that we cannot see.
func namespaceDepth(pid string) int {
	status, _ := os.ReadFile("/proc/" + pid + "/status")
	_, rest, _ := strings.Cut(string(status), "\nNSpid:")
	ids, _, _ := strings.Cut(rest, "\n")
	return len(strings.Fields(ids))
}
