// Package outside lists what settings make Claude Code run beyond the reach of both the sandbox and
// the rules for commands and paths.
package outside

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/secret"
)

// Kind is what sort of thing runs outside.
type Kind string

const (
	Hook   Kind = "hook"
	Server Kind = "mcp-server"
	// Helper is a command that Claude Code runs for itself, such as the status line.
	Helper Kind = "helper"
	Plugin Kind = "plugin"
)

// Item is one thing that runs outside.
type Item struct {
	Kind Kind
	// Name is the hook's event, the server's or plugin's name, or the helper's key.
	Name string
	// Runs is the command line or URL, with secrets masked.
	Runs string
	// Matcher says which tools a hook is for.
	Matcher string
	// NeedsApproval is set for a repository's server that starts only once someone accepts it.
	NeedsApproval bool
	// Approval is the setting that accepts a repository's server in advance.
	Approval config.Value
	Value    config.Value
}

// Identity is equal for items that run the same thing in the same way. It may hold secrets.
func (item Item) Identity() string {
	definition := item.Value.Value()
	if members, isObject := definition.(map[string]any); isObject {
		maps.DeleteFunc(members, func(key string, value any) bool {
			return key == "timeout" || key == "statusMessage" || key == "padding" || key == "description" || value == "stdio"
		})
	}
	text, _ := json.Marshal(definition) // it sorts keys
	return string(text)
}

// Declared gives what the settings files and .mcp.json have run outside. It is shared: do not change it.
func Declared(s *config.Settings) []Item {
	return config.Derive(s, func(s *config.Settings) []Item {
		return slices.Concat(hooks(s), helpers(s), servers(s), plugins(s))
	})
}

// List is Declared and the user's own MCP servers, for which it reads a file that can be large.
func List(s *config.Settings) []Item {
	return slices.Concat(Declared(s), serverItems(personalServers(s)))
}

// runs reads what a hook, helper or server runs or calls.
func runs(v config.Value) string {
	words := []string{v.Text() + v.Get("command").Text() + v.Get("url").Text() + v.Get("path").Text()}
	for _, arg := range v.Get("args").Items() {
		words = append(words, arg.Text())
	}
	return secret.Mask(strings.Join(words, " "))
}

// disabled reports whether disableAllHooks covers a value. Only managed settings can turn off their own.
func disabled(s *config.Settings, v config.Value) bool {
	off, by := s.Bool("disableAllHooks")
	return off && (v.File.Scope != config.Managed || by.File.Scope == config.Managed)
}

func hooks(s *config.Settings) []Item {
	var items []Item
	for _, events := range s.Values("hooks") {
		if disabled(s, events) {
			continue
		}
		for _, event := range events.Members() {
			for _, group := range event.Items() {
				for _, hook := range group.Get("hooks").Items() {
					v := config.Value{File: events.File, Node: hook}
					// The other types only put a question to a model.
					if kind := hook.Get("type").Text(); kind != "prompt" && kind != "agent" {
						items = append(items, Item{Kind: Hook, Name: event.Name(), Runs: runs(v), Matcher: group.Get("matcher").Text(), Value: v})
					}
				}
			}
		}
	}
	return items
}

func helpers(s *config.Settings) []Item {
	var items []Item
	add := func(key string, offWithHooks bool) {
		if v := s.Get(key); v.Set() && runs(v) != "" && (!offWithHooks || !disabled(s, v)) {
			items = append(items, Item{Kind: Helper, Name: key, Runs: runs(v), Value: v})
		}
	}
	for _, key := range []string{"statusLine", "subagentStatusLine", "fileSuggestion"} {
		add(key, true)
	}
	for _, key := range []string{"apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "otelHeadersHelper",
		"proxyAuthHelper", "customHeadersHelper", "processWrapper", "policyHelper"} {
		add(key, false)
	}
	return items
}

func servers(s *config.Settings) []Item {
	entry := func(key, name string) config.Value {
		names := s.List(key)
		if i := slices.IndexFunc(names, func(v config.Value) bool { return v.Text() == name }); i >= 0 {
			return names[i]
		}
		return config.Value{}
	}
	var items []Item
	for _, v := range s.Servers() {
		item := Item{Kind: Server, Name: v.Name(), Runs: runs(v), Value: v}
		if v.File.Scope.InRepository() {
			if entry("disabledMcpjsonServers", item.Name).Set() {
				continue
			}
			item.Approval = entry("enabledMcpjsonServers", item.Name)
			if all, by := s.Bool("enableAllProjectMcpServers"); all {
				item.Approval = by
			}
			item.NeedsApproval = !item.Approval.Set()
		}
		items = append(items, item)
	}
	return append(items, serverItems(s.Members("managedMcpServers"))...)
}

func serverItems(definitions []config.Value) []Item {
	var items []Item
	for _, v := range definitions {
		items = append(items, Item{Kind: Server, Name: v.Name(), Runs: runs(v), Value: v})
	}
	return items
}

// personalServers are those added with "claude mcp add", which are kept apart from the settings.
func personalServers(s *config.Settings) []config.Value {
	if s.RepoOnly || s.LooseFile != "" {
		return nil
	}
	text, err := s.Disk.ReadFile(grant.RecordFile(s))
	if err != nil {
		return nil
	}
	file := &config.File{Path: grant.RecordFile(s), Kind: config.MCPFile, Scope: config.User, Text: text, Tree: jsontree.Parse(text)}
	holders := []*jsontree.Node{file.Tree.Root}
	for _, dir := range slices.Compact([]string{s.Dir, s.Repository.MainRoot}) {
		holders = append(holders, file.Tree.Root.Get("projects", dir))
	}
	var found []config.Value
	for _, holder := range holders {
		for _, server := range holder.Get("mcpServers").Members() {
			found = append(found, config.Value{File: file, Node: server})
		}
	}
	return found
}

func plugins(s *config.Settings) []Item {
	var items []Item
	for _, v := range s.Members("enabledPlugins") {
		if v.Value() != false {
			items = append(items, Item{Kind: Plugin, Name: v.Name(), Value: v})
		}
	}
	return items
}
