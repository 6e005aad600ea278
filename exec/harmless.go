package exec

import (
	"path"
	"slices"
	"strings"

	"sandline/exec/event"
)

// harmlessInHome are the files and folders that tools write for their own
// convenience, and do well without. Each is a pattern below the home folder.
var harmlessInHome = [...]string{
	".*_history", ".*_history.*", ".*_history-*", ".lesshs*", ".local/state/lesshs*", ".local/share/fish/fish_history*",
	".viminf*", ".local/state/nvim", ".wget-hsts", ".zcompdump*", ".zsh_sessions", ".bash_sessions",
	".config/go/telemetry", "Library/Application Support/go/telemetry",
	".npm/_logs", ".npm/_update-notifier-last-checked", ".config/configstore/update-notifier-*", ".cache/pip/selfcheck",
	".cache/fontconfig", ".fontconfig", ".cache/dconf", ".cache/mesa_shader_cache*", ".pki", ".local/share/pki",
}

// harmlessAnywhere start the names of Python's bytecode, Java's counters, and the caches of xcrun and of fonts.
var harmlessAnywhere = [...]string{"__pycache__", "hsperfdata_", "xcrun_db", "var/cache/fontconfig"}

// browserHosts are those that Chrome calls of its own accord, for updates and suggestions.
var browserHosts = [...]string{
	"clients2.google.com", "android.clients.google.com", "mtalk.google.com", "redirector.gvt1.com", "update.googleapis.com",
	"clientservices.googleapis.com", "content-autofill.googleapis.com", "optimizationguide-pa.googleapis.com",
	"safebrowsingohttpgateway.googleapis.com",
}

// claudeHosts are those of Claude Code's telemetry and updates. Any other program may have a use for them.
var claudeHosts = [...]string{"datadoghq.com", "sentry.io", "statsig.anthropic.com", "downloads.claude.ai"}

// isBackgroundHost tells whether the program calls a host unasked, and does well without it. Unless a
// setting allows such a host, it is refused with no question and no note.
func (r *running) isBackgroundHost(host string) bool {
	isIn := func(domain string) bool { return host == domain || strings.HasSuffix(host, "."+domain) }
	return slices.ContainsFunc(browserHosts[:], isIn) || r.source == event.FromClaude && slices.ContainsFunc(claudeHosts[:], isIn)
}

// telemetryParents are the folders that every run of Go tries to create where they are missing.
var telemetryParents = [...]string{".config", ".config/go", "Library/Application Support/go"}

// isHarmless tells whether a tool that cannot write the file carries on as usual.
func isHarmless(file, home string) bool {
	if slices.ContainsFunc(harmlessAnywhere[:], func(name string) bool { return strings.Contains(file, "/"+name) }) {
		return true
	}
	name, inHome := strings.CutPrefix(file, home+"/")
	return inHome && (slices.Contains(telemetryParents[:], name) ||
		slices.ContainsFunc(harmlessInHome[:], func(pattern string) bool { return Covers(pattern, name) }))
}

// Covers tells whether a pattern matches a path or a folder above it.
func Covers(pattern, file string) bool {
	for ; file != "/" && file != "."; file = path.Dir(file) {
		if matched, _ := path.Match(pattern, file); matched {
			return true
		}
	}
	return false
}
