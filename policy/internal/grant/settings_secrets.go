package grant

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/credential"
	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
)

// settingsCopies covers the secrets in Claude Code's own settings. These get a copy in the project
// too, since commands cannot write them, and git inside passes over a file that is masked.
func (a *Access) settingsCopies() []Copy {
	f := a.Files()
	if a.profile.Subject == ClaudeItself {
		return nil
	}
	return slices.DeleteFunc(a.SettingsWithSecrets(), func(c Copy) bool { return !f.Read(c.Path).Allowed() || f.Write(c.Path).Allowed() })
}

// SettingsWithSecrets lists the files of settings and of servers that hold a secret in "env" or in a
// server's "headers". It leaves out those that come with the repository, for all to read.
func (a *Access) SettingsWithSecrets() (files []Copy) {
	if !a.hidesStores() {
		return nil
	}
	for _, file := range config.Derive(a.settings.Session(), settingsInReach) {
		t := credential.Template{Text: file.Text}
		for _, member := range variablesIn(file.Tree.Root) {
			if v, isSecret := a.secretVariable(member.Name(), member.Text()); isSecret && !v.Visible && slices.ContainsFunc(v.Holes, isSpelledOut) {
				t.Mark(credential.Hole{Start: member.Start + 1, End: member.End - 1, Secret: credential.Secret{Name: v.Name, Value: v.Text}})
			}
		}
		if len(t.Holes) > 0 && !comesWithRepository(a.settings, file) {
			files = append(files, Copy{credential.Store{Path: file.Path, Kind: credential.Startup}, t})
		}
	}
	return files
}

type settingsFiles []*config.File

// settingsInReach adds to the session's own files those that a flag has left out, and the local
// settings of the project's other checkouts.
func settingsInReach(s *config.Settings) (files settingsFiles) {
	for _, file := range s.Files {
		if (file.Kind == config.SettingsFile || file.Kind == config.MCPFile) && !file.Embedded && file.Path != s.StatePath() {
			files = append(files, file)
		}
	}
	others := []string{path.Join(s.ConfigDir, "settings.json")}
	for _, top := range append([]string{s.Dir}, s.Checkouts()...) {
		others = append(others, path.Join(top, ".claude/settings.local.json"))
	}
	for _, name := range others {
		if slices.ContainsFunc(files, func(known *config.File) bool { return known.Path == name }) {
			continue
		}
		if text, err := s.Disk.ReadFile(name); err == nil {
			files = append(files, &config.File{Path: name, Scope: config.Local, Text: text, Tree: jsontree.Parse(text)})
		}
	}
	return files
}

func variablesIn(root *jsontree.Node) []*jsontree.Node {
	members := slices.Clone(root.Get("env").Members())
	for _, server := range root.Get("mcpServers").Members() {
		members = slices.Concat(members, server.Get("env").Members(), server.Get("headers").Members())
	}
	return members
}

// isSpelledOut is false for a value such as "Bearer ${TOKEN}", whose secret is kept elsewhere.
func isSpelledOut(hole credential.Hole) bool {
	return !strings.Contains(hole.Value, "${") || strings.Contains(hole.Value, ":-") && !strings.HasSuffix(hole.Value, ":-}")
}

// comesWithRepository reports whether a file is one of the project's shared ones, and git tracks it.
func comesWithRepository(s *config.Settings, file *config.File) bool {
	return file.Scope == config.Project && config.Derive(s.Session(), findTrackedSettings)[file.Path]
}

type trackedSettings map[string]bool

func findTrackedSettings(s *config.Settings) trackedSettings {
	found := trackedSettings{}
	for name := range s.Tracked() {
		if base := path.Base(name); base == "settings.json" || base == ".mcp.json" {
			found[path.Join(s.Repository.Root, name)] = true
		}
	}
	return found
}
