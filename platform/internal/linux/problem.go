//go:build linux

package linux

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"sandline/platform/internal/guard"
	"sandline/platform/internal/problem"
)

// machine reads what explains a failure.
type machine struct{ root fs.FS }

func thisMachine() machine { return machine{os.DirFS("/")} }

func (m machine) read(name string) string {
	text, _ := fs.ReadFile(m.root, name) // an absent file says nothing
	return strings.TrimSpace(string(text))
}

func (m machine) has(name string) bool {
	_, err := fs.Stat(m.root, name)
	return err == nil
}

func (m machine) inContainer() bool {
	return m.has(".dockerenv") || m.has("run/.containerenv") || m.has("run/secrets/kubernetes.io")
}

// wsl1 tells by the release name: WSL2's has "microsoft" in lower case.
func (m machine) wsl1() *problem.Problem {
	if !strings.HasSuffix(m.read("proc/sys/kernel/osrelease"), "-Microsoft") {
		return nil
	}
	return problem.New(problem.Facts{Cause: "wsl1", Advice: "convert-wsl"})
}

func (m machine) missingBubblewrap() *problem.Problem {
	return m.needsInstall("bubblewrap-missing", "")
}

func (m machine) needsInstall(cause, detail string) *problem.Problem {
	var families []string
	for line := range strings.Lines(m.read("etc/os-release")) {
		if key, value, _ := strings.Cut(line, "="); key == "ID" || key == "ID_LIKE" {
			families = append(families, strings.Fields(strings.Trim(value, "\"'\n"))...)
		}
	}
	for _, family := range families {
		if command := installCommand(family); command != "" {
			return problem.New(problem.Facts{Cause: cause, Detail: detail, Advice: "install-with", Command: command})
		}
	}
	return problem.New(problem.Facts{Cause: cause, Detail: detail, Advice: "install"})
}

func installCommand(family string) string {
	switch family {
	case "debian", "ubuntu":
		return "sudo apt-get install bubblewrap"
	case "fedora", "rhel", "centos", "amzn":
		return "sudo dnf install bubblewrap"
	case "arch":
		return "sudo pacman -S bubblewrap"
	case "suse", "opensuse":
		return "sudo zypper install bubblewrap"
	case "alpine":
		return "sudo apk add bubblewrap"
	case "gentoo":
		return "sudo emerge sys-apps/bubblewrap"
	case "void":
		return "sudo xbps-install bubblewrap"
	case "nixos":
		return "nix-env -iA nixos.bubblewrap"
	}
	return ""
}

func unusableBubblewrap(path string, err error) *problem.Problem {
	return problem.New(problem.Facts{Cause: "bubblewrap-unusable", Path: path, Detail: err.Error(), Advice: "set-bwrap-path"})
}

// diagnose explains what bubblewrap said as it failed.
func (m machine) diagnose(bwrap, said string) *problem.Problem {
	mentions := func(phrases ...string) bool {
		for _, phrase := range phrases {
			if strings.Contains(said, phrase) {
				return true
			}
		}
		return false
	}
	because := func(cause, advice, command string) *problem.Problem {
		return problem.New(problem.Facts{Cause: cause, Detail: said, Advice: advice, Command: command})
	}
	refused := mentions("namespace", "uid map", "gid map", "setgroups", "loopback", "make / slave", "pivot_root")
	switch {
	case mentions("Unknown option"):
		return m.needsInstall("bubblewrap-old", said)
	case mentions("mount proc"):
		return because("proc-refused", "unmask-proc", "")
	case !refused:
		return because("bubblewrap-failed", "", "")
	case m.read("proc/sys/user/max_user_namespaces") == "0":
		return because("namespaces-off", "turn-on", sysctlCommand("user.max_user_namespaces=15000"))
	case m.read("proc/sys/kernel/unprivileged_userns_clone") == "0":
		return because("namespaces-off-for-users", "turn-on", sysctlCommand("kernel.unprivileged_userns_clone=1"))
	case m.inContainer() && m.restrictsNamespaces():
		// The kernel is the host's, and restricts an unconfined container like any other program.
		return because("container-apparmor", "unconfine-on-ubuntu", sysctlCommand("kernel.apparmor_restrict_unprivileged_userns=0"))
	case m.inContainer():
		return because("container", "unconfine", "")
	case m.restrictsNamespaces():
		return because("apparmor", "add-profile", appArmorProfile(bwrap))
	}
	return because("namespaces-refused", "try-unshare", "")
}

// restrictsNamespaces is true by default from Ubuntu 24.04.
func (m machine) restrictsNamespaces() bool {
	return m.read("proc/sys/kernel/apparmor_restrict_unprivileged_userns") == "1"
}

// cannotMount explains a sandbox that starts, but whose init has no capabilities.
func (m machine) cannotMount(bwrap bubblewrap) *problem.Problem {
	facts := problem.Facts{Cause: "cannot-mount"}
	switch {
	case bwrap.setuid:
		facts.Advice, facts.Path = "drop-setuid", bwrap.path
	case m.has("etc/apparmor.d/bwrap-userns-restrict"):
		facts.Advice, facts.Command = "replace-profile", appArmorProfile(bwrap.path)
	case m.restrictsNamespaces():
		facts.Advice, facts.Command = "add-profile", appArmorProfile(bwrap.path)
	}
	return problem.New(facts)
}

func sysctlCommand(setting string) string {
	return "echo " + setting + " | sudo tee /etc/sysctl.d/60-userns.conf && sudo sysctl --system"
}

func appArmorProfile(bwrap string) string {
	return fmt.Sprintf(`  abi <abi/4.0>,
  include <tunables/global>
  profile bwrap %q flags=(unconfined) {
    userns,
  }`, bwrap)
}

// guardProblem tells why the machine cannot run the guard, given guard.Available's answer.
func (m machine) guardProblem(err error) *problem.Problem {
	switch {
	case errors.Is(err, guard.ErrNoLandlock):
		return noGuard("no-landlock", "enable-landlock")
	case errors.Is(err, guard.ErrOldKernel):
		return noGuard("old-kernel", "upgrade-kernel")
	case errors.Is(err, guard.ErrListenerTaken):
		return noGuard("listener-taken", "run-outside")
	case err != nil:
		return problem.New(problem.Facts{Cause: "guard-failed", Detail: err.Error()})
	case m.read("proc/sys/kernel/yama/ptrace_scope") == "3":
		return noGuard("no-ptrace", "lower-ptrace-scope")
	}
	return nil
}

func noGuard(cause, advice string) *problem.Problem {
	return problem.New(problem.Facts{Cause: cause, Advice: advice})
}
