//go:build !linux

package main

import "os"

// peakMB is measured on Linux only, like the rest.
func peakMB(*os.ProcessState) float64 { return 0 }
