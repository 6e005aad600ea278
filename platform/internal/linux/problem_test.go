//go:build linux

package linux

import (
	"strings"
	"testing"
	"testing/fstest"

	"sandline/platform/internal/guard"
	"sandline/platform/internal/problem"
)

func machineWith(name, text string) machine {
	return machine{fstest.MapFS{name: {Data: []byte(text + "\n")}}}
}

func ubuntuWith(name string) machine {
	return machine{fstest.MapFS{name: {}, "proc/sys/kernel/apparmor_restrict_unprivileged_userns": {Data: []byte("1\n")}}}
}

func TestProblemsHaveTheirRemedies(t *testing.T) {
	const refused, bwrap = "bwrap: No permissions to create new namespace", "/opt/bwrap"
	plain := machineWith("empty", "")
	for _, test := range []struct {
		problem    *problem.Problem
		id, remedy string
	}{
		{machineWith("etc/os-release", "ID=linuxmint\nID_LIKE=\"ubuntu debian\"").missingBubblewrap(), "bubblewrap-missing", "apt-get install bubblewrap"},
		{machineWith("etc/os-release", `ID="rocky"`+"\n"+`ID_LIKE="rhel"`).missingBubblewrap(), "bubblewrap-missing", "dnf install bubblewrap"},
		{plain.missingBubblewrap(), "bubblewrap-missing", "bubblewrap package"},
		{machineWith("proc/sys/kernel/osrelease", "4.4.0-19041-Microsoft").wsl1(), "wsl1", "--set-version"},
		{machineWith("proc/sys/user/max_user_namespaces", "0").diagnose(bwrap, refused), "user-namespaces-off", "user.max_user_namespaces="},
		{machineWith("proc/sys/kernel/unprivileged_userns_clone", "0").diagnose(bwrap, refused), "user-namespaces-off", "unprivileged_userns_clone=1"},
		{machineWith(".dockerenv", "").diagnose(bwrap, refused), "container", "seccomp=unconfined"},
		{
			machineWith("proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1").diagnose(bwrap, "bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted"),
			"apparmor", `profile bwrap "/opt/bwrap"`,
		},
		{ubuntuWith(".dockerenv").diagnose(bwrap, refused), "container", "apparmor_restrict_unprivileged_userns=0"},
		{ubuntuWith("etc/apparmor.d/bwrap-userns-restrict").cannotMount(bubblewrap{path: bwrap}), "cannot-mount", "apparmor_parser -R"},
		{plain.cannotMount(bubblewrap{path: bwrap, setuid: true}), "cannot-mount", "chmod u-s /opt/bwrap"},
		{plain.diagnose(bwrap, refused), "user-namespaces-refused", "unshare --user"},
		{plain.diagnose(bwrap, "bwrap: Can't mount proc on /newroot/proc: Operation not permitted"), "proc-refused", "enableWeakerNestedSandbox"},
		{plain.diagnose(bwrap, "bwrap: Unknown option --as-pid-1"), "bubblewrap-old", "bubblewrap package"},
		{plain.guardProblem(guard.ErrNoLandlock), "guard-unavailable", "lsm="},
		{plain.guardProblem(guard.ErrListenerTaken), "guard-unavailable", "networkingMode"},
		{machineWith("proc/sys/kernel/yama/ptrace_scope", "3").guardProblem(nil), "guard-unavailable", "ptrace_scope"},
	} {
		if test.problem == nil || test.problem.ID != test.id || !strings.Contains(test.problem.Remedy.String(), test.remedy) {
			t.Errorf("got %#v, want %s with %q", test.problem, test.id, test.remedy)
		}
	}
}

func TestHealthyMachinesHaveNoProblem(t *testing.T) {
	wsl2 := machineWith("proc/sys/kernel/osrelease", "6.6.87.2-microsoft-standard-WSL2")
	if wsl2.wsl1() != nil || wsl2.guardProblem(nil) != nil {
		t.Error("WSL2 was refused")
	}
}
