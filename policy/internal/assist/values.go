package assist

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/example"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/schema"
	"sandline/policy/message"
)

// values proposes what can stand in v's place.
func values(s *config.Settings, v config.Value) []proposal {
	t, row := typeOf(v.File).At(v.Node)
	if t == nil {
		return nil
	}
	proposals := literals(t)
	if t.Kind == schema.String {
		proposals = append(proposals, names(s, dotted(v.Node), v.File.Scope)...)
	}
	listed := map[string]bool{}
	for _, item := range v.Parent.Items() {
		listed[item.Text()] = listed[item.Text()] || item != v.Node
	}
	for i, p := range proposals {
		if row != nil && row.Default == p.before {
			proposals[i].detail = message.New("completion.default")
		}
	}
	return slices.DeleteFunc(proposals, func(p proposal) bool {
		return p.hole == "" && listed[p.label] || p.kind == "value" && outOfScope(s, v, p.before)
	})
}

// outOfScope reports whether this file can never give the key that value.
func outOfScope(s *config.Settings, v config.Value, json string) bool {
	n := jsontree.Parse(json).Root
	n.Key, n.Parent = v.Key, v.Parent
	e := s.WhyIgnored(config.Value{File: v.File, Node: n})
	return e.Applies() && !e.By.Set()
}

func literals(t *schema.Type) []proposal {
	var proposals []proposal
	switch t.Kind {
	case schema.Bool:
		for _, word := range []string{"true", "false"} {
			proposals = append(proposals, proposal{label: word, kind: "value", template: template{before: word}})
		}
	case schema.String:
		for _, word := range slices.Concat(t.Enum, t.Hints) {
			proposals = append(proposals, quoted(word, "value", message.Message{}))
		}
	case schema.Either:
		for _, option := range t.Options {
			proposals = append(proposals, literals(option)...)
		}
	case schema.Tagged:
		for _, option := range t.Options {
			tag := jsontree.Format(jsontree.Field{Name: t.Tag, Value: option.Enum[0]})
			proposals = append(proposals, proposal{label: "{" + tag + "}", kind: "value", template: skeleton(option, tag)})
		}
	case schema.Object:
		proposals = append(proposals, proposal{label: "{}", kind: "value", template: skeleton(t)})
	case schema.List, schema.Map:
		empty := blank(t, "")
		proposals = append(proposals, proposal{label: empty.before + empty.after, kind: "value", template: empty})
	}
	return proposals
}

// skeleton is an object with the members given and those that it needs. The cursor goes to the first of the latter.
func skeleton(t *schema.Type, members ...string) template {
	result, placed := template{before: strings.Join(members, ", ")}, false
	for key := range t.Keys() {
		if !key.Required {
			continue
		}
		member := blank(key.Type, key.Default).wrap(jsontree.Quote(key.Name)+": ", "")
		if result.before != "" {
			member.before = ", " + member.before
		}
		if placed {
			result.after += member.before + member.hole + member.after
		} else {
			result, placed = member.wrap(result.before, ""), true
		}
	}
	return result.wrap("{", "}")
}

func quoted(text, kind string, detail message.Message) proposal {
	return proposal{label: text, kind: kind, detail: detail, template: template{before: jsontree.Quote(text)}}
}

// names proposes the rules, tools or servers that a key takes.
func names(s *config.Settings, key string, scope config.Scope) []proposal {
	effect, isRule := effectOf(key)
	inHooks := strings.HasPrefix(key, "hooks.")
	switch {
	case isRule || inHooks && strings.HasSuffix(key, ".if"):
		return slices.Concat(ruleSnippets(effect, scope), servers(s, example.ServerRule), tools())
	case inHooks && strings.HasSuffix(key, ".matcher") && (strings.Contains(key, "ToolUse") || strings.Contains(key, "Permission")):
		return slices.Concat(tools(), servers(s, func(name string) string { return example.ServerRule(name) + "__.*" }))
	case namesServer(key):
		return servers(s, func(name string) string { return name })
	}
	return nil
}

func tools() []proposal {
	var proposals []proposal
	for _, tool := range rule.Tools() {
		proposals = append(proposals, quoted(tool, "tool", message.New("completion.tool")))
	}
	return proposals
}

func servers(s *config.Settings, spell func(name string) string) []proposal {
	var proposals []proposal
	for _, server := range s.Repaired().WrittenServers() {
		proposals = append(proposals, quoted(spell(server.Name), "server", message.New("completion.server", message.Text("file", s.Short(server.Value.File.Path)))))
	}
	return proposals
}

func ruleSnippets(effect rule.Effect, scope config.Scope) []proposal {
	snippet := func(before, hole, after string, detail message.Message) proposal {
		return proposal{label: before + hole + after, kind: "rule", detail: detail, template: template{before, hole, after}.wrap(`"`, `"`)}
	}
	// One slash means the project only in the project's own files.
	project := "/"
	if !scope.InRepository() {
		project = "./"
	}
	snippets := []proposal{
		snippet("Bash(", "command", " *)", message.New("completion.any-arguments")),
		snippet("Bash(", "command", ")", message.New("completion.exact-command")),
		snippet("Read("+project, "folder", "/**)", message.New("completion.read-project")),
		snippet("Read(**/", "name", ")", message.New("completion.read-name")),
		snippet("Read(~/", "folder", "/**)", message.New("completion.read-home")),
		snippet("Read(//", "path", "/**)", message.New("completion.read-absolute")),
		snippet("Edit("+project, "folder", "/**)", message.New("completion.edit-project")),
		snippet("Edit(//", "path", "/**)", message.New("completion.edit-absolute")),
		snippet("WebFetch(domain:", "example.com", ")", message.New("completion.host")),
		snippet("Agent(", "name", ")", message.New("completion.agent")),
		snippet("Skill(", "name", ")", message.New("completion.skill")),
	}
	if effect == rule.Allow {
		return snippets
	}
	return append([]proposal{quoted(decide.RetryRule, "rule", message.New("completion.retry"))}, snippets...)
}
