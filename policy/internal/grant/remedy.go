package grant

import (
	"path"
	"strconv"

	"sandline/policy/internal/config"
	"sandline/policy/message"
)

const (
	allowReadKey  = "sandbox.filesystem.allowRead"
	allowWriteKey = "sandbox.filesystem.allowWrite"
	allowHostKey  = "sandbox.network.allowedDomains"
)

// addEntry tells the user to add an entry to a list. A scope of the repository means that any file will do.
func addEntry(entry, key string, scope config.Scope) message.Message {
	entry = strconv.Quote(entry)
	switch scope {
	case config.Managed:
		return message.New("grant.add-managed", message.Text("entry", entry), message.Text("key", key))
	case config.User:
		return message.New("grant.add-user", message.Text("entry", entry), message.Text("key", key))
	}
	return message.New("grant.add", message.Text("entry", entry), message.Text("key", key))
}

func (f *Files) readRemedy(real string, denial match) message.Message {
	scope := config.Project
	switch {
	case f.sealed.covers(real):
		return message.New("grant.remove-entry")
	case f.access.lock("sandbox.filesystem.allowManagedReadPathsOnly").Set():
		scope = config.Managed
	case f.shielded.covers(real) || denial.Value == f.blockOutside:
		scope = config.User
	}
	return addEntry(f.short(real), allowReadKey, scope)
}

func (f *Files) writeRemedy(real string) message.Message {
	a := f.access
	if grant := f.missing.narrowest(real); grant.found() {
		return message.New("grant.create-first", message.Text("path", f.short(grant.Path)))
	}
	// Only what exists can be granted, and a grant of the whole home folder is never the advice.
	target := real
	if parent := path.Dir(real); parent != "/" && parent != a.settings.Home {
		target = parent
	}
	scope := config.Project
	if !a.profile.Trusted || f.blockOutside.Set() || !f.repositoryMayGrant(Entry{Path: real}) || a.adminRequired() {
		scope = config.User
	}
	remedy := addEntry(f.short(target), allowWriteKey, scope)
	if !f.disk().Exists(target) && a.linux() {
		return message.New("grant.and-create", message.Part("remedy", remedy))
	}
	return remedy
}

func (h *Hosts) remedy(host string, port int) message.Message {
	if !isLoopback(host) {
		port = 0 // only on this machine is each port another service
	}
	scope := config.Project
	switch {
	case h.managedOnly:
		scope = config.Managed
	case !h.TakesLocalHosts():
		scope = config.User
	}
	return addEntry(HostPattern{host, port}.String(), allowHostKey, scope)
}

// short spells a path as a setting would.
func (f *Files) short(p string) string {
	if home := f.access.settings.Home; home != "/" && config.Within(p, home) {
		return "~" + p[len(home):]
	}
	return p
}
