// Package stack enlarges a goroutine's stack ahead of need.
//
// It is importable so that several folders can share it. It promises nothing to other programs.
package stack

// Reserve makes room for a check in one step, while the stack is nearly empty. Growing by steps,
// deep in the calls, takes a twentieth of a small check's time. A collection gives the room back.
func Reserve() { frame(false) }

//go:noinline
func frame(touch bool) {
	if touch {
		var room [48 << 10]byte
		keep(room[:])
	}
}

//go:noinline
func keep([]byte) {}
