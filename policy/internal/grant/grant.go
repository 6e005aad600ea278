// Package grant turns merged settings into what a sandboxed command may read, write and reach.
package grant

import (
	"fmt"
	"strings"
	"sync"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/secret"
)

// Access is the boundary of one sandbox. It is safe for concurrent use.
type Access struct {
	settings *config.Settings
	run      bool
	trusted  bool
	addDirs  []string

	files func() *Files
	hosts func() *Hosts

	mu    sync.Mutex
	notes []string
	held  []config.Value
}

// Of gives the access that Claude Code's own sandbox grants in a trusted folder, were it on.
// Where that depends on the moment, as with a granted folder that does not exist yet, it errs
// towards open.
func Of(s *config.Settings) *Access {
	return config.Derive(s, func(s *config.Settings) *Access {
		return (&Access{settings: s, trusted: true}).prepare()
	})
}

// RunOptions are the choices of someone who runs a command.
type RunOptions struct {
	AddDirs []string
	// Trusted is set when a flag or the editor vouches for the folder.
	Trusted bool
}

// ForRun gives the access that sandline's sandbox grants. It errs towards closed.
func ForRun(s *config.Settings, options RunOptions) *Access {
	trusted := options.Trusted || trustRecorded(s)
	return (&Access{settings: s, run: true, trusted: trusted, addDirs: options.AddDirs}).prepare()
}

func (a *Access) prepare() *Access {
	a.files, a.hosts = sync.OnceValue(a.buildFiles), sync.OnceValue(a.buildHosts)
	return a
}

// Files gives the limits on reading and writing.
func (a *Access) Files() *Files { return a.files() }

// Hosts gives the limits on connecting.
func (a *Access) Hosts() *Hosts { return a.hosts() }

// Decision is the answer to a request for access.
type Decision string

const (
	Allow Decision = "allow"
	Ask   Decision = "ask"
	Deny  Decision = "deny"
	// Classifier means that auto mode's model decides.
	Classifier Decision = "classifier"
)

// Verdict is a decision with its cause.
type Verdict struct {
	Decision Decision
	Origin
	// Remedy says which change of settings would allow what was not allowed.
	Remedy string
	// Named is set when an entry names this very host, and not by a wildcard.
	Named bool
}

// Allowed reports whether access needs nobody's approval.
func (v Verdict) Allowed() bool { return v.Decision == Allow }

// Origin says why an entry exists: a value in a settings file, or else a default.
type Origin struct {
	Value   config.Value
	Default Default
}

// Default is a part of the boundary that no setting spells out.
type Default string

const (
	WorkingDirectory Default = "the working directory"
	AddedDirectory   Default = "a directory given with --add-dir"
	TempFolder       Default = "the sandbox's temporary folder"
	ToolFolder       Default = "a scratch folder that is always writable"
	SharedGitFolder  Default = "the git folder that this worktree shares"
	ProtectedPath    Default = "a protected path"
	NewRepository    Default = "no repository may be created in the working directory itself"
	CredentialStore  Default = "a credential store, hidden by default"
	ClaudeState      Default = "Claude Code's private state"
	PublicSSHFile    Default = "a public SSH file"
	NeededByTools    Default = "configuration that git and Claude Code need"
	ReadsOpen        Default = "reading is open by default"
	WritesClosed     Default = "outside every writable folder"
	UnlistedHost     Default = "the host is on no list"
	BypassMode       Default = "bypassPermissions mode allows unlisted hosts"
	RefusingMode     Default = "this permission mode refuses unlisted hosts"
)

// Rule quotes the setting, with secrets masked, or describes the default.
func (o Origin) Rule() string {
	if !o.Value.Set() {
		return string(o.Default)
	}
	return strings.Join(o.Value.Path(), ".") + " " + secret.Mask(jsontree.Format(o.Value.Node))
}

func (o Origin) inRepository() bool { return o.Value.Set() && o.Value.File.Scope.InRepository() }

func place(v config.Value) string {
	line, _ := v.File.Position(v.Start)
	return fmt.Sprintf("%s:%d", v.File.Path, line)
}

func (a *Access) linux() bool { return a.settings.OS == "linux" }
