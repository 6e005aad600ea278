package config

import (
	"slices"
	"strings"

	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/release"
	"sandline/policy/internal/schema"
	"sandline/policy/message"
)

// AdminRequired gives the managed value that makes the sandbox a requirement, if there is one.
// A repository then cannot loosen it. It does not turn the sandbox on.
func (s *Settings) AdminRequired() Value {
	if !s.Has(release.RepositoryCannotLoosen) {
		return Value{}
	}
	if retry := s.highest("sandbox.allowUnsandboxedCommands", schema.Managed); retry.Set() && !retry.Bool {
		return retry
	}
	return s.whenOn("sandbox.network.allowManagedDomainsOnly")
}

// highest gives the value that would win if only files of these scopes existed.
func (s *Settings) highest(key string, scopes schema.Scopes) Value {
	for _, f := range s.InForce(SettingsFile) {
		if v := f.Kept(key); v.Set() && f.Scope.Bit()&scopes != 0 && s.outranking[f] == nil {
			return v
		}
	}
	return Value{}
}

// whenOn gives the value that turns a switch on, or the zero Value.
func (s *Settings) whenOn(key string) Value {
	if v := s.winnerOf(key); v.Set() && v.Bool {
		return v
	}
	return Value{}
}

// managedLock finds what keeps every file but the managed ones from setting a key.
func (s *Settings) managedLock(key string, v Value) Exclusion {
	var by Value
	if lock := lockOf(key); lock != "" {
		by = s.whenOn(lock)
	}
	switch {
	case by.Set():
	case key == "hooks" || strings.HasPrefix(key, "hooks."):
		by = s.pluginsOnly("hooks")
	case key == "sandbox.filesystem.disabled" && v.Bool:
		by = s.managedFileLimits()
	case key == "sandbox.limits" && v.Text() == "network":
		by = s.highest("sandbox", schema.Managed)
	}
	return excludedBy(by, "managed-alone", schema.Managed)
}

func lockOf(key string) string {
	switch key {
	case "permissions.allow", "permissions.ask", "permissions.deny":
		return "allowManagedPermissionRulesOnly"
	case "sandbox.network.allowedDomains", "sandbox.network.allow", "sandbox.network.allowLocalPorts",
		"sandbox.network.httpProxyPort", "sandbox.network.socksProxyPort":
		return "sandbox.network.allowManagedDomainsOnly"
	case "sandbox.filesystem.allowRead":
		return "sandbox.filesystem.allowManagedReadPathsOnly"
	case "sandbox.excludedCommands":
		return "sandbox.allowManagedExcludedCommandsOnly"
	case "allowedMcpServers":
		return "allowManagedMcpServersOnly"
	}
	switch top, _, _ := strings.Cut(key, "."); top {
	case "hooks", "statusLine", "subagentStatusLine", "fileSuggestion":
		return "allowManagedHooksOnly"
	}
	return ""
}

func (s *Settings) pluginsOnly(surface string) Value {
	v := s.winnerOf("strictPluginOnlyCustomization")
	if v.Set() && (v.Bool || slices.ContainsFunc(v.Items(), func(n *jsontree.Node) bool { return n.Text() == surface })) {
		return v
	}
	return Value{}
}

func (s *Settings) managedFileLimits() Value {
	if v := s.highest("sandbox.filesystem", schema.Managed); v.Set() {
		return v
	}
	if v := s.highest("sandbox.credentials.preset", schema.Managed); v.Text() == "standard" {
		return v
	}
	return s.managedItem("sandbox.credentials.files", func(v Value) bool { return v.Get("mode").Text() == "deny" })
}

func (s *Settings) managedItem(key string, match func(Value) bool) Value {
	for _, item := range s.itemsOf(key) {
		if item.File.Scope == Managed && match(item) {
			return item
		}
	}
	return Value{}
}

// repositoryLimit finds what keeps a project or local file from giving a key this value.
func (s *Settings) repositoryLimit(key string, row *schema.Key, v Value) Exclusion {
	const noLoosening = "no-loosening"
	if row.Loosens == schema.AnyValue || row.Loosens == "true" && v.Bool {
		if by := s.AdminRequired(); by.Set() {
			return excludedBy(by, noLoosening, 0)
		}
	}
	if !s.Has(release.RepositoryCannotLoosen) && strings.HasPrefix(key, "sandbox.") && !strings.HasPrefix(key, "sandbox.filesystem.") {
		return Exclusion{}
	}
	switch key {
	case "permissions.defaultMode":
		if s.isPersonalMode(v) {
			return exclude(message.New("scope.personal-mode"), Value{}, 0)
		}
		if top := s.highest(key, schema.Repository); s.isPersonalMode(top) {
			return excludedBy(top, "overridden-mode", 0)
		}
	case "sandbox.enabled", "sandbox.failIfUnavailable":
		if above := s.highest(key, schema.Personal); !v.Bool && above.Set() && above.Bool {
			return excludedBy(s.AdminRequired(), noLoosening, 0)
		}
	case "sandbox.allowUnsandboxedCommands":
		if above := s.highest(key, schema.Personal); v.Bool && above.Set() && !above.Bool {
			return excludedBy(above, "stays-false", 0)
		}
	case "sandbox.network.allowedDomains":
		return excludedBy(s.whenOn("sandbox.network.strictAllowlist"), "no-hosts", 0)
	case "sandbox.network.httpProxyPort", "sandbox.network.socksProxyPort":
		return excludedBy(s.hostLimit(), "no-proxy", 0)
	case "sandbox.filesystem.allowRead", "sandbox.filesystem.allowWrite", "sandbox.filesystem.allow":
		if block := s.whenOn("permissions.blockReadsOutsideWorkingDirectories"); block.Set() && s.Shared(v.File) {
			return excludedBy(block, "no-paths", 0)
		}
	}
	return Exclusion{}
}

func (s *Settings) isPersonalMode(v Value) bool {
	return v.Text() == "auto" || v.Text() == "bypassPermissions" && s.Has(release.RepositoryCannotBypass)
}

// hostLimit gives a limit on hosts, set above the repository, that another proxy would evade.
func (s *Settings) hostLimit() Value {
	if v := s.whenOn("sandbox.network.strictAllowlist"); v.Set() {
		return v
	}
	for _, key := range []string{"sandbox.network.deniedDomains", "sandbox.network.deny", "sandbox.network.ask"} {
		if v := s.managedItem(key, func(Value) bool { return true }); v.Set() {
			return v
		}
	}
	return s.managedItem("permissions.deny", func(v Value) bool { return strings.HasPrefix(v.Text(), "WebFetch(domain:") })
}

// excludedBy words an effect by its entry in the catalogue of locks.
func excludedBy(by Value, effect string, counts schema.Scopes) Exclusion {
	if !by.Set() {
		return Exclusion{}
	}
	path := by.Path()
	return exclude(message.Keyed("lock", effect, message.Text("key", path[len(path)-1]), message.Part("scope", by.File.Scope.Message())), by, counts)
}
