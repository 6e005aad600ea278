// Package schema knows the shape of Claude Code's settings files and of
// .mcp.json: one static table of keys, and what each kind of fault costs.
package schema

import (
	"cmp"
	"slices"

	"sandline/policy/internal/release"
	"sandline/policy/message"
)

// Release is the version of Claude Code that the table describes.
const Release = string(release.Newest)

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

func (s Scopes) String() string { return s.Message().String() }

// Message lists the scopes as a noun phrase: "managed or user settings".
func (s Scopes) Message() message.Message {
	if s == Flag {
		return message.New("schema.flag")
	}
	return message.New("schema.scopes", message.Part("scopes", anyOf(selected(s, []Scopes{Managed, Local, Project, User},
		message.New("schema.managed"), message.New("schema.local"), message.New("schema.project"), message.New("schema.user")))))
}

// Names gives the scopes that are files, from the highest rank down.
func (s Scopes) Names() []string {
	return selected(s, []Scopes{Managed, Local, Project, User}, "managed", "local", "project", "user")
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

// Has reports whether the set holds "linux", "macos" or "windows".
func (p Platforms) Has(os string) bool {
	return slices.Contains(selected(p, []Platforms{Linux, MacOS, Windows}, "linux", "macos", "windows"), os)
}

func (p Platforms) String() string { return p.Message().String() }

// Message lists the platforms as a noun phrase: "Linux or macOS".
func (p Platforms) Message() message.Message {
	return anyOf(message.Each(selected(p, []Platforms{Linux, MacOS, Windows}, "Linux", "macOS", "Windows"), message.Verbatim))
}

// Key is one row of the table. Values are written as JSON text.
type Key struct {
	Name string
	Type *Type
	// Entry names the description in the catalogue, if another key has the same Name.
	Entry   string
	Default string

	Only       Scopes    // where it counts; zero is anywhere
	OS         Platforms // where it has an effect; zero is everywhere
	Wins       string    // a value that holds whatever higher files say
	Loosens    string    // a repository's value that counts for nothing once the sandbox is required; AnyValue for all
	MacProject bool      // a repository may set it after all, on macOS, when it alone sets up a sandbox that covers everything
	AliasOf    string    // the key that it stands for, unless the file has that one too
	Deprecated bool
	Bearing    Bearing

	Required bool
	Lenient  bool   // a bad value costs only itself, not the file
	Nullable bool   // null reads as absent
	Strict   string // what a bad value turns into in managed settings
}

// Bearing says whether a key bears on what the agent can do, and if so whether sandline's answers
// take it in. It covers the keys below it, unless they are settings blocks of their own.
type Bearing uint8

// The bearings. Keys for models, features and the interface go unmarked.
const (
	unmarked Bearing = iota
	// NoBearing keys change no answer.
	NoBearing
	Modelled
	// Unmodelled keys give a caveat when they are set.
	Unmodelled
)

// AnyValue stands for every value in Key.Loosens.
const AnyValue = "*"

// Description says what the key does, in whole sentences.
func (k *Key) Description() message.Message { return message.Keyed("keys", cmp.Or(k.Entry, k.Name)) }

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

// selected gives the items whose bit is in the set.
func selected[T ~uint8, Item any](set T, bits []T, items ...Item) []Item {
	var present []Item
	for i, bit := range bits {
		if set&bit != 0 {
			present = append(present, items[i])
		}
	}
	return present
}

// anyOf joins alternatives: "a, b or c".
func anyOf(items []message.Message) message.Message {
	return message.New("schema.choices", message.Choices("items", items))
}
