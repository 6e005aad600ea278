package exec

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// listeners finds the TCP ports that are listened on in the sandbox that has a terminal.
type listeners struct {
	terminal *os.File
	last     []int
	sockets  int // how many sockets listen on the ports in last
}

func (l *listeners) ports() []int {
	dir := processFolder(l.terminal, unix.TIOCGSID) + "/net/"
	// Listing sockets walks a table that the whole machine shares; counting them does not.
	if countSockets(dir+"sockstat")+countSockets(dir+"sockstat6") != l.sockets {
		l.last = slices.Concat(listeningIn(dir+"tcp"), listeningIn(dir+"tcp6"))
		l.sockets = len(l.last)
	}
	return l.last
}

// countSockets reads a line such as "TCP: inuse 2 orphan 0".
func countSockets(file string) (count int) {
	text, _ := os.ReadFile(file) // it is gone once the command has ended
	for line := range strings.Lines(string(text)) {
		if words := strings.Fields(line); len(words) > 2 && strings.HasPrefix(words[0], "TCP") {
			count, _ = strconv.Atoi(words[2])
		}
	}
	return count
}

// listeningIn reads lines such as "0: 0100007F:0BB8 00000000:0000 0A", where 0A means listening.
func listeningIn(file string) (ports []int) {
	text, _ := os.ReadFile(file)
	for line := range strings.Lines(string(text)) {
		if words := strings.Fields(line); len(words) > 3 && words[3] == "0A" {
			_, digits, _ := strings.Cut(words[1], ":")
			port, _ := strconv.ParseUint(digits, 16, 16)
			ports = append(ports, int(port))
		}
	}
	return ports
}
