package platform_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"sandline/platform"
)

// The states through which churn takes the name "x", again and again.
func churnStates() []func() {
	return []func(){
		func() {},
		func() { _ = os.Mkdir("x", 0o755) },
		func() { _ = os.WriteFile("x", nil, 0o644) },
		func() { _ = os.Symlink("folder", "x") },
		func() { _ = os.Symlink("file", "x") },
		func() { _ = os.Symlink("absent/name", "x") },
	}
}

// contendedCalls each depend on what "x" is at the moment.
func contendedCalls() map[string]func() error {
	open := func(name string, flags int) func() error {
		return func() error {
			fd, err := unix.Open(name, flags, 0o644)
			if err == nil {
				unix.Close(fd)
			}
			return err
		}
	}
	// A call that makes a name removes it, so that the next one starts alike.
	making := func(name string, call func() error) func() error {
		return func() error { defer os.Remove(name); return call() }
	}
	return map[string]func() error{
		"mkdir below":     making("x/d", func() error { return unix.Mkdir("x/d", 0o755) }),
		"mknod below":     making("x/p", func() error { return unix.Mkfifo("x/p", 0o644) }),
		"symlink below":   making("x/s", func() error { return unix.Symlink("file", "x/s") }),
		"link below":      making("x/l", func() error { return unix.Link("file", "x/l") }),
		"create below":    making("x/f", open("x/f", unix.O_CREAT|unix.O_WRONLY)),
		"unlink below":    func() error { return unix.Unlink("x/absent") },
		"rename below":    func() error { return unix.Rename("x/absent", "x/other") },
		"link from":       making("linked", func() error { return unix.Link("x", "linked") }),
		"create":          open("x", unix.O_CREAT|unix.O_WRONLY|unix.O_TRUNC),
		"create to read":  open("x", unix.O_CREAT|unix.O_RDONLY),
		"write":           open("x", unix.O_WRONLY),
		"truncate":        func() error { return unix.Truncate("x", 0) },
		"nameless file":   open("x", unix.O_TMPFILE|unix.O_WRONLY),
		"same, no follow": open("x", unix.O_TMPFILE|unix.O_WRONLY|unix.O_NOFOLLOW),
	}
}

// churn changes "x" until its input ends.
func churn(dir string) {
	must(os.Chdir(dir))
	go func() {
		_, _ = os.Stdin.Read(make([]byte, 1))
		os.Exit(0)
	}()
	for states := churnStates(); ; {
		for _, enter := range states {
			enter()
			_ = os.RemoveAll("x") // a contender may be filling it
		}
	}
}

// printContendedResults prints each distinct result of each call. "in-turn" makes the calls once
// in each state, and "at-once" makes them all many times, side by side.
func printContendedResults(how string) {
	var mutex sync.Mutex
	results := map[string]bool{}
	try := func(name string, call func() error) {
		errno, _ := errors.AsType[unix.Errno](call())
		mutex.Lock()
		defer mutex.Unlock()
		results[name+": "+unix.ErrnoName(errno)] = true
	}
	var contenders sync.WaitGroup
	for name, call := range contendedCalls() {
		if how == "at-once" {
			contenders.Go(func() {
				for range 400 {
					try(name, call)
				}
			})
			continue
		}
		for _, enter := range churnStates() {
			must(os.RemoveAll("x"))
			enter()
			try(name, call)
		}
	}
	contenders.Wait()
	fmt.Println(strings.Join(slices.Sorted(maps.Keys(results)), "\n"))
}

// However calls interleave, each must end as the kernel would end it in one of the states.
func TestSandboxGuardMatchesKernelUnderContention(t *testing.T) {
	t.Parallel()
	for _, where := range []string{"inside", "on the host"} {
		t.Run("changed "+where, func(t *testing.T) {
			w := worldIn(t, platform.ModeGuard)
			possible := strings.Split(w.host(`mkdir folder; touch file; helper contend in-turn; rm -rf x`), "\n")
			// The removal of what a call made can miss, when "x" has changed in between.
			for _, name := range []string{"mkdir", "mknod", "symlink", "link"} {
				possible = append(possible, name+" below: EEXIST")
			}
			possible = append(possible, "nameless file: EPERM", "same, no follow: EPERM") // ext4, in a removed folder
			script := `helper contend at-once`
			if where == "inside" {
				script = `{ helper contend at-once >&2; } | helper churn .`
			} else {
				w.churnOnHost()
			}
			output, _ := w.start("bash", "-c", prelude+script).finish()
			results := strings.Split(output, "\n")
			if len(results) <= len(contendedCalls()) {
				t.Fatalf("too few results: %q", output)
			}
			for _, result := range results {
				if !slices.Contains(possible, result) {
					t.Errorf("the kernel never gives %q", result)
				}
			}
		})
	}
}

func (w *world) churnOnHost() {
	self, err := os.Executable()
	must(err)
	churner := exec.Command(self, "helper", "churn", w.project)
	input, err := churner.StdinPipe()
	must(errors.Join(err, churner.Start()))
	w.t.Cleanup(func() { must(errors.Join(input.Close(), churner.Wait())) })
}

func TestSandboxGuardMakesFoldersInParallel(t *testing.T) {
	w := worldIn(t, platform.ModeGuard)
	w.run(`perl -e 'fork; fork; for (1 .. 500) { for my $dir ("$_/a/b", "$_/a", $_, "$_/a", "$_/a/b") { mkdir $dir or $!{EEXIST} or $!{ENOENT} or die "$dir: $!" } } 1 while wait > 0'
		find [0-9]* -name b | wc -l`, "500\n")
}
