//go:build linux

package pidone

import (
	"cmp"
	"errors"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/link"
)

// streams are the command's three descriptors.
type streams struct {
	fds      [3]int
	terminal int   // which of them is the terminal
	master   []int // the terminal's other side, if there is one
}

// openStreams fills the gaps in the host's streams with a new terminal, or else
// with the null device. Any error ends init, so nothing needs closing.
func openStreams(command link.Start) (streams, error) {
	s := streams{fds: command.Streams, terminal: slices.Index(command.Streams[:], link.NoStream)}
	if s.terminal < 0 {
		if command.Terminal {
			return s, errors.New("a terminal must be at least one of the command's streams")
		}
		return s, nil
	}
	var filler int
	var err error
	if command.Terminal {
		s.master = make([]int, 1)
		s.master[0], filler, err = openTerminal(command.Cols, command.Rows)
	} else {
		filler, err = unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0)
	}
	for index, fd := range s.fds {
		if fd == link.NoStream {
			s.fds[index] = filler
		}
	}
	return s, os.NewSyscallError("opening the command's streams", err)
}

// openTerminal opens a pseudo-terminal in the sandbox's own devpts.
func openTerminal(cols, rows int) (master, slave int, err error) {
	const flags = unix.O_RDWR | unix.O_NOCTTY | unix.O_CLOEXEC
	if master, err = unix.Open("/dev/ptmx", flags|unix.O_NONBLOCK, 0); err != nil {
		return -1, -1, err
	}
	size := &unix.Winsize{Col: uint16(cols), Row: uint16(rows)}
	if err := cmp.Or(unix.IoctlSetPointerInt(master, unix.TIOCSPTLCK, 0), unix.IoctlSetWinsize(master, unix.TIOCSWINSZ, size)); err != nil {
		return -1, -1, err
	}
	peer, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(master), unix.TIOCGPTPEER, flags)
	if errno != 0 {
		return -1, -1, errno
	}
	modes, err := unix.IoctlGetTermios(master, unix.TCGETS)
	if err != nil {
		return -1, -1, err
	}
	modes.Iflag |= unix.IUTF8 // so that backspace erases a whole character
	return master, int(peer), unix.IoctlSetTermios(master, unix.TCSETS, modes)
}

// close drops init's copies, so that each stream ends when the command closes it. A terminal stays
// open: the host would hang up at its end, and programs such as touch close theirs before they exit.
func (s streams) close() {
	all := slices.Concat(s.fds[:], s.master)
	slices.Sort(all)
	for _, fd := range slices.Compact(all) {
		if s.master == nil || fd != s.fds[s.terminal] {
			unix.Close(fd)
		}
	}
}
