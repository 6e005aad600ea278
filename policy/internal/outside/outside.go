// Package outside lists what Claude Code runs beyond the reach of both the sandbox and the rules
// for commands and paths, from every source.
package outside

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"sandline/policy/internal/config"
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
	config.Origin
	Kind Kind
	// Name is the hook's event, the server's or plugin's name, or the helper's key.
	Name string
	// Runs is the command line or URL, with secrets masked.
	Runs string
	// Hook is set for a hook, and Matcher says which tools it is for.
	Hook    *config.Hook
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

// List gives everything that runs outside, at the start or once its Origin is active. It is
// shared: do not change it.
func List(s *config.Settings) []Item { return config.Derive(s.Session(), list) }

func list(s *config.Settings) []Item {
	var items []Item
	for _, h := range s.Hooks() {
		if !h.AsksModel() {
			items = append(items, Item{Origin: h.Origin, Kind: Hook, Name: h.Event, Runs: runs(h.Value), Hook: h, Matcher: h.Matcher.Text(), Value: h.Value})
		}
	}
	for _, h := range s.Helpers() {
		if line := runs(h.Value); line != "" {
			items = append(items, Item{Origin: h.Origin, Kind: Helper, Name: h.Name, Runs: line, Value: h.Value})
		}
	}
	for _, server := range s.MCPServers() {
		items = append(items, Item{Origin: server.Origin, Kind: Server, Name: server.Name, Runs: runs(server.Value),
			NeedsApproval: server.NeedsApproval, Approval: server.Approval, Value: server.Value})
	}
	return append(items, plugins(s)...)
}

// Acting is List without the hook of "init --require", which only refuses prompts.
func Acting(s *config.Settings) []Item {
	return slices.DeleteFunc(slices.Clone(List(s)), func(item Item) bool { return item.Hook != nil && item.Hook.RequiresSandline() })
}

// runs reads what a hook, helper or server runs or calls.
func runs(v config.Value) string {
	words := []string{v.Text() + v.Get("command").Text() + v.Get("url").Text() + v.Get("path").Text()}
	for _, arg := range v.Get("args").Items() {
		words = append(words, arg.Text())
	}
	return secret.Mask(strings.Join(words, " "))
}

// plugins lists those that are turned on. What one runs is listed beside it, unless it is unread.
func plugins(s *config.Settings) []Item {
	var items []Item
	listed := map[string]bool{}
	for _, p := range s.Plugins() {
		listed[p.ID] = true
		items = append(items, Item{Origin: config.Origin{Plugin: p, NeedsTrust: p.NeedsTrust}, Kind: Plugin, Name: p.ID, Value: p.EnabledBy})
	}
	for _, v := range s.Effective().EnabledPlugins {
		if v.Value() != false && !listed[v.Name()] {
			items = append(items, Item{Origin: config.Origin{NeedsTrust: v.File.Scope.InRepository()}, Kind: Plugin, Name: v.Name(), Value: v})
		}
	}
	return items
}
