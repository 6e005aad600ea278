package diff

import (
	"maps"
	"path"
	"slices"
	"strings"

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
	all, seen := slices.Concat(changed, kept), seenCalls{}
	canDiffer := c.callsInDoubt(changed)
	for _, r := range all {
		calls := example.Calls(r.side.Settings, r.Rule)
		c.compareCalls(slices.DeleteFunc(calls, func(call decide.Call) bool { return !canDiffer(call) }), seen)
	}
	for _, r := range changed {
		c.compareOverlaps(r, all, seen)
	}
	c.compareCalls(c.callsOfNoRule(), seen)
}

// callsInDoubt spares most of the work in the usual case, in which nothing has changed but a few
// Bash patterns. A command can then fare differently only if it names the program of one of them.
// Other calls stay in doubt, since a link may have changed.
func (c *comparison) callsInDoubt(changed []sidedRule) func(decide.Call) bool {
	patterns, programs := map[string]bool{}, map[string]bool{}
	for _, r := range changed {
		if r.Kind == rule.OnCommand && r.Tool == "Bash" && r.Parameter.Name == "" {
			program, _, _ := strings.Cut(r.Command.Lead(), " ")
			patterns[identity(r.Source)], programs[program] = true, true
		}
	}
	const few = 100
	if len(programs) > few || !slices.Equal(c.before.settingsBesides(patterns), c.after.settingsBesides(patterns)) {
		return func(decide.Call) bool { return true }
	}
	names := slices.Collect(maps.Keys(programs))
	return func(call decide.Call) bool {
		command := example.Subject(call)
		// Quotes and variables can spell a name without showing it.
		return call.Tool != "Bash" || strings.ContainsAny(command, `"'\$`) && len(names) > 0 ||
			slices.ContainsFunc(names, func(name string) bool { return strings.Contains(command, name) })
	}
}

// settingsBesides lists the identities of the values that take effect, and then of the rules in their order.
func (s side) settingsBesides(leftOut map[string]bool) []string {
	ids := slices.DeleteFunc(slices.Sorted(maps.Keys(s.counts)), func(id string) bool { return !s.counts[id] })
	for _, r := range slices.Concat(s.Rules(rule.Deny), s.Rules(rule.Ask), s.Rules(rule.Allow)) {
		ids = append(ids, identity(r.Source))
	}
	return slices.DeleteFunc(ids, func(id string) bool { return leftOut[id] })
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
