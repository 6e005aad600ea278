// Package schema knows the shape of Claude Code's settings files and of
// .mcp.json: one static table of keys, and what each kind of fault costs.
package schema

import (
	"slices"
	"strings"
)

// Release is the version of Claude Code that the table describes.
const Release = "2.1.358"

// Scopes is a set of places that settings come from.
type Scopes uint8

// The scopes. Flag is Claude Code's --settings option, which is never a file we load.
const (
	Managed Scopes = 1 << iota
	Flag
	User
	Project
	Local

	Repository = Project | Local
	Personal   = Managed | Flag | User // out of a repository's reach
	Anywhere   = Personal | Repository
)

// String lists the scopes in words: "managed or user settings".
func (s Scopes) String() string {
	if s == Flag {
		return "the --settings option"
	}
	return orList(s.Names()) + " settings"
}

// Names gives the scopes that are files, from the highest rank down.
func (s Scopes) Names() []string {
	return bitNames(s, []Scopes{Managed, Local, Project, User}, "managed", "local", "project", "user")
}

// Platforms is a set of operating systems.
type Platforms uint8

// The platforms. Linux includes WSL.
const (
	Linux Platforms = 1 << iota
	MacOS
	Windows

	Everywhere = Linux | MacOS | Windows
)

// String lists the platforms in words: "Linux or macOS".
func (p Platforms) String() string {
	return orList(bitNames(p, []Platforms{Linux, MacOS, Windows}, "Linux", "macOS", "Windows"))
}

// Key is one row of the table. Values are written as JSON text.
type Key struct {
	Name    string
	Type    *Type
	Doc     string
	Default string

	Only       Scopes    // where it counts; zero is anywhere
	OS         Platforms // where it has an effect; zero is everywhere
	Wins       string    // a value that holds whatever higher files say
	Loosens    string    // a repository's value that counts for nothing once the sandbox is required; AnyValue for all
	MacProject bool      // a repository may set it after all, on macOS, when it alone sets up a sandbox that covers everything
	AliasOf    string    // the key that it stands for, unless the file has that one too
	Deprecated bool

	Required bool
	Lenient  bool   // a bad value costs only itself, not the file
	Nullable bool   // null reads as absent
	Strict   string // what a bad value turns into in managed settings
}

// AnyValue stands for every value in Key.Loosens.
const AnyValue = "*"

// Scopes gives the scopes in which the key counts.
func (k *Key) Scopes() Scopes {
	if k.Only == 0 {
		return Anywhere
	}
	return k.Only
}

// Platforms gives the systems on which the key has an effect.
func (k *Key) Platforms() Platforms {
	if k.OS == 0 {
		return Everywhere
	}
	return k.OS
}

// Settings is the type of a whole settings file.
func Settings() *Type { return &settingsFile }

// MCP is the type of a whole .mcp.json.
func MCP() *Type { return &mcpFile }

// Lookup finds a setting by its path, or gives nil. Only fixed keys are rows
// of the table: "env" is one, "env", "PATH" is not.
func Lookup(path ...string) *Key {
	var key *Key
	t := Settings()
	for _, name := range path {
		if key = t.Key(name); key == nil {
			return nil
		}
		t = key.Type
	}
	return key
}

// Walk visits every setting, parents first. It does not enter lists or maps.
func Walk(visit func(path []string, key *Key)) { walk(Settings(), nil, visit) }

func walk(t *Type, parent []string, visit func([]string, *Key)) {
	for key := range t.Keys() {
		path := append(slices.Clip(parent), key.Name)
		visit(path, key)
		walk(key.Type, path, visit)
	}
}

func bitNames[T ~uint8](set T, bits []T, names ...string) []string {
	var present []string
	for i, bit := range bits {
		if set&bit != 0 {
			present = append(present, names[i])
		}
	}
	return present
}

func orList(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
}
