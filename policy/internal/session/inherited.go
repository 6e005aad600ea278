package session

import (
	"path"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/example"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/rule"
)

// addInheritedRules gives Claude Code, on a start in a subfolder, the deny rules of the settings above
// it. The sandbox alone would keep neither those about commands nor those for a name at any depth.
func addInheritedRules(editor *jsontree.Editor, s *config.Settings) {
	for _, f := range s.InheritedSettings() {
		for _, v := range f.Kept("permissions.deny").List() {
			text := v.Text()
			if r := rule.Parse(text, rule.Deny); r.Kind == rule.OnPath && !r.Path.AnyDepth && !r.Path.Negated && r.Path.Anchor <= rule.AtSource {
				text = strings.TrimSuffix(example.Rooted(path.Dir(path.Dir(f.Path))).Rule(r.Tool, false), ")") + "/" + r.Path.Pattern + ")"
			}
			editor.Append([]string{"permissions", "deny"}, text)
		}
	}
}
