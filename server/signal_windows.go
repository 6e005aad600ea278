package server

import "syscall"

// Nothing runs on Windows, so no signal has a name.

func signalName(syscall.Signal) string { return "" }

func signalNamed(string) syscall.Signal { return 0 }
