package diff

import (
	"path"
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/example"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/rule"
)

// A sidedRule is a rule with the view that anchors its paths.
type sidedRule struct {
	*config.Rule
	side side
}

// calls makes up calls from the rules that changed, then from the rest, then from no rule at all.
func (c *comparison) calls() []decide.Call {
	var changed, kept []sidedRule
	for _, pair := range [][2]side{{c.after, c.before}, {c.before, c.after}} {
		for _, r := range slices.Concat(pair[0].Rules(rule.Deny), pair[0].Rules(rule.Ask), pair[0].Rules(rule.Allow)) {
			if !pair[1].counts[identity(r.Source)] {
				changed = append(changed, sidedRule{r, pair[0]})
			} else if pair[0].Settings == c.after.Settings {
				kept = append(kept, sidedRule{r, pair[0]})
			}
		}
	}
	all := slices.Concat(changed, kept)
	var calls []decide.Call
	for _, r := range all {
		calls = append(calls, example.Calls(r.side.Settings, r.Rule)...)
	}
	for _, r := range changed {
		for _, other := range all {
			// Taking away ask "Bash(* --force)" matters only for what something else allows.
			if r.Effect != other.Effect {
				calls = append(calls, example.Overlap(r.side.Settings, r.Rule, other.Rule)...)
				calls = append(calls, example.Overlap(other.side.Settings, other.Rule, r.Rule)...)
			}
		}
	}
	for _, s := range []side{c.after, c.before} {
		for _, v := range s.Effective().Sandbox.Excluded.Items {
			calls = append(calls, example.WithRetries("Bash", example.Probe.Commands(rule.ParseCommand(v.Text()))...)...)
		}
		for _, dir := range grant.Of(s.Settings).AdditionalDirectories() {
			file := path.Join(dir.Path, example.AnyFile)
			calls = append(calls, example.Read(file), example.Write(file))
		}
	}
	for _, tool := range rule.Tools() {
		calls = append(calls, example.Typical(c.after.Settings, tool)...)
	}
	return calls
}
