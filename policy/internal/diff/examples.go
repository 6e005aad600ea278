package diff

import (
	"maps"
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

// rules gives those that only one side has, and those that both have.
func (c *comparison) rules() (changed, kept []sidedRule) {
	for _, pair := range [][2]side{{c.after, c.before}, {c.before, c.after}} {
		for _, r := range slices.Concat(pair[0].Rules(rule.Deny), pair[0].Rules(rule.Ask), pair[0].Rules(rule.Allow)) {
			if !pair[1].counts[identity(r.Source)] {
				changed = append(changed, sidedRule{r, pair[0]})
			} else if pair[0].Settings == c.after.Settings {
				kept = append(kept, sidedRule{r, pair[0]})
			}
		}
	}
	return changed, kept
}

// compareRules makes up calls from the rules that changed, then from the rest, then from no rule at all.
func (c *comparison) compareRules() {
	changed, kept := c.rules()
	if c.sameSettings() {
		// Most projects of a repository are untouched. Path rules are still tried, since a link may have changed.
		kept = slices.DeleteFunc(kept, func(r sidedRule) bool { return r.Kind == rule.OnCommand })
	}
	all, seen := slices.Concat(changed, kept), seenCalls{}
	for _, r := range all {
		c.compareCalls(example.Calls(r.side.Settings, r.Rule), seen)
	}
	for _, r := range changed {
		c.compareOverlaps(r, all, seen)
	}
	c.compareCalls(c.callsOfNoRule(), seen)
}

// sameSettings reports whether the same values take effect on both sides, and the same rules in the same order.
func (c *comparison) sameSettings() bool {
	sameRules := func(effect rule.Effect) bool {
		return slices.EqualFunc(c.before.Rules(effect), c.after.Rules(effect), func(a, b *config.Rule) bool { return a.Text == b.Text })
	}
	return maps.Equal(c.before.counts, c.after.counts) && sameRules(rule.Allow) && sameRules(rule.Ask) && sameRules(rule.Deny)
}

// spareOverlaps is how many overlaps are tried for a more telling witness, once a rule's change has one.
const spareOverlaps = 4

// compareOverlaps tries calls that a changed rule shares with others. Taking away ask
// "Bash(* --force)" matters only for what something else allows.
func (c *comparison) compareOverlaps(r sidedRule, others []sidedRule, seen seenCalls) {
	told := cause{Narrowed, identity(r.Source)}
	if added := r.side.Settings == c.after.Settings; added == (r.Effect == rule.Allow) {
		told.direction = Widened
	}
	spare := spareOverlaps
	for _, other := range others {
		if r.Effect == other.Effect {
			continue
		}
		calls := append(example.Overlap(r.side.Settings, r.Rule, other.Rule), example.Overlap(other.side.Settings, other.Rule, r.Rule)...)
		if c.compareCalls(calls, seen); len(calls) > 0 && c.byCause[told] != nil {
			if spare--; spare < 0 {
				return
			}
		}
	}
}

func (c *comparison) callsOfNoRule() (calls []decide.Call) {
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
