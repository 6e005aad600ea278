package config

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/frontmatter"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/release"
	"sandline/policy/internal/rule"
)

// A user's skill shadows a project's.
func (f *finder) skillHomes(name string) []home { return f.homes(name, Managed, User, Project, Flag) }

func findSkills(f *finder) {
	taken := map[string]*Extension{}
	add := func(dir string, scope Scope, plugin *Plugin) {
		if e := f.openExtension(path.Join(dir, "SKILL.md"), SkillFile, scope, plugin.prefix()+path.Base(dir), plugin); e != nil {
			f.addSkill(e, taken)
		}
	}
	if f.LooseFile != "" && f.LooseKind == SkillFile {
		f.addSkill(f.openExtension(f.LooseFile, SkillFile, f.LooseScope, path.Base(path.Dir(f.LooseFile)), nil), taken)
	}
	for _, h := range f.skillHomes("skills") {
		for _, name := range f.list(h.dir) {
			add(child(h.dir, name), h.scope, nil)
		}
	}
	for _, p := range f.Plugins() {
		for _, dir := range p.paths("skills", "skills") {
			if add(dir, p.fileScope, p); f.files[len(f.files)-1].Status != Absent {
				continue
			}
			for _, name := range f.list(dir) {
				add(path.Join(dir, name), p.fileScope, p)
			}
		}
		// A plugin that is a single skill needs no folder for it.
		if !slices.ContainsFunc(f.extensions, func(e *Extension) bool { return e.Plugin == p || e.Dir() == p.Root }) {
			add(p.Root, p.fileScope, p)
		}
	}
}

func findCommands(f *finder) {
	taken := map[string]*Extension{}
	for _, e := range f.found(SkillFile).extensions {
		if e.Loaded() {
			taken[e.Name] = e
		}
	}
	add := func(dir, page string, scope Scope, plugin *Plugin) {
		name := strings.ReplaceAll(strings.TrimSuffix(strings.TrimSuffix(page, "/SKILL.md"), ".md"), "/", ":")
		f.addSkill(f.openExtension(path.Join(dir, page), CommandFile, scope, plugin.prefix()+name, plugin), taken)
	}
	if f.LooseFile != "" && f.LooseKind == CommandFile {
		add(path.Dir(f.LooseFile), path.Base(f.LooseFile), f.LooseScope, nil)
	}
	for _, h := range f.homes("commands", Managed, User, Project, Flag) {
		for _, page := range f.pages(h.dir) {
			add(h.dir, page, h.scope, nil)
		}
	}
	for _, p := range f.Plugins() {
		for _, declared := range p.declared("commands") {
			for _, entry := range valuesIn(declared.File, declared.Members()) {
				f.addSkill(f.manifestCommand(p, entry), taken)
			}
		}
		f.eachPage(p.paths("commands", "commands"), func(dir, page string) { add(dir, page, p.fileScope, p) })
	}
}

// eachPage visits the pages that paths name, each path being a page or a folder of them.
func (f *finder) eachPage(paths []string, visit func(dir, page string)) {
	seen := map[string]bool{}
	for _, dir := range paths {
		var pages []string
		if strings.HasSuffix(dir, ".md") {
			dir, pages = path.Dir(dir), []string{path.Base(dir)}
		} else {
			pages = f.pages(dir)
		}
		for _, page := range pages {
			if whole := path.Join(dir, page); !seen[whole] {
				seen[whole] = true
				visit(dir, page)
			}
		}
	}
}

// manifestCommand reads a command that a manifest defines, with a file as its source or its text in place.
func (f *finder) manifestCommand(p *Plugin, entry Value) *Extension {
	name := p.prefix() + entry.Name()
	e := &Extension{Kind: CommandFile, Name: name, File: entry.File, Plugin: p, Fields: entry}
	if source := entry.Get("source").Text(); source != "" {
		if e = f.openExtension(path.Join(p.Root, source), CommandFile, p.fileScope, name, p); e == nil {
			return nil
		}
	} else if content := entry.At("content"); content.Is(jsontree.String) {
		in := jsontree.Locate(entry.File.Text, content.Node)
		for _, command := range frontmatter.Commands(content.Str, 0) {
			e.Commands = append(e.Commands, Value{entry.File, in.Next(command.Str)})
		}
	}
	e.Allow = f.rulesOf(e, entry.At("allowedTools"), rule.Allow)
	return e
}

// addSkill reads the fields and body of a skill or command.
func (f *finder) addSkill(e *Extension, taken map[string]*Extension) {
	if e == nil {
		return
	}
	if alias := e.Fields.Get("name").Text(); alias != "" && e.Kind == SkillFile {
		e.Alias = e.Plugin.prefix() + strings.TrimPrefix(alias, e.Plugin.prefix())
	}
	if e.Allow == nil {
		e.Allow = f.rulesOf(e, e.Fields.At("allowed-tools"), rule.Allow)
	}
	e.Deny = f.rulesOf(e, e.Fields.At("disallowed-tools"), rule.Deny)
	e.AsksFirst = len(e.Allow)+len(e.Deny)+len(e.Fields.Get("hooks").Members()) > 0
	e.NotForModel, e.NotForUser = whenIs(e.Fields.At("disable-model-invocation"), true), whenIs(e.Fields.At("user-invocable"), false)
	for _, override := range f.Effective().SkillOverrides {
		if mode := override.Text(); override.Name() == e.Name && (mode == "off" || mode == "user-invocable-only") {
			e.NotForModel = override
		}
	}
	managed := e.File.Scope == Managed
	if lock := f.Effective().Permissions.ManagedOnly; lock.On && !managed && f.Has(release.PolicyCancelsSkillGrants) {
		e.GrantsCancelledBy = lock.By
	}
	if page := e.File.Page; page != nil {
		e.Commands = valuesIn(e.File, page.Commands)
	}
	if f.Effective().DisableSkillShell.On && !managed {
		e.Commands = nil
	}
	if f.admit(e, "skills", taken); !e.Loaded() {
		return
	}
	f.addOwnHooks(e)
	if page := e.File.Page; page != nil {
		for _, mention := range valuesIn(e.File, page.References) {
			f.references = append(f.references, Reference{e.Origin(), mention, f.Locate(f.Dir, e.Expand(f.Settings, mention.Str)), true})
		}
	}
}

func (f *finder) rulesOf(e *Extension, list Value, effect rule.Effect) []*Rule {
	var rules []*Rule
	for _, entry := range toolsIn(list) {
		rules = append(rules, &Rule{rule.Parse(e.Expand(f.Settings, entry.Str), effect), entry})
	}
	return rules
}

// Expand fills in the variables that name the folders of the project, the skill and its plugin.
func (e *Extension) Expand(s *Settings, text string) string {
	if strings.Contains(text, "${") {
		for name, dir := range e.Origin().Variables(s) {
			text = strings.ReplaceAll(text, "${"+name+"}", dir)
		}
	}
	return text
}
