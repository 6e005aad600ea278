package grant

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/ownfile"
	"sandline/policy/message"
)

// sockets lists the Unix sockets that are opened one by one. On Linux only sandline's sandbox can do that.
func (a *Access) sockets() (entries []Entry) {
	if a.linux() && !a.enforced() {
		return nil
	}
	listed := slices.DeleteFunc(slices.Clone(a.effective.Sandbox.Network.UnixSockets.Items), func(v config.Value) bool {
		return !a.mayWiden(v) || SocketIsForMacOS(a.settings, v)
	})
	for _, socket := range a.listed(listed) {
		entries = append(entries, socket.literal())
	}
	for _, v := range a.named(func(g ownfile.Grant) []config.Value { return g.Sockets }) {
		if text := strings.TrimPrefix(v.Str, ownfile.SocketPrefix); strings.TrimSpace(text) != "" {
			entries = append(entries, a.spell(v, text, a.fileAnchor(v.File)).literal())
		}
	}
	return entries
}

// SocketIsForMacOS reports whether an entry of allowUnixSockets is passed over on this system. A team
// writes one for its Macs, since Claude Code ignores the key on Linux.
func SocketIsForMacOS(s *config.Settings, v config.Value) bool {
	return s.OS == "linux" && v.File.Scope == config.Project
}

// ClosedSocket explains why a command could not connect to the socket at a real path.
func (a *Access) ClosedSocket(socket string) Verdict {
	verdict := Verdict{Decision: Deny, Origin: Origin{Default: UnlistedSocket}}
	if OpensContainers(socket) || actsForUser(socket) {
		verdict.Remedy = message.New("socket.leads-out")
	} else {
		verdict.Grant = ownfile.SocketPrefix + socket
	}
	return verdict
}

// OpensContainers reports whether a path is a container daemon's socket, or a folder that usually holds one.
func OpensContainers(socket string) bool {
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

// userServices appear in the paths of sockets whose servers run any command, type, or sign with the
// user's keys: key agents, terminals, editors, the desktop, WSL's way to Windows, and sandline's own.
var userServices = []string{
	"/run/user/", "/ssh-", "/.ssh/", "gpg-agent", "/agent.", "/tmux-", "/screen/", "/.X11-unix/", "vscode-", "/nvim",
	"/emacs", "/run/dbus/", "/run/systemd/", "/run/WSL/", "/libvirt/", "/lxd/", "/incus/", "snapd", "/sandline/",
	"cc-daemon-",
}

func actsForUser(socket string) bool {
	return slices.ContainsFunc(userServices, func(part string) bool { return strings.Contains(socket, part) })
}
