//go:build linux

package guard

import "golang.org/x/sys/unix"

// Program describes a caller.
type Program struct {
	Name string
	// Restarts is set for a program that handles SIGURG. That is Go's runtime, which
	// signals itself all the time, and has every interrupted call repeated.
	Restarts bool
}

// interruptions counts the calls that a signal ended before the guard received them.
// Each leaves two traces, in either order: its number is skipped, and the guard is
// woken once for nothing.
type interruptions struct {
	lastID           uint64
	skipped, wakeups uint64
}

func (g *guard) countSkipped(n notification) {
	i := &g.interruptions
	if i.lastID != 0 && n.id != i.lastID+1 || i.wakeups > i.skipped {
		if i.lastID != 0 {
			i.skipped += n.id - i.lastID - 1
		}
		i.skipped = max(i.skipped, i.wakeups)
		status := (&call{guard: g, notification: n}).status()
		caught, _ := status.number("SigCgt", 16)
		program := Program{string(status.field("Name")), caught&(1<<(unix.SIGURG-1)) != 0}
		if !program.Restarts {
			g.keepApart()
		}
		g.OnInterrupted(program)
	}
	i.lastID = n.id
}

func (g *guard) countEmptyWakeup() {
	i := &g.interruptions
	if i.wakeups++; i.wakeups > i.skipped {
		g.OnInterrupted(Program{})
	}
}
