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

func (f *Files) refuseRead(real string, denial match) Verdict {
	v := Verdict{Decision: Deny, Origin: denial.Origin}
	switch {
	case f.access.enforced() && (denial.Default == CredentialStore || denial.Default == PrivateStore) && !f.sealed.covers(real) && !f.isClaudes(real):
		v.Remedy = message.New("secrets.allow-read", message.Text("path", f.short(real)))
	case denial.Default == CredentialStore || denial.Default == PrivateStore || denial.Default == ClaudeState:
		v.Remedy = message.New("grant.read-outside")
	case f.sealed.covers(real):
		v.Remedy = message.New("grant.remove-entry")
	case f.access.effective.Sandbox.Filesystem.ManagedReadPathsOnly.When(true).Set():
		v.Remedy = addEntry(f.short(real), allowReadKey, config.Managed)
	case denial.at == f.hidden.key(real):
		v.Remedy = message.New("grant.remove-entry") // a grant of the very path would contradict it
	case f.shielded.covers(real) || denial.Value == f.blockOutside:
		v.Remedy, v.Grant = addEntry(f.short(real), allowReadKey, config.User), f.short(real)
	default:
		v.Remedy, v.Grant = addEntry(f.short(real), allowReadKey, config.Project), f.short(real)
	}
	return v
}

// refuseWrite is the verdict on a path outside every writable folder.
func (f *Files) refuseWrite(real string) Verdict {
	a, v := f.access, Verdict{Decision: Deny, Origin: Origin{Default: WritesClosed}}
	if grant := f.missing.narrowest(real); grant.found() {
		v.Remedy = message.New("grant.create-first", message.Text("path", f.short(grant.Path)))
		return v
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
	v.Remedy, v.Grant = addEntry(f.short(target), allowWriteKey, scope), f.short(target)
	if !f.disk().Exists(target) && a.linux() {
		v.Remedy = message.New("grant.and-create", message.Part("remedy", v.Remedy))
	}
	return v
}

func (h *Hosts) remedy(host string, port int) (remedy message.Message, grant string) {
	if !isLoopback(host) {
		port = 0 // only on this machine is each port another service
	}
	entry := HostPattern{host, port}.String()
	switch {
	case h.managedOnly && len(h.access.profile.Names) > 0 && h.access.profile.Subject == ClaudeChild:
		return message.Message{}, entry // for ByName, whose grants that lock does not cover
	case h.managedOnly:
		return addEntry(entry, allowHostKey, config.Managed), ""
	case !h.TakesLocalHosts():
		return addEntry(entry, allowHostKey, config.User), entry
	}
	return addEntry(entry, allowHostKey, config.Project), entry
}

// short spells a path as a setting would.
func (f *Files) short(p string) string {
	if home := f.access.settings.Home; home != "/" && config.Within(p, home) {
		return "~" + p[len(home):]
	}
	return p
}
