//go:build linux

package linux

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"sandline/platform/internal/guard"
)

// Problem is an obstacle that lies in the machine.
type Problem struct{ ID, Message, Remedy string }

func (p *Problem) Error() string { return p.Message }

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
func (m machine) wsl1() *Problem {
	if !strings.HasSuffix(m.read("proc/sys/kernel/osrelease"), "-Microsoft") {
		return nil
	}
	return &Problem{"wsl1", "WSL1 has no Linux kernel, and so no namespaces to build a sandbox from.",
		"In PowerShell, convert the distribution: wsl --set-version NAME 2"}
}

func (m machine) missingBubblewrap() *Problem {
	return &Problem{"bubblewrap-missing", "bubblewrap (bwrap) is not installed, or only where sandboxed commands can write.", m.installAdvice()}
}

func (m machine) installAdvice() string {
	var families []string
	for line := range strings.Lines(m.read("etc/os-release")) {
		if key, value, _ := strings.Cut(line, "="); key == "ID" || key == "ID_LIKE" {
			families = append(families, strings.Fields(strings.Trim(value, "\"'\n"))...)
		}
	}
	for _, family := range families {
		if command := installCommand(family); command != "" {
			return "Install it: " + command
		}
	}
	return "Install your distribution's bubblewrap package."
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

func unusableBubblewrap(path string, err error) *Problem {
	return &Problem{"bubblewrap-unusable", fmt.Sprintf("The bubblewrap at %s cannot be used: %v.", path, err),
		"Point sandbox.bwrapPath at an installed bubblewrap, or remove that setting."}
}

// diagnose explains what bubblewrap said as it failed.
func (m machine) diagnose(bwrap, said string) *Problem {
	mentions := func(phrases ...string) bool {
		for _, phrase := range phrases {
			if strings.Contains(said, phrase) {
				return true
			}
		}
		return false
	}
	problem := func(id, cause, remedy string) *Problem { return &Problem{id, cause + " (" + said + ").", remedy} }
	refused := mentions("namespace", "uid map", "gid map", "setgroups", "loopback", "make / slave", "pivot_root")
	switch {
	case mentions("Unknown option"):
		return problem("bubblewrap-old", "This bubblewrap is too old", m.installAdvice())
	case mentions("mount proc"):
		return problem("proc-refused", "A fresh /proc cannot be mounted, as is usual in a container",
			"Start the container with --security-opt systempaths=unconfined (Podman: --security-opt unmask=ALL),\n"+
				"or set sandbox.enableWeakerNestedSandbox to true, which shows commands the container's processes.")
	case !refused:
		return problem("bubblewrap-failed", "bubblewrap could not build the sandbox", "")
	case m.read("proc/sys/user/max_user_namespaces") == "0":
		return problem("user-namespaces-off", "User namespaces are turned off", sysctlAdvice("user.max_user_namespaces=15000"))
	case m.read("proc/sys/kernel/unprivileged_userns_clone") == "0":
		return problem("user-namespaces-off", "User namespaces are turned off for ordinary users", sysctlAdvice("kernel.unprivileged_userns_clone=1"))
	case m.inContainer():
		return problem("container", "This container may not create namespaces",
			"Start it with --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined\n"+
				"(in a dev container, under runArgs).")
	case m.read("proc/sys/kernel/apparmor_restrict_unprivileged_userns") == "1":
		return problem("apparmor", "AppArmor keeps bubblewrap from using user namespaces", appArmorAdvice(bwrap))
	}
	return problem("user-namespaces-refused", "The kernel refused to create a user namespace",
		"If this is already a sandbox or a chroot, run sandline outside it. Otherwise check that\n"+
			"`unshare --user --map-root-user true` works, and raise user.max_user_namespaces if it is used up.")
}

func sysctlAdvice(setting string) string {
	return "Turn them on: echo " + setting + " | sudo tee /etc/sysctl.d/60-userns.conf && sudo sysctl --system"
}

func appArmorAdvice(bwrap string) string {
	return fmt.Sprintf(`Save this as /etc/apparmor.d/bwrap, then run: sudo systemctl reload apparmor
  abi <abi/4.0>,
  include <tunables/global>
  profile bwrap %q flags=(unconfined) {
    userns,
  }`, bwrap)
}

// guardProblem tells why the machine cannot run the guard, given guard.Available's answer.
func (m machine) guardProblem(err error) *Problem {
	remedy := ""
	switch {
	case errors.Is(err, guard.ErrNoLandlock):
		remedy = "Use Linux 5.19 or later, with landlock in the kernel's lsm= boot parameter."
	case errors.Is(err, guard.ErrOldKernel):
		remedy = "Upgrade the kernel."
	case errors.Is(err, guard.ErrListenerTaken):
		remedy = "Run sandline outside that program. Under WSL2, remove networkingMode=mirrored from .wslconfig."
	case err == nil && m.read("proc/sys/kernel/yama/ptrace_scope") == "3":
		err, remedy = errors.New("the kernel lets no process read another's memory"), "Set kernel.yama.ptrace_scope to 2 or less, and reboot."
	case err == nil:
		return nil
	}
	return noGuard("guard-unavailable", err.Error(), remedy)
}

func noGuard(id, because, remedy string) *Problem {
	return &Problem{id, "Mounts alone protect files, without the guard, because " + because + ".", remedy}
}
