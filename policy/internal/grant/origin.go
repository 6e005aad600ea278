package grant

import (
	"fmt"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/secret"
	"sandline/policy/message"
)

// Origin says why an entry exists: a value in a settings file, or else a default.
type Origin struct {
	Value   config.Value
	Default Default
}

// Default is a part of the boundary that no setting spells out. Its value names its entry in the
// catalogue file "defaults".
type Default string

const (
	WorkingDirectory Default = "working-directory"
	AddedDirectory   Default = "added-directory"
	TempFolder       Default = "temp-folder"
	ToolFolder       Default = "tool-folder"
	SharedGitFolder  Default = "shared-git-folder"
	ProtectedPath    Default = "protected-path"
	NewRepository    Default = "new-repository"
	GitTarget        Default = "git-target"
	CredentialStore  Default = "credential-store"
	PrivateStore     Default = "private-store"
	ClaudeState      Default = "claude-state"
	PublicSSHFile    Default = "public-ssh-file"
	NeededByTools    Default = "needed-by-tools"
	ReadsOpen        Default = "reads-open"
	WritesClosed     Default = "writes-closed"
	SessionState     Default = "session-state"
	ProviderHost     Default = "provider-host"
	UnlistedHost     Default = "unlisted-host"
	UnlistedSocket   Default = "unlisted-socket"
	BypassMode       Default = "bypass-mode"
	RefusingMode     Default = "refusing-mode"
)

// Message quotes the setting, or describes the default.
func (o Origin) Message() message.Message {
	switch {
	case o.Value.Set():
		return message.Verbatim(o.Rule())
	case o.Default == "":
		return message.Message{}
	}
	return message.Keyed("defaults", string(o.Default))
}

// Rule quotes the setting, with secrets masked, or describes the default in English.
func (o Origin) Rule() string {
	if !o.Value.Set() {
		return o.Message().String()
	}
	return strings.Join(o.Value.Path(), ".") + " " + secret.Mask(jsontree.Format(o.Value.Node))
}

func (o Origin) inRepository() bool { return o.Value.Set() && o.Value.File.Scope.InRepository() }

func place(v config.Value) string {
	line, _ := v.File.Position(v.Start)
	return fmt.Sprintf("%s:%d", v.File.Path, line)
}
