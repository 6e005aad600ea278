//go:build linux

package linux

import (
	"io"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Ports lists the TCP ports that are listened on in the sandbox's network.
func (s *Sandbox) Ports() []int {
	// An idle shell asks every second, and its only socket is the proxy's.
	if s.Proxy != nil && countSockets(s.tables, "sockstat") == 1 && countSockets(s.tables, "sockstat6") == 0 {
		return []int{s.Proxy.Addr().(*net.TCPAddr).Port}
	}
	return listeningPorts(s.tables)
}

// hostPorts lists those on this machine that a connection to localhost would reach.
func hostPorts() []int {
	tables, err := os.Open("/proc/self/net")
	if err != nil {
		return nil
	}
	defer tables.Close()
	return listeningPorts(tables)
}

// listeningPorts reads a folder such as /proc/self/net.
func listeningPorts(tables *os.File) (ports []int) {
	for _, protocol := range []struct{ counts, sockets string }{{"sockstat", "tcp"}, {"sockstat6", "tcp6"}} {
		if countSockets(tables, protocol.counts) == 0 {
			continue
		}
		// A line begins like "0: 0100007F:0BB8 00000000:0000 0A", where 0A means listening.
		for line := range strings.Lines(readTable(tables, protocol.sockets)) {
			if words := strings.Fields(line); len(words) > 3 && words[3] == "0A" {
				host, digits, _ := strings.Cut(words[1], ":")
				if port, err := strconv.ParseUint(digits, 16, 16); err == nil && isLocalhost(host) {
					ports = append(ports, int(port))
				}
			}
		}
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}

// countSockets gives the number of TCP sockets, or -1. That is quick, while listing them walks a
// table that the whole machine shares.
func countSockets(tables *os.File, name string) int {
	for line := range strings.Lines(readTable(tables, name)) {
		// The line begins like "TCP: inuse 3" or "TCP6: inuse 3".
		if words := strings.Fields(line); len(words) > 2 && strings.HasPrefix(words[0], "TCP") {
			if count, err := strconv.Atoi(words[2]); err == nil {
				return count
			}
		}
	}
	return -1
}

// isLocalhost knows any address, 127.0.0.1 (plain or mapped) and ::1, as a little-endian machine prints them.
func isLocalhost(host string) bool {
	return slices.Contains([]string{"", "100007F", "FFFF00000100007F", "1000000"}, strings.TrimLeft(host, "0"))
}

// readTable gives "" once the sandbox has ended.
func readTable(tables *os.File, name string) (text string) {
	raw, err := tables.SyscallConn()
	if err != nil {
		return ""
	}
	_ = raw.Control(func(dir uintptr) { // fails only after Close
		if fd, err := unix.Openat(int(dir), name, unix.O_RDONLY|unix.O_CLOEXEC, 0); err == nil {
			file := os.NewFile(uintptr(fd), name)
			defer file.Close()
			content, _ := io.ReadAll(file) // what was read is still true
			text = string(content)
		}
	})
	return text
}
