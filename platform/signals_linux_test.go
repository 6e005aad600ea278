package platform_test

import (
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"sandline/platform"
)

// openFIFOUnderSignals waits for a reader on the first of several threads, which the
// kernel picks for a signal to the process. Go's handlers all have SA_RESTART.
func openFIFOUnderSignals(name string) {
	handled := make(chan os.Signal, 1)
	signal.Notify(handled, unix.SIGUSR1)
	go func() {
		for range 10 {
			time.Sleep(10 * time.Millisecond)
			must(unix.Kill(os.Getpid(), unix.SIGUSR1))
			<-handled
		}
		_, err := unix.Open(name, unix.O_RDONLY, 0)
		must(err)
	}()
	_, err := unix.Open(name, unix.O_WRONLY, 0)
	fmt.Println(unix.Gettid() == os.Getpid(), err)
}

func init() { //nolint:gochecknoinits // only here does locking keep main on the first thread
	if slices.Contains(os.Args, "fifo") {
		runtime.LockOSThread()
	}
}

func TestSandboxGuardRestartsAWaitingOpen(t *testing.T) {
	w := worldIn(t, platform.ModeGuard)
	w.run(`mkfifo pipe; helper fifo pipe`, "true <nil>\n")
}

func TestSandboxGuardServesManyWaiters(t *testing.T) {
	w := worldIn(t, platform.ModeGuard)
	w.run(`for n in {1..30}; do mkfifo p$n; echo $n >p$n & done; touch meanwhile; cat p{30..1} | wc -l; wait`, "30\n")
}

// With 10,000 signals a second, one soon comes before the guard has received the call.
// The handler for SIGSEGV keeps the tracer away.
func TestSandboxGuardReportsAnInterruptedCall(t *testing.T) {
	w := worldIn(t, platform.ModeGuard)
	programs := make(chan string, 10)
	w.spec.Hooks.OnInterrupted = func(program string) { programs <- program }
	w.run(`perl -MTime::HiRes=ualarm -e '$SIG{ALRM} = $SIG{SEGV} = sub {}; ualarm 100, 100;
		1 while mkdir "d" or !$!{EINTR}; ualarm 0; mkdir "e"'`, "")
	if len(programs) != 1 || <-programs != "perl" {
		t.Errorf("want one report, of perl; %d others are left", len(programs))
	}
}

func TestSandboxGuardSaysNothingOfAFolderThatIsNotEmpty(t *testing.T) {
	w := worldIn(t, platform.ModeGuard)
	if s := w.run(`rmdir .git 2>&1`, "rmdir: failed to remove '.git': Directory not empty\n"); len(s.blocked) > 0 {
		t.Errorf("reported %v", s.blocked)
	}
}
