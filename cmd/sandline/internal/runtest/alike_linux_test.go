package runtest

import (
	"testing"

	"sandline/platform/platformtest"
)

// The tests in this file run a real tool outside and inside, and want the same result.

func TestToolsAlikeAsOrdinaryUser(t *testing.T) { platformtest.RerunUnprivileged(t, "^TestAlike") }

// alike runs a script outside the sandbox and then inside, each time on the project as it is now.
func (m *machine) alike(script, want string) {
	m.Helper()
	m.host(`cp -a . ../before`).succeeds()
	m.exec("bash", "-c", script).succeeds().prints(want)
	m.host(`cd ..; rm -rf project; mv before project; cd project; git update-index --refresh >/dev/null 2>&1 || :`).succeeds()
	m.run(script).succeeds().prints(want)
}

func TestAlikeGitWithHiddenTrackedFiles(t *testing.T) {
	inBothModes(t, func(m *machine) {
		for _, name := range []string{"secrets/key", "secrets/deep/key", "data/private/key", "data/public/a", "lib/vault/key"} {
			m.write("project/"+name, "text")
		}
		m.repository()
		m.settings(`{"permissions": {"deny": ["Read(secrets/**)", "Read(data/**)", "Read(**/vault)"]},
			"sandbox": {"filesystem": {"allowRead": ["` + m.path("project/data/public") + `"]}}}`)
		m.alike(`set -e
			git status --porcelain
			echo more >>README; git commit -qam second
			echo new >new; git add -A; git commit -qm third
			echo again >>README; git checkout -q -b topic; git commit -qam fourth
			git log --format=%s --name-status HEAD~3..; git ls-files | wc -l`,
			"fourth\n\nM\tREADME\nthird\n\nA\tnew\nsecond\n\nM\tREADME\n7\n")
		m.run(`find secrets data lib -type f`).succeeds().prints("data/public/a\n")
		m.host(`git status --porcelain; cat secrets/key`).succeeds().prints("text")
	})
}

func TestAlikeGitKeepsAHiddenTrackedFile(t *testing.T) {
	inBothModes(t, func(m *machine) {
		m.write("project/.env", "text")
		m.write("project/data/key", "text")
		m.write("project/data/public/a", "text")
		m.repository()
		m.settings(`{"permissions": {"deny": ["Read(.env)", "Read(data/**)"]},
			"sandbox": {"filesystem": {"allowRead": ["` + m.path("project/data/public") + `"]}}}`)
		m.alike(`set -e; echo more >>README; git stash -q; git stash pop -q; git commit -qm third .; git add -A; git status --porcelain; git show HEAD:.env HEAD:data/key`, "texttext")
	})
}

func TestAlikeVite(t *testing.T) {
	need(t, "node", "vite")
	inBothModes(t, func(m *machine) {
		m.write("project/.env", "VITE_KEY=secret\n")
		m.write("project/secrets/key", "secret")
		m.write("project/index.html", `<script type="module" src="/main.js"></script>`)
		m.write("project/main.js", `console.log("first")`)
		m.settings(`{"permissions": {"deny": ["Read(.env)", "Read(secrets/**)"]}}`)
		// Each answer with new text shows that vite has dealt with all the events before it.
		m.alike(`vite --host 127.0.0.1 --port 0 >log 2>&1 &
			trap 'kill $!' EXIT
			until url=$(grep -aos 'http://[0-9.:]*' log); do kill -0 $! || exit; sleep .05; done
			for word in one two three four five; do
				until curl -s --noproxy '*' $url/main.js | grep -q $word; do
					kill -0 $! || exit
					grep -a restart log && exit
					echo >/dev/null; echo "console.log('$word')" >main.js; sleep .1
				done
			done
			grep -ac restart log; vite build >/dev/null && grep -ho five dist/assets/*`, "0\nfive\n")
	})
}

func TestAlikePythonMultiprocessing(t *testing.T) {
	need(t, "python3")
	m := newMachine(t)
	m.settings(`{"sandbox": {"network": {"allowAllUnixSockets": true}}}`) // for kernels that cannot confine them
	m.write("project/try.py", `
import multiprocessing, os, socket
from multiprocessing.managers import SyncManager
if __name__ == "__main__":
    os.makedirs("run/deep")
    for address in os.path.abspath("run/a"), "run/b", "./run//deep/c", "d":
        with SyncManager(address) as manager:
            shared = manager.dict(answer=42)
            print(manager.address == address, shared["answer"])
    for method in "fork", "forkserver", "spawn":
        with multiprocessing.get_context(method).Pool(2) as pool:
            print(pool.map(abs, [-1, -2]))
    os.symlink("run", "link")
    with socket.socket(socket.AF_UNIX) as server, socket.socket(socket.AF_UNIX) as client:
        server.bind("link/e"); server.listen()
        client.connect(server.getsockname())
`)
	m.alike(`python3 try.py`, "True 42\nTrue 42\nTrue 42\nTrue 42\n[1, 2]\n[1, 2]\n[1, 2]\n")
}

func TestAlikePerl(t *testing.T) {
	need(t, "perl")
	m := newMachine(t)
	m.write("project/kept", "work")
	m.write("project/try.pl", `use strict; use POSIX; use File::Path 'make_path';
		$| = 1;
		# With no descriptor left, an open fails and changes nothing.
		my @open;
		while (open my $file, '<', 'kept') { push @open, $file }
		print open(my $file, '>', $_) ? "opened\n" : $!{EMFILE} ? "EMFILE\n" : "$!\n" for 'kept', 'new';
		@open = ();
		print -s 'kept', -e 'new' ? " created\n" : " absent\n";

		# An open that waits for a reader ends on a signal, unless the handler asks for a restart.
		mkfifo 'pipe', 0600;
		for my $flags (0, SA_RESTART) {
			sigaction SIGALRM, POSIX::SigAction->new(sub {}, POSIX::SigSet->new, $flags);
			my $parent = $$;
			my $child = fork || do {
				for (my $n = 0; !$flags || $n < 10; $n++) { kill 'ALRM', $parent; select undef, undef, undef, .02 }
				open my $pipe, '<', 'pipe'; exit;
			};
			print open(my $pipe, '>', 'pipe') ? "opened\n" : $!{EINTR} ? "EINTR\n" : "$!\n";
			kill 'KILL', $child; 1 until waitpid($child, 0) > 0;
		}
		make_path 'a/b/c'; print -d 'a/b/c', "\n";`)
	m.alike(`ulimit -n 40; perl try.pl`, "EMFILE\nEMFILE\n4 absent\nEINTR\nopened\n1\n")
}

// The guard does not trace a program that handles SIGSEGV. So inside and outside differ, and the user is told.
func TestRunExplainsAnInterruptedCall(t *testing.T) {
	need(t, "perl")
	m := newMachine(t)
	m.needGuard()
	m.run(`perl -MTime::HiRes=ualarm -e '$SIG{ALRM} = $SIG{SEGV} = sub {}; ualarm 100, 100; 1 while mkdir "d" or !$!{EINTR}; ualarm 0; mkdir "e"'`).
		succeeds().says("Interrupted system call", "--no-guard")
}
