//go:build unix

package server

import (
	"syscall"

	"golang.org/x/sys/unix"
)

func signalName(signal syscall.Signal) string { return unix.SignalName(signal) }

func signalNamed(name string) syscall.Signal { return unix.SignalNum(name) }
