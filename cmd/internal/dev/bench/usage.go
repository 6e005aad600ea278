package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/creack/pty"
)

const idleSpan = 5 * time.Second

func (b bench) idle() error {
	e, err := b.openSettings("project", 30, b.sandline, "serve")
	if err != nil {
		return err
	}
	defer e.Close()
	shell := b.Command("project", b.sandline, "shell")
	terminal, err := pty.Start(shell)
	if err != nil {
		return err
	}
	defer terminal.Close()
	go func() { _, _ = io.Copy(io.Discard, terminal) }()

	time.Sleep(2 * time.Second)
	server, sandbox := cpuTime(e.pid), cpuTime(shell.Process.Pid)
	time.Sleep(idleSpan)
	server, sandbox = cpuTime(e.pid)-server, cpuTime(shell.Process.Pid)-sandbox
	row("CPU in "+idleSpan.String()+" idle", "server "+ms(server.Seconds())+", shell "+ms(sandbox.Seconds()), "", "")
	if _, err := io.WriteString(terminal, "exit\n"); err != nil {
		return err
	}
	return shell.Wait()
}

// cpuTime adds up every thread of a process and of its descendants.
func cpuTime(pid int) (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*", pid))
	for _, thread := range threads {
		var ran time.Duration
		stat, _ := os.ReadFile(thread + "/schedstat")
		_, _ = fmt.Sscan(string(stat), &ran)
		total += ran
		children, _ := os.ReadFile(thread + "/children")
		for field := range strings.FieldsSeq(string(children)) {
			child, _ := strconv.Atoi(field)
			total += cpuTime(child)
		}
	}
	return total
}

func residentMB(pid int) (float64, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	if err != nil {
		return 0, err
	}
	var size, resident int
	_, err = fmt.Sscan(string(stat), &size, &resident)
	return float64(resident*os.Getpagesize()) / 1e6, err
}
