//go:build linux

package pidone

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/link"
)

// What a command leaves running ends with it, but not at once.
const (
	// finishingTime is for a program that is nearly done, as the gzip in "tee >(gzip >out.gz)" is.
	finishingTime = 300 * time.Millisecond
	// cleaningTime is for one that has been asked to end, as a database that must close its files.
	cleaningTime = 2 * time.Second
)

// reap collects processes until the command has ended, and all that it left running.
func (s *supervisor) reap(command int) {
	var exited link.Message
	for {
		var status unix.WaitStatus
		pid, err := unix.Wait4(-1, &status, unix.WALL, nil)
		switch {
		case errors.Is(err, unix.EINTR):
		case errors.Is(err, unix.ECHILD) && exited.Kind != 0:
			s.finish(exited)
		case err != nil:
			s.stop(os.NewSyscallError("wait4", err))
		case status.Stopped(): // only a traced thread reports its stops
			s.tracer.Stopped(pid, status)
		case pid == command && exited.Kind == 0:
			exited = link.Numbered(link.KindExited, int(status))
			go s.endTheRest(status, exited)
		}
	}
}

// endTheRest runs on only if something has outlived the command. Otherwise init has exited.
func (s *supervisor) endTheRest(command unix.WaitStatus, exited link.Message) {
	if command.Signal() == unix.SIGINT || command.Signal() == unix.SIGTERM {
		time.Sleep(cleaningTime) // the others had the signal too, and would take a second one as "quit now"
	} else {
		time.Sleep(finishingTime)
		if names := orphans(); len(names) > 0 && command.Exited() {
			s.tell(link.KindLeftRunning, names...)
		}
	}
	_ = unix.Kill(-1, unix.SIGTERM) // fails when there is nobody left
	time.Sleep(cleaningTime)
	s.finish(exited)
}

// orphans names the programs that init has adopted.
func orphans() (names []string) {
	lists, _ := filepath.Glob("/proc/self/task/*/children")
	for _, list := range lists {
		pids, _ := os.ReadFile(list) // the thread may have ended
		for pid := range strings.FieldsSeq(string(pids)) {
			if name, err := os.ReadFile("/proc/" + pid + "/comm"); err == nil {
				names = append(names, strings.TrimSuffix(string(name), "\n"))
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
