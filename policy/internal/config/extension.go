package config

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/frontmatter"
	"sandline/policy/internal/jsontree"
	"sandline/policy/message"
)

// An Extension is a skill, a command or a subagent.
type Extension struct {
	// Kind is SkillFile, CommandFile or AgentFile.
	Kind Kind
	// Name is as it is invoked: "go", "ops:go" or "plugin:go". A skill also answers to Alias, its name field.
	Name, Alias string
	File        *File
	// Fields is its front matter. It is unset if there is none, or if File.Page.Lost says why not.
	Fields Value
	Plugin *Plugin
	// Off says, as a clause, why Claude Code does not load it. OffBy is the cause, if that is written somewhere.
	Off   message.Message
	OffBy Value

	// Allow and Deny are the rules that hold while a skill or command is active. GrantsCancelledBy
	// is the managed setting that takes Allow's effect away.
	Allow, Deny       []*Rule
	GrantsCancelledBy Value
	// AsksFirst is set if the Skill tool needs approval for it. Typing its name never does.
	AsksFirst bool
	// NotForModel and NotForUser are what keeps either from invoking it.
	NotForModel, NotForUser Value
	// Commands are the inline commands that run when it is used, each as Bash would if already allowed.
	Commands []Value

	// Tools are the entries of a subagent's "tools", which limits it only if ToolsField is set.
	// Here and in DisallowedTools, an entry's scope counts for nothing.
	Tools, DisallowedTools []Value
	ToolsField             Value
	// Mode is a subagent's permissionMode, and Preloads names the skills that it starts with.
	Mode     Value
	Preloads []Value
}

// Loaded reports whether Claude Code offers it.
func (e *Extension) Loaded() bool { return e.Off.IsZero() }

// Dir is the folder of its file.
func (e *Extension) Dir() string { return path.Dir(e.File.Path) }

// At is where to point at it as a whole: the first line of its file, or its entry in a JSON file.
func (e *Extension) At() Value {
	if e.File.Page == nil && e.Fields.Set() {
		return e.Fields
	}
	end := strings.IndexAny(e.File.Text, "\r\n")
	if end < 0 {
		end = len(e.File.Text)
	}
	return Value{e.File, &jsontree.Node{End: end}}
}

// Origin is that of its own hooks, servers and references.
func (e *Extension) Origin() Origin {
	needsTrust := e.Plugin != nil && e.Plugin.NeedsTrust || e.Kind == AgentFile && e.File.Scope.InRepository()
	return Origin{e, e.Plugin, needsTrust}
}

// Extensions lists the skills, commands and subagents that Claude Code loads.
func (s *Settings) Extensions() []*Extension {
	return slices.DeleteFunc(s.WrittenExtensions(), func(e *Extension) bool { return !e.Loaded() })
}

// WrittenExtensions also lists those that are shadowed, locked out or broken.
func (s *Settings) WrittenExtensions() []*Extension {
	return slices.Concat(s.found(SkillFile).extensions, s.found(CommandFile).extensions, s.found(AgentFile).extensions)
}

// Skill finds the skill or command that a name invokes, or gives nil.
func (s *Settings) Skill(name string) *Extension {
	first := func(match func(*Extension) bool) *Extension {
		return cmp.Or(firstLoaded(s.found(SkillFile).extensions, match), firstLoaded(s.found(CommandFile).extensions, match))
	}
	name = strings.TrimPrefix(name, "/")
	if e := first(func(e *Extension) bool { return e.Name == name }); e != nil {
		return e
	}
	return first(func(e *Extension) bool { return name != "" && (e.Alias == name || e.Alias == e.Plugin.prefix()+name) })
}

// Agent finds a subagent by name, or gives nil, as it does for those built into Claude Code.
func (s *Settings) Agent(name string) *Extension {
	return firstLoaded(s.found(AgentFile).extensions, func(e *Extension) bool { return e.Name == name })
}

// MainAgent gives the subagent whose tools limit the main session, and the value that names it.
func (s *Settings) MainAgent() (*Extension, Value) {
	for _, name := range []Value{s.Flags.Agent, s.winnerOf("agent")} {
		if name.Set() {
			return s.Agent(name.Text()), name
		}
	}
	for _, p := range s.Plugins() {
		if name := p.mainAgent; name.Set() {
			if own := s.Agent(p.Name + ":" + name.Text()); own != nil {
				return own, name
			}
			return s.Agent(name.Text()), name
		}
	}
	return nil, Value{}
}

func firstLoaded(all []*Extension, match func(*Extension) bool) *Extension {
	if i := slices.IndexFunc(all, func(e *Extension) bool { return e.Loaded() && match(e) }); i >= 0 {
		return all[i]
	}
	return nil
}

func parsePage(f *File) {
	f.Page, f.Status = frontmatter.Remembered(f.Text), Loaded
	if f.Page.Fields != nil {
		f.Tree = &jsontree.Tree{Root: f.Page.Fields}
	}
}

// A home is a folder in which skills, commands, subagents and rules each have a subfolder.
type home struct {
	dir   string
	scope Scope
}

// homes lists the subfolders of one name in the order of the scopes, and the nearest project's first.
func (f *finder) homes(name string, scopes ...Scope) []home {
	var homes []home
	for _, scope := range scopes {
		for _, dir := range f.homesOf(scope, name) {
			h := home{path.Join(dir, name), scope}
			if f.LooseFile == "" && f.loads(scope) && !slices.ContainsFunc(homes, func(other home) bool { return other.dir == h.dir }) {
				homes = append(homes, h)
			}
		}
	}
	return homes
}

func (s *Settings) homesOf(scope Scope, name string) []string {
	var dirs []string
	switch scope {
	case Managed:
		return []string{path.Join(s.ManagedDir, ".claude")}
	case User:
		return []string{s.ConfigDir}
	case Flag:
		for _, added := range s.Flags.AddDirs {
			dirs = append(dirs, path.Join(Abs(s.Dir, added.Str), ".claude"))
		}
		return dirs
	}
	for dir := range Upward(s.Dir) {
		if dir == s.Home {
			break
		}
		if dirs = append(dirs, path.Join(dir, ".claude")); dir == s.Repository.Root || s.RepoOnly && dir == s.Top() {
			break
		}
	}
	// A worktree that lacks the folder borrows its main checkout's.
	if repo := s.Repository; repo.MainRoot != repo.Root && name != "" && !s.Disk.Exists(path.Join(repo.Root, ".claude", name)) {
		dirs = append(dirs, path.Join(repo.MainRoot, ".claude"))
	}
	return dirs
}

// openExtension reads one page, or gives nil if it is absent.
func (f *finder) openExtension(file string, kind Kind, scope Scope, name string, plugin *Plugin) *Extension {
	page := f.open(file, kind, scope)
	if page.Status == Absent {
		return nil
	}
	e := &Extension{Kind: kind, Name: name, File: page, Plugin: plugin}
	if page.Page != nil && page.Page.Fields != nil {
		e.Fields = Value{page, page.Page.Fields}
	}
	return e
}

// admit settles whether an extension loads, given those of higher precedence by name.
func (f *finder) admit(e *Extension, surface string, taken map[string]*Extension) {
	switch only, winner := f.pluginsOnly(surface), taken[e.Name]; {
	case !e.Loaded():
	case only.Set() && e.Plugin == nil && e.File.Scope != Managed:
		e.Off, e.OffBy = message.New("source.plugins-only"), only
	case f.Flags.SafeMode.Set() && e.File.Scope != Managed:
		e.Off, e.OffBy = message.New("source.off-by", message.Code("cause", f.Flags.SafeMode.Str)), f.Flags.SafeMode
	case f.Flags.NoSkills.Set() && e.Kind != AgentFile:
		e.Off, e.OffBy = message.New("source.off-by", message.Code("cause", f.Flags.NoSkills.Str)), f.Flags.NoSkills
	case winner != nil:
		e.Off, e.OffBy = message.New("source.shadowed", message.Code("file", f.Short(winner.File.Path))), winner.At()
	default:
		taken[e.Name] = e
	}
	f.extensions = append(f.extensions, e)
}

// addOwnHooks adds the hooks in an extension's front matter.
func (f *finder) addOwnHooks(e *Extension) {
	scope := e.File.Scope
	if e.Plugin != nil {
		scope = e.Plugin.Scope
	}
	if e.Plugin != nil || scope == Managed || !f.pluginsOnly("hooks").Set() {
		f.addHooks(wellFormedHooks(e.Fields.At("hooks")), e.Origin(), scope)
	}
}

func valuesIn(f *File, nodes []*jsontree.Node) []Value {
	var values []Value
	for _, n := range nodes {
		values = append(values, Value{f, n})
	}
	return values
}

// whenIs gives a front matter switch if it has the value, which may be written as a string.
func whenIs(v Value, want bool) Value {
	if v.Is(jsontree.Bool) && v.Bool == want || want && v.Text() == "true" || !want && v.Text() == "false" {
		return v
	}
	return Value{}
}
