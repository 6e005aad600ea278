package schema

import (
	"slices"

	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/release"
	"sandline/policy/message"
)

// A guard is a hook that can refuse a tool call. Claude Code skips any other hook that it cannot
// read, but will not load a file's permissions without its guards, nor without anything that looks
// like a guard in the wrong place.

func (v *validator) strayGuard(n *jsontree.Node) {
	v.fault(n, message.New("schema.stray-guard", message.Part("subject", subject(n))))
}

func isGuardEvent(name string) bool {
	return name == "PreToolUse" || name == "PermissionRequest" || name == "PreSkillShellCommand"
}

func (v *validator) hooks(n *jsontree.Node, t *Type) *jsontree.Node {
	if !n.Is(jsontree.Object) {
		mark := len(v.Faults)
		v.fault(n, message.New("schema.hooks-kind", message.Part("subject", subject(n)), message.Part("found", n.Kind.Message())))
		if !slices.ContainsFunc(n.Items(), func(item *jsontree.Node) bool { return item.Is(jsontree.Object) }) {
			v.assignLoss(mark, LosesValue, n, "")
		}
		return nil
	}
	if isMatcher(n) {
		v.fault(n, message.New("schema.no-events", message.Part("subject", subject(n))))
		return nil
	}
	var kept []*jsontree.Node
	for _, event := range n.Members() {
		kept = append(kept, v.event(event, t))
	}
	return withChildren(n, kept)
}

func (v *validator) event(n *jsontree.Node, t *Type) *jsontree.Node {
	known, guards := t.Key(n.Name()) != nil, isGuardEvent(n.Name())
	switch {
	case !guards && v.version.Has(release.StrayHookDropsFile) && holdsGuard(n, !known && !n.Is(jsontree.Array)):
		v.strayGuard(n)
		return nil
	case !known:
		v.Unknown = append(v.Unknown, Unknown{n, t})
		return nil
	case !v.knows(n):
		return nil
	}
	mark := len(v.Faults)
	if v.guarding = guards && !n.Is(jsontree.Null); !v.version.Has(release.SkipsBadHooks) {
		v.guarding = n.Is(jsontree.Array)
	}
	defer func() { v.guarding = false }()
	kept := v.value(n, &matchers)
	if !v.guarding && v.assignLoss(mark, LosesEntry, n, "") {
		return nil
	}
	return kept
}

// strayHooks looks for guards outside "hooks". Maps are spared, since their names are free.
func (v *validator) strayHooks(root *jsontree.Node) {
	for _, member := range root.Members() {
		name := member.Name()
		if key := Settings().Key(name); name == "hooks" || name == "mcpServers" || key != nil && key.Type.Kind == Map {
			continue
		}
		if memberHoldsGuard(member, true) {
			v.strayGuard(member)
		}
	}
}

// holdsGuard looks for a guard's event below n and, if orphans count, for a matcher of no event.
func holdsGuard(n *jsontree.Node, orphans bool) bool {
	if isMatcher(n) && orphans {
		return true
	}
	return slices.ContainsFunc(n.Children, func(child *jsontree.Node) bool { return memberHoldsGuard(child, orphans) })
}

func memberHoldsGuard(n *jsontree.Node, orphans bool) bool {
	if isGuardEvent(n.Name()) {
		return !n.Is(jsontree.Null) && (!n.Is(jsontree.Array) || len(n.Children) > 0)
	}
	return len(n.Children) > 0 && holdsGuard(n, orphans && hookEvents.Key(n.Name()) == nil)
}

func isMatcher(n *jsontree.Node) bool {
	return len(n.Get("hooks").Items()) > 0 || n.Get("hooks", "type").Is(jsontree.String)
}
