package assist

import (
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/secret"
	"sandline/policy/message"
)

// A cursor is an offset in a file, for sources whose parts need not be nodes of the file's tree.
type cursor struct {
	file   *config.File
	offset int
}

func (c cursor) in(v config.Value) bool {
	return v.Set() && v.File.Path == c.file.Path && v.Start <= c.offset && c.offset <= v.End
}

func (c cursor) onKeyOf(v config.Value) bool {
	return v.Set() && v.Key != nil && c.in(config.Value{File: v.File, Node: v.Key})
}

// extensionPage explains a part of a skill, command or subagent.
func extensionPage(s *config.Settings, at cursor) (Page, *jsontree.Node) {
	for _, e := range s.WrittenExtensions() {
		if p, n := partPage(s, e, at); p != nil {
			if !e.Loaded() {
				p.add(message.New("hoversource.not-loaded", message.Part("why", e.Off)))
			}
			return p, n
		}
	}
	for _, reference := range s.References() {
		if at.in(reference.Value) && s.Disk.Exists(reference.Path) {
			return referencePage(s, reference), reference.Value.Node
		}
	}
	return nil, nil
}

func partPage(s *config.Settings, e *config.Extension, at cursor) (p Page, n *jsontree.Node) {
	for _, r := range slices.Concat(e.Allow, e.Deny) {
		if at.in(r.Source) {
			return grantPage(s, e, r), r.Source.Node
		}
	}
	if i := slices.IndexFunc(e.Commands, at.in); i >= 0 {
		return inlinePage(s, e, e.Commands[i].Str), e.Commands[i].Node
	}
	if i := slices.IndexFunc(e.Tools, at.in); i >= 0 {
		p.add(message.New("hoversource.agent-tool", message.Code("tool", rule.Parse(e.Tools[i].Str, rule.Allow).Tool)))
		return p, e.Tools[i].Node
	}
	if i := slices.IndexFunc(e.DisallowedTools, at.in); i >= 0 {
		p.add(message.New("hoversource.agent-without-tool", message.Code("tool", rule.Parse(e.DisallowedTools[i].Str, rule.Deny).Tool)))
		return p, e.DisallowedTools[i].Node
	}
	for _, field := range e.Fields.Members() {
		if meaning := fieldMeaning(e, field.Name()); !meaning.IsZero() && at.onKeyOf(config.Value{File: e.Fields.File, Node: field}) {
			p.add(meaning)
			return p, field.Key
		}
	}
	return nil, nil
}

func grantPage(s *config.Settings, e *config.Extension, r *config.Rule) Page {
	p := rulePage(s.Within(e), r)
	switch {
	case r.Effect == rule.Allow && e.GrantsCancelledBy.Set():
		p.add(message.New("hoversource.grant-cancelled", message.Part("place", place(s, e.GrantsCancelledBy))))
	case e.NotForModel.Set():
		p.add(message.New("hoversource.grant-when-typed", message.Code("name", "/"+e.Name)))
	default:
		p.add(message.New("hoversource.grant-when-used", message.Code("name", "/"+e.Name)))
	}
	return p
}

func inlinePage(s *config.Settings, e *config.Extension, command string) (p Page) {
	switch off := s.Effective().DisableSkillShell; {
	case off.On && e.File.Scope != config.Managed:
		p.add(message.New("hoversource.inline-off", message.Part("place", place(s, off.By))))
	case decide.For(s.Within(e)).Bash(command, "", false).Decision != decide.Allow:
		p.add(message.New("hoversource.inline-aborts", message.Code("name", "/"+e.Name)))
	default:
		p.add(message.New("hoversource.inline-runs", message.Code("name", "/"+e.Name)))
		if len(secret.Find(command)) == 0 {
			p.list(commandExample(s.Within(e), command, nil))
		}
	}
	return p
}

func referencePage(s *config.Settings, reference config.Reference) (p Page) {
	verdict := decide.For(s).Decide(decide.Call{Tool: "Read", Input: map[string]any{"file_path": reference.Path}})
	if by := verdict.Rule(); reference.ObeysDeny && by != nil && by.Effect == rule.Deny {
		p.add(message.New("hoversource.reference-denied", message.Part("file", whole(reference.Path)), message.Code("rule", by.Text), message.Part("place", place(s, by.Source))))
	} else {
		p.add(message.New("hoversource.reference-read", message.Part("file", whole(reference.Path))))
	}
	return p
}

// fieldMeaning covers the fields of front matter that bear on the boundary.
func fieldMeaning(e *config.Extension, field string) message.Message {
	switch agent := e.Kind == config.AgentFile; {
	case agent && (field == "allowed-tools" || field == "disallowed-tools"):
		return message.New("hoversource.field-not-for-agents")
	case agent && e.Plugin != nil && (field == "hooks" || field == "mcpServers" || field == "permissionMode"):
		return message.New("hoversource.field-not-for-plugins")
	case field == "allowed-tools":
		return message.New("hoversource.field-allowed-tools")
	case field == "disallowed-tools":
		return message.New("hoversource.field-disallowed-tools")
	case field == "hooks" || agent && field == "mcpServers":
		return message.New("hoversource.field-runs-outside")
	case agent && field == "tools":
		return message.New("hoversource.field-tools")
	case agent && field == "permissionMode":
		return message.New("hoversource.field-mode")
	case agent && field == "skills":
		return message.New("hoversource.field-skills")
	case !agent && field == "disable-model-invocation":
		return message.New("hoversource.field-not-for-model")
	}
	return message.Message{}
}

// workflowPage explains a rule that a CI workflow passes to Claude Code.
func workflowPage(s *config.Settings, at cursor) (Page, *jsontree.Node) {
	for _, w := range s.Workflows() {
		for effect, entries := range map[rule.Effect][]config.Value{rule.Allow: w.Flags.AllowedTools, rule.Deny: w.Flags.DisallowedTools} {
			if i := slices.IndexFunc(entries, at.in); i >= 0 {
				return rulePage(s.StartedWith(w.Flags), &config.Rule{Rule: rule.Parse(entries[i].Str, effect), Source: entries[i]}), entries[i].Node
			}
		}
	}
	return nil, nil
}
