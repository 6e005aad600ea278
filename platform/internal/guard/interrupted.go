//go:build linux

package guard

import (
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// traces counts the calls that a signal ended before the guard received them. Each leaves
// two traces, in either order: its number is skipped, and the guard is woken once for nothing.
type traces struct {
	lastID           uint64
	skipped, wakeups uint64
}

func (g *guard) countSkipped(n notification) {
	t := &g.traces
	if t.lastID != 0 && n.id != t.lastID+1 || t.wakeups > t.skipped {
		known := max(t.skipped, t.wakeups)
		if t.lastID != 0 {
			t.skipped += n.id - t.lastID - 1
		}
		t.skipped = max(t.skipped, t.wakeups)
		// The next caller is most often the interrupted program. One that handles SIGURG is Go's
		// runtime, which signals itself all the time, and has every interrupted call repeated.
		suspect := ""
		if status := (&call{guard: g, notification: n}).status(); !status.handles(unix.SIGURG) && !status.traced() {
			suspect = string(status.field("Name"))
			g.keepApart()
		}
		g.Tracer.Interruptions.add(int(t.skipped-known), suspect, false)
	}
	t.lastID = n.id
}

func (g *guard) countEmptyWakeup() {
	if g.traces.wakeups++; g.traces.wakeups > g.traces.skipped {
		g.Tracer.Interruptions.add(1, "", true)
	}
}

// Interruptions weighs the interrupted calls against those that the tracer had repeated.
// The two are heard of in either order, so it waits for a pause before it reports.
type Interruptions struct {
	// OnLost hears, once, of each program that has probably seen EINTR. It gets "" if nobody has called since.
	OnLost func(program string)

	mutex    sync.Mutex
	lost     int
	unnamed  bool            // nobody has called since the last one
	suspects map[string]bool // true once reported
	pause    *time.Timer
}

const (
	settleAfter = 100 * time.Millisecond
	maxSuspects = 100
)

func (i *Interruptions) add(count int, suspect string, unnamed bool) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	i.lost, i.unnamed = i.lost+count, unnamed
	if i.suspects == nil {
		i.suspects = map[string]bool{}
	}
	if suspect != "" && !i.suspects[suspect] && len(i.suspects) < maxSuspects {
		i.suspects[suspect] = false
	}
	if i.pause == nil {
		i.pause = time.AfterFunc(settleAfter, func() { i.Settle(false) })
	}
}

func (i *Interruptions) repeated() {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	i.lost--
	if i.pause != nil {
		i.pause.Reset(settleAfter)
	}
}

// Settle reports what is known by now. It must be called at the end of the run, with last set.
func (i *Interruptions) Settle(last bool) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	i.pause = nil
	if i.unnamed && !last {
		return // the next caller starts the wait again
	}
	for program, told := range i.suspects {
		if !told && i.lost > 0 {
			i.suspects[program] = true
			i.OnLost(program)
		} else if !told {
			delete(i.suspects, program)
		}
	}
	if i.unnamed && i.lost > 0 {
		i.OnLost("")
	}
	i.lost = 0
}
