package check

import (
	"path"
	"strings"

	"sandline/policy/internal/jsontree"
)

var weakeners = []struct {
	key          string
	weak, strong any
	effect       string
}{
	{"network.allowAllUnixSockets", true, false, "Sandboxed commands can use every Unix socket, and through Docker's or an SSH agent's act outside the sandbox."},
	{"enableWeakerNestedSandbox", true, false, "On Linux, sandboxed commands see the host's /proc, and with it your other processes."},
	{"enableWeakerNetworkIsolation", true, false, "On macOS, sandboxed commands can use the system's certificate service, which can carry data past the host list."},
	{"allowNestedUserNamespaces", true, false, "On Linux, sandboxed commands can make user namespaces of their own, which defeats the path denials."},
	{"allowAppleEvents", true, false, "On macOS, sandboxed commands can start and script applications, which run outside the sandbox."},
	{"filesystem.disabled", true, false, "Sandboxed commands can read and write every file of yours, these settings included."},
	{"limits", "network", "all", "On macOS, the sandbox limits only the network and leaves most files open."},
	{"credentials.preset", "none", "standard", "Sandboxed commands can read the SSH, cloud and sign-in credentials that are otherwise hidden."},
}

// weakenedIsolation takes no notice of the OS: a switch that does nothing here is on for a teammate.
func weakenedIsolation(p *pass) {
	if !p.sandboxed {
		return
	}
	for _, w := range weakeners {
		if v := p.Get("sandbox." + w.key); v.Set() && v.Value() == w.weak {
			fix := replacement(v, w.strong)
			fix.Title = "Set " + v.Name() + " to " + jsontree.Format(w.strong)
			p.report(v, "%s", w.effect).offer(fix.safeIf(true))
		}
	}
	for _, v := range p.List("sandbox.network.allowUnixSockets") {
		if opensContainers(v.Text()) {
			p.report(v, "On macOS, %s lets sandboxed commands start containers, and a container can mount any of your files.", quote(v.Str)).
				offer(removal(v, "Remove the socket").safeIf(true))
		}
	}
	for _, v := range p.List("sandbox.network.allowMachLookup") {
		if v.Text() == "*" || v.Text() == "com.apple.*" {
			p.report(v, "On macOS, %s opens the system's services to sandboxed commands, and some start programs outside the sandbox.", quote(v.Str)).
				offer(removal(v, "Remove the entry").safeIf(true))
		}
	}
}

// opensContainers reports whether a path is a container daemon's socket, or a folder that usually holds one.
func opensContainers(socket string) bool {
	if socket == "" {
		return false
	}
	socket = path.Clean(strings.TrimRight(socket, "*") + "/")
	for _, daemon := range []string{"docker", "podman", "containerd", "crio", "colima", "orbstack"} {
		if strings.Contains(socket, daemon) {
			return true
		}
	}
	return socket == "/" || socket == "~" || socket == "/var" || socket == "/var/run" || socket == "/run" || socket == "/private/var/run"
}
