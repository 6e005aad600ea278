// Package session works out what Claude Code must be told in order to run inside sandline's
// sandbox, and recognises what it starts there.
package session

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/example"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

// Overrides are what a session adds to the user's settings.
type Overrides struct {
	// Env holds the "NAME=value" entries that no settings file may change.
	Env []string
	// NoRead and NoEdit are the paths that the file tools are kept from, with all below them.
	NoRead, NoEdit []string
}

// Flag gives the text of the file for --settings. It includes the user's own value of that flag,
// since Claude Code takes only one.
func Flag(s *config.Settings, o Overrides) string {
	editor := edit("{}\n")
	for _, f := range s.InForce(config.SettingsFile) {
		if f.Scope == config.Flag && s.Flags.Settings.Set() {
			editor = edit(jsontree.Format(f.Tree.Root) + "\n")
			anchorRules(editor, s, f)
		}
	}
	// Its own sandbox cannot start inside ours, which holds every command in its place.
	editor.Set([]string{"sandbox", "enabled"}, false)
	for _, entry := range o.Env {
		name, value, _ := strings.Cut(entry, "=")
		editor.Set([]string{"env", name}, value)
	}
	o.addRules(editor, s)
	addInheritedRules(editor, s)
	addHooks(editor)
	return editor.Text()
}

func edit(text string) *jsontree.Editor { return jsontree.NewEditor(text, jsontree.Parse(text)) }

// anchorRules spells out the paths that start from the file's own folder, since the file moves.
func anchorRules(editor *jsontree.Editor, s *config.Settings, f *config.File) {
	dir := path.Dir(f.Path)
	if f.Embedded {
		dir = s.Dir
	}
	root := editor.Root()
	for _, list := range []string{"allow", "ask", "deny"} {
		for _, item := range root.Get("permissions", list).Items() {
			tool, rest, found := strings.Cut(item.Text(), "(/")
			if found && (tool == "Read" || tool == "Edit") && !strings.HasPrefix(rest, "/") {
				editor.Replace(item, strings.TrimSuffix(example.Rooted(dir).Rule(tool, false), ")")+"/"+rest)
			}
		}
	}
}

// addRules keeps the file tools from the files that Claude Code's own process needs. No sandbox can
// tell the two apart.
func (o Overrides) addRules(editor *jsontree.Editor, s *config.Settings) {
	for _, list := range []struct {
		tool  string
		paths []string
	}{{"Read", o.NoRead}, {"Edit", o.NoEdit}} {
		for _, name := range list.paths {
			denial := example.Rooted(name).Rule(list.tool, false)
			if path.Ext(name) == ".json" { // its drafts and backups too
				denial = strings.TrimSuffix(denial, ")") + "*)"
			}
			editor.Append([]string{"permissions", "deny"}, denial)
		}
	}
	// Its process has the real values of the secret variables, and older releases let Read see them here.
	editor.Append([]string{"permissions", "deny"}, "Read(//proc/**/environ)")
	// The transcripts say whose each plan is, and are the evidence of sessions that were not confined.
	for _, dir := range spellings(s, path.Join(s.ConfigDir, "projects")) {
		editor.Append([]string{"permissions", "deny"}, strings.TrimSuffix(example.Rooted(dir).Rule("Edit", true), ")")+"/*.jsonl)")
	}
	keepInProject(editor, s)
}

func spellings(s *config.Settings, name string) []string {
	return slices.Compact([]string{name, s.Disk.Resolve(name)})
}

// keepInProject limits /cd, unless the user has. Another project has a boundary of its own, which a
// running sandbox cannot take on, and the conversation would move to where this project cannot resume it.
func keepInProject(editor *jsontree.Editor, s *config.Settings) {
	if slices.ContainsFunc(s.Rules(rule.Allow), func(r *config.Rule) bool { return r.Tool == "Cd" }) {
		return
	}
	var tops []string
	for _, top := range slices.Sorted(slices.Values(append(spellings(s, s.Dir), s.Checkouts()...))) {
		if !slices.ContainsFunc(tops, func(outer string) bool { return config.Within(top, outer) }) && (top == s.Dir || top != s.Home) {
			tops = append(tops, top)
			editor.Append([]string{"permissions", "allow"}, example.Rooted(top).Rule("Cd", true))
		}
	}
	// Claude Code lists the patterns when it refuses, which is the only way to give advice there.
	editor.Append([]string{"permissions", "allow"}, "Cd("+message.Printer{Language: s.Language}.Text(message.New("claude.cd-advice"))+")")
}

// addHooks has Claude Code tell the session of each conversation, command and change to a file.
func addHooks(editor *jsontree.Editor) {
	hooks := jsontree.Field{Name: "hooks", Value: []any{jsontree.Fields{{Name: "type", Value: "command"}, {Name: "command", Value: OwnHook}}}}
	editor.Append([]string{"hooks", "SessionStart"}, jsontree.Fields{hooks})
	editor.Append([]string{"hooks", "PreToolUse"}, jsontree.Fields{{Name: "matcher", Value: "Bash|Write|Edit|MultiEdit|NotebookEdit"}, hooks})
}

// Managed gives the text that Claude Code is to see in place of each managed file that would beat
// the flag. Only those values differ.
func Managed(s *config.Settings, o Overrides) map[string]string {
	views := map[string]string{}
	for i, f := range managedFiles(s) {
		editor := jsontree.NewEditor(f.Text, f.Tree)
		if v := f.Value("sandbox.enabled"); v.Set() && v.Value() != false {
			editor.Replace(v.Node, false)
		}
		for _, entry := range o.Env {
			name, _, _ := strings.Cut(entry, "=")
			if v := f.Value("env").At(name); v.Set() {
				editor.Remove(v.Node)
			}
		}
		if i == 0 && s.Effective().Permissions.ManagedOnly.On {
			o.addRules(editor, s)
		}
		if i == 0 && onlyManagedHooksRun(s) {
			addHooks(editor)
		}
		if editor.Text() != f.Text {
			views[s.Disk.Resolve(f.Path)] = editor.Text()
		}
	}
	return views
}

func managedFiles(s *config.Settings) []*config.File {
	return slices.DeleteFunc(s.InForce(config.SettingsFile), func(f *config.File) bool { return f.Scope != config.Managed || f.Embedded })
}

func onlyManagedHooksRun(s *config.Settings) bool {
	return s.Effective().DisableAllHooks.On || slices.ContainsFunc(managedFiles(s), func(f *config.File) bool {
		return f.Value("allowManagedHooksOnly").Set() || f.Value("strictPluginOnlyCustomization").Set()
	})
}

// WithoutSettings gives Claude Code's arguments less --settings, which Flag has taken in.
func WithoutSettings(s *config.Settings, args []string) []string {
	if !s.Flags.Settings.Set() {
		return args
	}
	var rest []string
	for i := 0; i < len(args); i++ {
		switch {
		case args[i] == "--":
			return append(rest, args[i:]...)
		case args[i] == "--settings":
			i++
		case !strings.HasPrefix(args[i], "--settings="):
			rest = append(rest, args[i])
		}
	}
	return rest
}
