package assist

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/schema"
)

// retryRule makes every retry outside the sandbox prompt, or fail.
const retryRule = "Bash(dangerouslyDisableSandbox:true)"

// values proposes what can stand in v's place.
func values(s *config.Settings, v config.Value) []proposal {
	t, row := typeOf(v.File).At(v.Node)
	if t == nil {
		return nil
	}
	proposals := literals(t)
	if t.Kind == schema.String {
		proposals = append(proposals, names(s, dotted(v.Node))...)
	}
	listed := map[string]bool{}
	for _, item := range v.Parent.Items() {
		listed[item.Text()] = listed[item.Text()] || item != v.Node
	}
	for i, p := range proposals {
		if row != nil && row.Default == p.before {
			proposals[i].detail = "the default"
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
			proposals = append(proposals, quoted(word, "value", ""))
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

func quoted(text, kind, detail string) proposal {
	return proposal{label: text, kind: kind, detail: detail, template: template{before: jsontree.Quote(text)}}
}

// names proposes the rules, tools or servers that a key takes.
func names(s *config.Settings, key string) []proposal {
	effect, isRule := effectOf(key)
	inHooks := strings.HasPrefix(key, "hooks.")
	switch {
	case isRule || inHooks && strings.HasSuffix(key, ".if"):
		return slices.Concat(ruleSnippets(effect), servers(s, serverRule), tools())
	case inHooks && strings.HasSuffix(key, ".matcher") && (strings.Contains(key, "ToolUse") || strings.Contains(key, "Permission")):
		return slices.Concat(tools(), servers(s, func(name string) string { return serverRule(name) + "__.*" }))
	case namesServer(key):
		return servers(s, func(name string) string { return name })
	}
	return nil
}

func tools() []proposal {
	var proposals []proposal
	for _, tool := range rule.Tools() {
		proposals = append(proposals, quoted(tool, "tool", "every use of the tool"))
	}
	return proposals
}

func servers(s *config.Settings, spell func(name string) string) []proposal {
	var proposals []proposal
	for _, server := range s.Repaired().Servers() {
		proposals = append(proposals, quoted(spell(server.Name()), "server", "MCP server in "+plain(s.Short(server.File.Path))))
	}
	return proposals
}

func ruleSnippets(effect rule.Effect) []proposal {
	snippet := func(before, hole, after, detail string) proposal {
		return proposal{label: before + hole + after, kind: "rule", detail: detail, template: template{before, hole, after}.wrap(`"`, `"`)}
	}
	snippets := []proposal{
		snippet("Bash(", "command", " *)", "a command, with any arguments"),
		snippet("Bash(", "command", ")", "one exact command"),
		snippet("Read(/", "folder", "/**)", "reading a folder of the project"),
		snippet("Read(**/", "name", ")", "reading a name at any depth"),
		snippet("Read(~/", "folder", "/**)", "reading a folder in your home"),
		snippet("Read(//", "path", "/**)", "reading an absolute path"),
		snippet("Edit(/", "folder", "/**)", "changing a folder of the project"),
		snippet("Edit(//", "path", "/**)", "changing an absolute path"),
		snippet("WebFetch(domain:", "example.com", ")", "one host, for WebFetch and sandboxed commands"),
		snippet("Agent(", "name", ")", "one subagent"),
		snippet("Skill(", "name", ")", "one skill"),
	}
	if effect == rule.Allow {
		return snippets
	}
	return append([]proposal{quoted(retryRule, "rule", "every retry outside the sandbox")}, snippets...)
}
