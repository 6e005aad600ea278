package platform_test

import (
	"os"
	"testing"

	"sandline/platform"
)

// perl runs a program after some helpers. Its first write, in ready, is the guard's first sight of it.
func (w *world) perl(program, want string) {
	w.t.Helper()
	const helpers = `use POSIX; use Time::HiRes qw(ualarm sleep); $| = 1;
		sub ready { open my $file, '>', 'ready' or die $! }
		sub status { open my $file, '<', "/proc/$_[0]/status" or die $!; (join '', <$file>) =~ /^$_[1]:\s(\w+)/m; $1 }
		sub traced { status($_[0] // 'self', 'TracerPid') ? "traced\n" : "free\n" }
	`
	must(os.WriteFile(w.path("try.pl"), []byte(helpers+program), 0o644))
	w.run(`perl try.pl 2>&1; true`, want)
}

func TestSandboxGuardRepeatsInterruptedCalls(t *testing.T) {
	for name, program := range map[string]string{
		"a timer": `$SIG{ALRM} = sub { $handled++; ualarm 100 }; ready; ualarm 100;
			for my $dir ('.', $ENV{TMPDIR}) { for (1 .. 1000) {
				mkdir "$dir/d" and sysopen my $file, "$dir/d/a", O_WRONLY | O_CREAT | O_EXCL or die $!;
				open my $null, '>', '/dev/null' and rename "$dir/d/a", "$dir/d/b" and unlink "$dir/d/b" and rmdir "$dir/d" or die $!;
			} }
			$SIG{ALRM} = 'IGNORE'; print "handled\n" if $handled`,
		"children that end": `$SIG{CHLD} = sub { $handled++ while waitpid(-1, WNOHANG) > 0 }; ready;
			for my $n (1 .. 5000) {
				POSIX::_exit(0) if $n % 5 == 0 && !(fork // die $!);
				open my $file, '>', 'file' or die $!;
			}
			print "handled\n" if $handled`,
	} {
		t.Run(name, func(t *testing.T) {
			w := worldIn(t, platform.ModeGuard)
			w.spec.Hooks.OnInterrupted = func(program string) { t.Errorf("reported %q, which saw no EINTR", program) }
			w.perl(program, "handled\n")
		})
	}
}

func TestSandboxGuardJudgesARepeatedCall(t *testing.T) {
	w := worldIn(t, platform.ModeGuard)
	w.perl(`$SIG{ALRM} = sub { ualarm 100 }; ready; ualarm 100;
		for (1 .. 1000) { $errors{open(my $file, '>', '.mcp.json') ? 'opened' : $!}++ }
		$SIG{ALRM} = 'IGNORE'; print keys %errors`, "Read-only file system")
}

func TestSandboxGuardLetsASignalEndARealWait(t *testing.T) {
	w := worldIn(t, platform.ModeGuard)
	w.perl(`$SIG{ALRM} = sub {}; ready; print traced;
		sub waits { ualarm 20_000, 20_000; print $_[0]->() ? "done\n" : $!{EINTR} ? "EINTR\n" : "$!\n"; ualarm 0 }
		for my $pipe ('pipe', "$ENV{TMPDIR}/pipe") {
			mkfifo $pipe, 0600;
			for my $mode ('>', '<') { waits sub { open my $file, $mode, $pipe } }
		}
		my $named = POSIX::open('pipe', 010000000); # O_PATH
		waits sub { open my $file, '>', "/dev/fd/$named" };
		pipe my $in, my $out; waits sub { sysread $in, my $text, 1 }`,
		"traced\nEINTR\nEINTR\nEINTR\nEINTR\nEINTR\nEINTR\n")
}

func TestSandboxGuardKeepsJobControlOfATracedProgram(t *testing.T) {
	w := worldIn(t, platform.ModeGuard)
	w.perl(`pipe my $in, my $out;
		my $child = fork || do {
			$SIG{ALRM} = sub {}; setpgrp;
			sigaction SIGUSR1, POSIX::SigAction->new(sub { syswrite $out, ($_[1]{pid} == getppid ? "from the parent\n" : "from $_[1]{pid}\n") }, POSIX::SigSet->new, SA_SIGINFO);
			ready; syswrite $out, traced;
			for (;;) { ready; sleep .001 }
		};
		print scalar <$in>;
		kill USR1 => $child; print scalar <$in>;
		for my $stop (qw(TSTP STOP)) {
			kill $stop => $child; waitpid $child, WUNTRACED; print 'stopped by ', WSTOPSIG(${^CHILD_ERROR_NATIVE}), "\n";
			sleep .001 until status($child, 'State') eq 'T';
			kill CONT => $child;
			sleep .001 until traced($child) eq "traced\n";
		}
		kill TERM => $child; waitpid $child, 0; print "ended by $?\n"`,
		"traced\nfrom the parent\nstopped by 20\nstopped by 19\nended by 15\n")
}

func TestSandboxGuardTracesOnlyWhatNeedsIt(t *testing.T) {
	w := worldIn(t, platform.ModeGuard)
	w.perl(`ready; print traced`, "free\n")
	w.perl(`$SIG{CHLD} = $SIG{SEGV} = sub {}; ready; print traced`, "free\n")
	w.perl(`ready for 1 .. 100; $SIG{CHLD} = sub {}; ready for 1 .. 32; print traced`, "traced\n")
	w.perl(`$SIG{CHLD} = sub {}; ready; fork ? wait : print traced`, "free\n")
	w.perl(`$SIG{CHLD} = sub {}; ready; exec 'grep', 'TracerPid', '/proc/self/status'`, "TracerPid:\t0\n")
}

func TestSandboxGivesATracedCommandsOwnEnd(t *testing.T) {
	w := worldIn(t, platform.ModeGuard)
	const traced = `$SIG{ALRM} = sub {}; mkdir "d"; kill ALRM => $$; `
	if _, exit := w.start("perl", "-e", traced+`exit 7`).finish(); exit.Code != 7 {
		t.Errorf("exit 7 gave %+v", exit)
	}
	if _, exit := w.start("perl", "-e", traced+`kill TERM => $$; sleep 60`).finish(); exit.Signal != 15 {
		t.Errorf("SIGTERM gave %+v", exit)
	}
}

// The kernel drops a signal that a program ignores, unless the program is traced.
func TestSandboxGuardLetsNoIgnoredSignalEndAWait(t *testing.T) {
	w := worldIn(t, platform.ModeGuard)
	w.perl(`$SIG{ALRM} = $SIG{USR2} = sub {}; $SIG{USR1} = 'IGNORE';
		my ($epoll, $event) = (syscall(291, 0), "\0" x 12);
		for my $signal (qw(CHLD WINCH CONT USR1 USR2)) {
			ready until traced eq "traced\n";
			my $child = fork || do { for (;;) { sleep .005; kill $signal => getppid } };
			print "$signal: ", syscall(232, $epoll, $event, 1, $signal eq 'USR2' ? -1 : 100) ? "$!\n" : "timed out\n";
			kill KILL => $child; waitpid $child, 0;
		}`,
		"CHLD: timed out\nWINCH: timed out\nCONT: timed out\nUSR1: timed out\nUSR2: Interrupted system call\n")
}
