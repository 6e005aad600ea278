package runtest

import "testing"

// Each background job opens the pipe "ready" once it has set its trap.
const untilReady = " & cat ready"

func TestRunAsksWhatIsLeftRunningToEndAndSaysSo(t *testing.T) {
	inBothModes(t, func(m *machine) {
		m.host("mkfifo ready").succeeds()
		m.run(`setsid sh -c 'trap "echo closed >state; exit" TERM; : >ready; sleep 1000 & wait'`+untilReady+"; exit 3").
			ends("exit status 3").says("`sh`", "ended", "sandline shell")
		if got := m.read("project/state"); got != "closed\n" {
			m.Errorf("the server wrote %q", got)
		}
	})
}

func TestRunKillsWhatWillNotEnd(t *testing.T) {
	m := newMachine(t)
	m.host("mkfifo ready").succeeds()
	m.run(`sh -c 'trap "" TERM; : >ready; exec sleep 1000'` + untilReady).succeeds().says("ended")
}

func TestRunLetsAProcessSubstitutionFinish(t *testing.T) {
	m := newMachine(t)
	// The reader cannot end before the shell, which holds the pipe. It ignores SIGTERM for a slow machine's sake.
	m.run(`trap "" TERM; exec > >(sort >sorted); echo b; echo a`).succeeds()
	if got := m.read("project/sorted"); got != "a\nb\n" {
		t.Errorf("the file holds %q", got)
	}
}

func TestRunGoesOnAfterASignalToInit(t *testing.T) {
	inBothModes(t, func(m *machine) {
		// Making a file takes a turn of the guard, and so of init.
		m.run("for signal in TERM INT HUP QUIT; do kill -$signal 1; touch $signal; done; echo alive").succeeds().prints("alive\n")
	})
}
