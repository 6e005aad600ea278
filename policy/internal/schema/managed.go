package schema

import (
	"slices"
	"strings"

	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/release"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

// refuses, as a Key.Strict, means that a bad managed value keeps Claude Code from starting.
const refuses = "refuse to start"

// managedMember judges one key of managed settings, where a bad value never costs more than itself
// and a lock that cannot be read takes its strict value.
func (v *validator) managedMember(n *jsontree.Node, key *Key) *jsontree.Node {
	if n.Is(jsontree.Null) || key.Type == &disable && n.Is(jsontree.Bool) && !n.Bool {
		return nil
	}
	mark, nested := len(v.Faults), n.Parent.Parent != nil
	var kept *jsontree.Node
	if nested && key.Type.Kind == List && n.Is(jsontree.Array) {
		kept = v.entries(n, key.Type, true)
	} else {
		kept = v.value(n, key.Type)
	}
	quotedBool := key.Type.Kind == Bool && (n.Text() == "true" || n.Text() == "false")
	instead := key.strictValue()
	if key.Type.Block && !v.version.Has(release.PolicyKeepsGoodValues) {
		instead = ""
	}
	switch {
	case quotedBool && (nested || instead != ""), key.takesLoneString(n):
		v.assignLoss(mark, LosesNothing, n, "")
	case instead == refuses:
		v.assignLoss(mark, StopsStartup, n, "")
	case !v.assignLoss(mark, LosesValue, n, instead):
	case instead == "":
		return nil
	default:
		return standIn(n, instead)
	}
	return kept
}

// strictValue is what stands in for a bad managed value. For a block, that is each lock in it at its strict value.
func (k *Key) strictValue() string {
	if !k.Type.Block {
		return k.Strict
	}
	var locks []string
	for key := range k.Type.Keys() {
		isLock := key.Name != "enabled" && key.Name != "covers" && key.Name != "defaultMode"
		if value := key.strictValue(); isLock && value != "" {
			locks = append(locks, jsontree.Quote(key.Name)+": "+value)
		}
	}
	return "{" + strings.Join(locks, ", ") + "}"
}

// emptiedRuleLists reports a deny or ask list of which every rule is skipped: it counts as unreadable.
func (v *validator) emptiedRuleLists(root *jsontree.Node) {
	for _, effect := range []rule.Effect{rule.Deny, rule.Ask} {
		list := root.Get("permissions", effect.String())
		loads := func(n *jsontree.Node) bool { return n.Is(jsontree.String) && !isSkipped(rule.Parse(n.Str, effect)) }
		if len(list.Items()) > 0 && !slices.ContainsFunc(list.Items(), loads) {
			v.Faults = append(v.Faults, Fault{Node: list, Text: message.New("schema.no-rule", message.Part("subject", subject(list))), Loss: LosesValue, Lost: list})
		}
	}
}

// isSkipped tells a rule that does not load from one that loads and matches nothing.
func isSkipped(r rule.Rule) bool {
	switch r.Problem {
	case rule.MiscasedTool, rule.UnknownTool:
		return r.Tool[:1] != strings.ToUpper(r.Tool[:1]) && !strings.Contains(r.Tool, "_")
	case rule.PathOnWrongTool:
		return false
	}
	return r.Kind == rule.Dead
}

// LostGuard gives the fault for which managed settings lose a hook that guards tool calls, or nil.
func (r Report) LostGuard() *Fault {
	for i, fault := range r.Faults {
		if fault.Loss == LosesValue && PathOf(fault.Lost) == "hooks" && len(fault.Lost.Children) > 0 {
			return &r.Faults[i]
		}
	}
	return nil
}

// HoldsAnything reports whether any key of the file is used as it was written.
func (r Report) HoldsAnything() bool {
	return slices.ContainsFunc(r.Kept.Members(), func(kept *jsontree.Node) bool {
		standsIn := slices.ContainsFunc(r.Faults, func(f Fault) bool { return f.Instead != "" && f.Lost.Start == kept.Start })
		return !standsIn && (!kept.Is(jsontree.Object) || len(kept.Children) > 0)
	})
}

// withholdGrants turns off the grants beside a denial that could not be read.
func (v *validator) withholdGrants(root *jsontree.Node) {
	for i := range v.Faults {
		fault := &v.Faults[i]
		block, grants := v.grantsBeside(fault)
		for _, name := range grants {
			grant := root.Get(block...).Get(name)
			if grant == nil || name == "defaultMode" && (grant.Str == "dontAsk" || grant.Str == "plan") {
				continue
			}
			fault.Withheld = append(fault.Withheld, grant)
			var instead *jsontree.Node
			if name == "defaultMode" {
				instead = standIn(grant, `"default"`)
			}
			v.Kept = replaced(v.Kept, grant.Path(), instead)
		}
	}
}

func (v *validator) grantsBeside(fault *Fault) (block, grants []string) {
	if fault.Loss != LosesEntry && fault.Loss != LosesValue {
		return nil, nil
	}
	path := fault.Lost.Path()
	block = path[:len(path)-1]
	fileGrants := []string{"allow", "allowRead", "allowWrite"}
	switch key := strings.Join(path, "."); {
	case key == "sandbox.filesystem.ask":
		return block, fileGrants
	case !v.managed:
	case (key == "permissions.deny" || key == "permissions.ask") && fault.Loss == LosesValue:
		return block, []string{"allow", "additionalDirectories", "defaultMode"}
	case key == "sandbox.network.deniedDomains":
		return block, []string{"allowedDomains", "allow"}
	case strings.HasPrefix(key, "sandbox.filesystem.deny") && len(path) == 3:
		return block, fileGrants
	}
	return nil, nil
}

// replaced gives n with another node, or none, at a path.
func replaced(n *jsontree.Node, path []string, with *jsontree.Node) *jsontree.Node {
	if len(path) == 0 {
		return with
	}
	children := slices.Clone(n.Children)
	if at := slices.Index(children, n.Get(path[0])); at >= 0 {
		children[at] = replaced(children[at], path[1:], with)
	}
	return withChildren(n, children)
}
