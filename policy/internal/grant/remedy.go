package grant

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/message"
)

const (
	allowReadKey = "sandbox.filesystem.allowRead"
	allowHostKey = "sandbox.network.allowedDomains"
)

// askAdministrator is the advice where only managed settings can add an entry to a list.
func askAdministrator(entry, key string) message.Message {
	return message.New("grant.add-managed", message.Text("entry", strconv.Quote(entry)), message.Text("key", key))
}

func (f *Files) refuseRead(real string, denial match) Verdict {
	v := Verdict{Decision: Deny, Origin: denial.Origin}
	switch meant := f.deliberateDenial(denial); {
	case meant.found() && f.access.enforced():
		v.Origin, v.Remedy = meant.Origin, message.New("grant.remove-entry")
		// The app needs its .env file, and removing the pattern would give every one to every command.
		if meant.Glob != "" && strings.HasPrefix(path.Base(meant.at), ".env") && meant.at == f.hidden.key(real) && !f.sealed.covers(real) {
			v.Remedy = message.New("grant.for-one-command", message.Text("path", message.ShellWord(f.access.settings.Short(real))))
		}
	case f.access.enforced() && (denial.Default == CredentialStore || denial.Default == PrivateStore) && !f.sealed.covers(real) && !f.isClaudes(real):
		v.Remedy = message.New("secrets.allow-read", message.Text("path", f.short(real)))
	case denial.Default == CredentialStore || denial.Default == PrivateStore || denial.Default == ClaudeState:
		v.Remedy = message.New("grant.read-outside")
	case f.sealed.covers(real):
		v.Remedy = message.New("grant.remove-entry")
	case f.access.effective.Sandbox.Filesystem.ManagedReadPathsOnly.When(true).Set():
		v.Remedy = askAdministrator(f.short(real), allowReadKey)
	case denial.at == f.hidden.key(real):
		v.Remedy = message.New("grant.remove-entry") // a grant of the very path would contradict it
	default:
		v.Grant = f.short(real)
	}
	return v
}

// deliberateDenial finds, from the narrowest denial outwards, a setting that is aimed at the path. One
// that closes the home folder, or another folder round the project, is meant to have exceptions.
func (f *Files) deliberateDenial(denial match) match {
	surrounds := func(dir string) bool {
		return config.Within(f.hidden.key(f.disk().Resolve(f.access.settings.Home)), dir) || config.Within(f.hidden.key(f.dir), dir)
	}
	for ; denial.found() && denial.at != "/"; denial = f.hidden.narrowest(path.Dir(denial.at)) {
		if denial.Value.Set() && denial.Value != f.blockOutside && !surrounds(denial.at) {
			return denial
		}
	}
	return match{}
}

// IsSharedTemp reports whether a folder is one where every program keeps its temporary files.
func IsSharedTemp(dir string) bool {
	return slices.Contains([]string{"/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp"}, dir)
}

// refuseWrite is the verdict on a path outside every writable folder.
func (f *Files) refuseWrite(real string) Verdict {
	v := Verdict{Decision: Deny, Origin: Origin{Default: WritesClosed}}
	if grant := f.missing.narrowest(real); grant.found() {
		v.Remedy = message.New("grant.create-first", message.Text("path", f.short(grant.Path)))
		return v
	}
	// With its own folder alone, git would fail halfway through a checkout, and undo would not cover it.
	if s := f.access.settings; f.access.enforced() && s.Top() != s.Dir && s.Top() != s.Home && config.Within(real, f.disk().Resolve(s.Repository.CommonDir)) {
		v.Remedy = message.New("grant.add-top", message.Text("path", message.ShellWord(s.Top())))
		return v
	}
	if IsSharedTemp(path.Dir(real)) && !f.disk().Exists(real) {
		v.Remedy = message.New("grant.use-tmpdir")
	}
	v.Grant = f.short(real)
	return v
}

func (h *Hosts) remedy(host string, port int) (remedy message.Message, grant string) {
	if !isLoopback(host) {
		port = 0 // only on this machine is each port another service
	}
	entry := HostPattern{host, port}.String()
	if h.managedOnly && h.access.Grantee() == "" { // that lock does not cover a grant by name
		return askAdministrator(entry, allowHostKey), ""
	}
	return message.Message{}, entry
}

// short spells a path as a setting would.
func (f *Files) short(p string) string { return message.FromHome(p, f.access.settings.Home) }
