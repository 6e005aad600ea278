package config

import (
	"io/fs"
	"slices"
	"strings"

	"sandline/policy/internal/flags"
	"sandline/policy/internal/jsontree"
	"sandline/policy/message"
)

// FlagsPath stands for the command line wherever a file's path would.
const FlagsPath = "--claude-flags"

// Flags is what Claude Code is started with. A Value is the option's argument or, for an option
// that takes none, the option itself.
type Flags struct {
	// AllowedTools, DisallowedTools and Tools hold one entry each. ToolsFlag is set if --tools
	// limits the built-in tools, perhaps to none.
	AllowedTools, DisallowedTools, Tools []Value
	ToolsFlag                            Value

	PermissionMode, SkipPermissions, PermissionPrompts Value
	Settings, SettingSources, Restricted               Value
	// HostPolicy is --managed-settings, and ActionSettings the "settings" input of a workflow's action.
	HostPolicy, ActionSettings                 Value
	Agent, Agents                              Value
	Bare, SafeMode, NoSkills, StrictMCP, Print Value
	AddDirs, PluginDirs, MCPConfigs            []Value
	// PromptFiles name the files that replace or extend the system prompt.
	PromptFiles []Value
	// Unknown holds options that sandline cannot judge, and words that are filled in later.
	Unknown []Value
	// Headless is set for a start in CI, which has no terminal whatever its options.
	Headless bool

	file *File
}

// ParseFlags reads shell-quoted options from a string value.
func ParseFlags(line Value) Flags {
	words, closed := flags.Words(line.Text(), jsontree.Locate(line.File.Text, line.Node))
	parsed := flagsOf(line.File, words)
	for _, word := range flags.Operands(words) {
		if strings.Contains(word.Str, "${{") {
			parsed.Unknown = append(parsed.Unknown, Value{line.File, word})
		}
	}
	if !closed {
		parsed.Unknown = append(parsed.Unknown, Value{line.File, words[len(words)-1]})
	}
	return parsed
}

func flagsOf(file *File, words []*jsontree.Node) Flags {
	var all Flags
	single := map[string]*Value{
		"permission-mode": &all.PermissionMode, "dangerously-skip-permissions": &all.SkipPermissions, "permission-prompts": &all.PermissionPrompts,
		"settings": &all.Settings, "setting-sources": &all.SettingSources, "restricted": &all.Restricted, "agent": &all.Agent,
		"agents": &all.Agents, "bare": &all.Bare, "safe-mode": &all.SafeMode, "disable-slash-commands": &all.NoSkills,
		"managed-settings": &all.HostPolicy, "strict-mcp-config": &all.StrictMCP, "print": &all.Print, "tools": &all.ToolsFlag,
	}
	toolLists := map[string]*[]Value{"allowedTools": &all.AllowedTools, "disallowedTools": &all.DisallowedTools, "tools": &all.Tools}
	lists := map[string]*[]Value{"add-dir": &all.AddDirs, "plugin-dir": &all.PluginDirs, "mcp-config": &all.MCPConfigs}
	for _, flag := range flags.Parse(words) {
		last := Value{file, flag.Word}
		// A prompt tool answers prompts as a PermissionRequest hook does, and we cannot read it.
		if !flag.Known || slices.Contains([]string{"plugin-url", "permission-prompt-tool", "args-from-env"}, flag.Name) {
			all.Unknown = append(all.Unknown, last)
		}
		if strings.HasSuffix(flag.Name, "system-prompt-file") {
			all.PromptFiles = append(all.PromptFiles, valuesIn(file, flag.Args)...)
		}
		list, tools, one := lists[flag.Name], toolLists[flag.Name], single[flag.Name]
		for _, arg := range flag.Args {
			switch last = (Value{file, arg}); {
			case strings.Contains(arg.Str, "${{") && (list != nil || one != nil || tools != nil && !strings.Contains(arg.Str, "(")):
				all.Unknown, last = append(all.Unknown, last), Value{}
			case list != nil:
				*list = append(*list, last)
			case tools != nil:
				*tools = append(*tools, toolsIn(last)...)
			}
		}
		if one != nil {
			*one = last
		}
	}
	if named(all.Tools, "default").Set() {
		all.ToolsFlag = Value{}
	}
	return all
}

func toolsIn(list Value) []Value {
	if !list.Set() {
		return nil
	}
	return valuesIn(list.File, flags.Tools(list.File.Text, list.Node))
}

func (s *Settings) readFlags() {
	if s.CommandLine != "" {
		line := &jsontree.Node{Kind: jsontree.String, Str: s.CommandLine, End: len(s.CommandLine)}
		file := &File{Path: FlagsPath, Kind: FlagsFile, Scope: Flag, Status: Loaded, Text: line.Str, Tree: &jsontree.Tree{Root: line}}
		s.Flags = ParseFlags(Value{file, line})
		s.Flags.file = file
	}
}

// StartedWith gives the settings as they are for a Claude Code started with other flags, on a
// machine that has only the repository.
func (s *Settings) StartedWith(with Flags) *Settings {
	other := s.Session().fork()
	other.Files, other.Flags, other.RepoOnly, other.outranking = nil, with, true, map[*File]*File{}
	other.Flags.Headless = true
	other.loadFiles()
	return other
}

// WithEveryScope gives the settings as they would be if no flag kept a scope's files from loading.
func (s *Settings) WithEveryScope() *Settings {
	other := s.Session().fork()
	other.Files, other.outranking = nil, map[*File]*File{}
	other.Flags.SettingSources, other.Flags.Restricted = Value{}, Value{}
	other.loadFiles()
	return other
}

// loads reports whether the files of a scope are read.
func (s *Settings) loads(scope Scope) bool {
	switch sources := s.Flags.SettingSources; {
	case s.RepoOnly && (scope == User || scope == Managed):
		return false
	case scope == Managed || scope == Flag:
		return true
	case sources.Set():
		return slices.Contains(strings.Split(strings.ReplaceAll(sources.Str, " ", ""), ","), scope.String()) && !s.Flags.Restricted.Set()
	}
	return !s.Flags.Restricted.Set()
}

// wholeMachine reports whether files from outside the repository are read.
func (s *Settings) wholeMachine() bool { return !s.RepoOnly && s.LooseFile == "" }

// fileOrJSON reads an option's argument, which is JSON or the name of a file.
func (s *Settings) fileOrJSON(arg Value, kind Kind) *File {
	if !strings.HasPrefix(strings.TrimSpace(arg.Str), "{") {
		return s.read(Abs(s.Dir, arg.Str), kind, Flag)
	}
	f := &File{Path: arg.File.Path, Kind: kind, Scope: Flag, Text: arg.File.Text, Embedded: true, Tree: jsontree.ParseWithin(arg.File.Text, arg.Node)}
	kind.source().parse(f)
	return f
}

func (s *Settings) loadFlagSettings(arg Value) {
	if !arg.Set() {
		return
	}
	f := s.fileOrJSON(arg, SettingsFile)
	if f.Status == Absent {
		f = &File{Path: f.Path, Kind: SettingsFile, Scope: Flag, Status: Fatal, ReadError: fs.ErrNotExist, Tree: f.Tree}
	}
	s.Files = append(s.Files, f)
}

func findInFlags(f *finder) {
	if f.Flags.file != nil {
		f.files = append(f.files, f.Flags.file)
	}
	for _, word := range f.Flags.Unknown {
		f.miss(word, message.New("source.unknown-flag", message.Code("flag", word.Str)))
	}
	f.findUnjudgedHostPolicy()
	for _, arg := range f.Flags.MCPConfigs {
		f.addServers(f.openArgument(arg, PluginServersFile).Value("mcpServers"), Origin{})
	}
}

// openArgument is fileOrJSON for what a session goes on without, so that its absence must be named.
func (f *finder) openArgument(arg Value, kind Kind) *File {
	file := f.fileOrJSON(arg, kind)
	if !file.Embedded {
		f.open(file.Path, kind, Flag)
	}
	if file.Status != Loaded {
		f.miss(arg, message.New("source.bad-argument", message.Code("argument", arg.Str)))
	}
	return file
}
