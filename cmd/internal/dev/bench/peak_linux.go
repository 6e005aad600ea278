package main

import (
	"os"
	"syscall"
)

// peakMB is the most memory that a finished process held.
func peakMB(state *os.ProcessState) float64 {
	return float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1e3
}
