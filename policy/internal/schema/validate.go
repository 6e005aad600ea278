package schema

import (
	"slices"
	"strings"

	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/release"
	"sandline/policy/message"
)

// Validate judges a settings file whose root is an object.
func Validate(root *jsontree.Node, scope Scopes) Report { return ValidateAs("", root, scope) }

// ValidateAs is Validate for a given release. A key that it does not know yet is not kept, and is
// neither a fault nor Unknown.
func ValidateAs(version release.Version, root *jsontree.Node, scope Scopes) Report {
	v := validator{managed: scope == Managed, version: version}
	v.Kept = v.value(root, Settings())
	if v.managed && version.Has(release.PolicyKeepsGoodValues) {
		v.emptiedRuleLists(root)
	} else if !v.managed && version.Has(release.StrayHookDropsFile) {
		v.strayHooks(root)
	}
	v.assignLoss(0, LosesFile, root, "")
	v.withholdGrants(root)
	return v.Report
}

// ValidateMCP judges a .mcp.json whose root is an object.
func ValidateMCP(root *jsontree.Node) Report {
	var v validator
	v.Kept = v.value(root, MCP())
	v.assignLoss(0, LosesFile, root, "")
	return v.Report
}

// A validator records each fault at its node. The nearest enclosing key or list that tolerates a bad
// value then assigns the fault its Loss. If none does, the whole file is lost.
//
// Its methods give the node that is kept, or nil.
type validator struct {
	Report
	managed bool
	version release.Version
	// guarding is set inside hooks that Claude Code will not do without.
	guarding bool
}

func (v *validator) fault(n *jsontree.Node, text message.Message) {
	v.Faults = append(v.Faults, Fault{Node: n, Text: text})
}

// assignLoss sets the Loss of the faults since a mark that have none yet, and reports whether there were any.
func (v *validator) assignLoss(mark int, loss Loss, lost *jsontree.Node, instead string) (found bool) {
	for i := mark; i < len(v.Faults); i++ {
		if f := &v.Faults[i]; f.Loss == unassigned {
			f.Loss, f.Lost, f.Instead, found = loss, lost, instead, true
		}
	}
	return found
}

func (v *validator) value(n *jsontree.Node, declared *Type) *jsontree.Node {
	t := declared.For(n)
	switch {
	case n.Kind == jsontree.Missing: // the parser has reported it
		return nil
	case t.Kind == Any:
		return n
	case t.Format == events:
		return v.hooks(n, t)
	case !t.admits(n):
		return v.mismatch(n, t)
	case t.Kind == Tagged:
		return v.badTag(n, t)
	}
	if cause := t.Format.objection(n); !cause.IsZero() {
		v.fault(n, cause)
		return nil
	}
	switch t.Kind {
	case List, Map:
		return v.entries(n, t, t.SkipsBad)
	case Object:
		return v.object(n, t)
	}
	return n
}

func (t *Type) admits(n *jsontree.Node) bool {
	switch {
	case n.Kind != t.jsonKind():
		return false
	case t.Kind == Number:
		return t.Format.admitsNumber(n.Num)
	}
	return t.Kind != String || t.Enum == nil || slices.Contains(t.Enum, n.Str)
}

func (v *validator) mismatch(n *jsontree.Node, t *Type) *jsontree.Node {
	fault := Fault{Node: n, Text: message.New("schema.bad-value", message.Part("subject", subject(n)), message.Part("type", t.Message())), Replacement: t.meant(n)}
	if n.Kind != t.jsonKind() {
		fault.Text = message.New("schema.bad-kind", message.Part("subject", subject(n)),
			message.Part("type", t.Message()), message.Part("found", n.Kind.Message()))
	}
	v.Faults = append(v.Faults, fault)
	if fault.Replacement == nil {
		return nil
	}
	return standIn(n, jsontree.Format(fault.Replacement))
}

func (v *validator) badTag(n *jsontree.Node, t *Type) *jsontree.Node {
	tag := t.Key(t.Tag)
	if written := n.Get(t.Tag); written != nil {
		v.value(written, tag.Type)
	} else {
		v.fault(n, message.New("schema.needs-tag", message.Part("subject", subject(n)), message.Text("key", t.Tag), message.Part("type", tag.Type.Message())))
	}
	return nil
}

func (v *validator) entries(n *jsontree.Node, t *Type, skipsBad bool) *jsontree.Node {
	entries := n.Children
	if t.Kind == Map {
		entries = n.Members()
	}
	kept := make([]*jsontree.Node, len(entries))
	for i, entry := range entries {
		mark := len(v.Faults)
		kept[i] = v.value(entry, t.Elem)
		if t.Format == serverNames {
			v.checkServer(entry, mark)
		}
		if !skipsBad || v.guarding || !v.assignLoss(mark, LosesEntry, entry, "") {
			continue
		}
		if kept[i] = nil; t.Format == limits {
			kept[i] = v.widenDenial(entry, mark)
		}
	}
	return withChildren(n, kept)
}

// checkServer adds what only an MCP server's entry as a whole can show.
func (v *validator) checkServer(server *jsontree.Node, mark int) {
	switch {
	case isReservedServer(server.Name()):
		v.fault(server, message.New("schema.reserved", message.Part("subject", subject(server))))
	case server.Get("url") != nil && server.Get("type") == nil && server.Get("command") == nil:
		typed := jsontree.Fields{{Name: "type", Value: "http"}}
		for _, member := range server.Members() {
			typed = append(typed, jsontree.Field{Name: member.Name(), Value: member})
		}
		v.Faults = append(v.Faults[:mark], Fault{Node: server, Text: message.New("schema.untyped-url", message.Part("subject", subject(server))), Replacement: typed})
		v.Unknown = slices.DeleteFunc(v.Unknown, func(u Unknown) bool { return u.Node.Parent == server })
	}
}

// widenDenial reads a network denial that cannot be understood as widely as it might have been meant.
func (v *validator) widenDenial(entry *jsontree.Node, mark int) *jsontree.Node {
	instead := `"*"`
	if domain := entry.Get("domain"); domain.Is(jsontree.String) {
		instead = jsontree.Quote(domain.Str)
	}
	for i := mark; i < len(v.Faults); i++ {
		v.Faults[i].Instead = instead
	}
	return standIn(entry, instead)
}

func (v *validator) object(n *jsontree.Node, t *Type) *jsontree.Node {
	for key := range t.Keys() {
		if key.Required && n.Get(key.Name) == nil {
			v.fault(n, message.New("schema.needs", message.Part("subject", subject(n)), message.Text("key", key.Name)))
		}
	}
	// A hidden credential may carry masking options of any shape: they are not read.
	onlyRequired := t.Format == credential && n.Get("mode").Text() == "deny"
	var kept []*jsontree.Node
	for _, member := range n.Members() {
		switch key := t.Key(member.Name()); {
		case key == nil && t.Closed:
			v.fault(member, message.New("schema.closed", message.Part("subject", subject(member))))
		case key == nil:
			v.Unknown = append(v.Unknown, Unknown{member, t})
			kept = append(kept, member)
		case onlyRequired && !key.Required, !v.knows(member):
		case key.AliasOf != "" && n.Get(key.AliasOf) != nil:
			v.Faults = append(v.Faults, Fault{Node: member, Text: message.New("schema.alias", message.Part("subject", subject(member)), message.Text("key", key.AliasOf)), Loss: LosesValue, Lost: member})
		case v.managed && t.Block && (n.Parent == nil || v.version.Has(release.PolicyKeepsGoodValues)):
			kept = append(kept, v.managedMember(member, key))
		default:
			kept = append(kept, v.member(member, key))
		}
	}
	return withChildren(n, kept)
}

func (v *validator) knows(member *jsontree.Node) bool {
	return v.version == "" || v.version.Knows(strings.Join(member.Path(), "."))
}

func (v *validator) member(n *jsontree.Node, key *Key) *jsontree.Node {
	// Beside an ask list, the sandbox's deny list is rebuilt before it is judged.
	if n.Is(jsontree.Null) && (key.Nullable || key.Type.Elem == &pathOrDenial && n.Parent.Get("ask") != nil) {
		return nil
	}
	mark := len(v.Faults)
	kept := v.value(n, key.Type)
	switch {
	case !key.Lenient:
	case key.takesLoneString(n):
		v.assignLoss(mark, LosesNothing, n, "")
	case v.assignLoss(mark, LosesValue, n, ""):
		return nil
	}
	return kept
}

// takesLoneString reports whether n is a string that stands in for a list of limits, and is read as one.
func (k *Key) takesLoneString(n *jsontree.Node) bool {
	return n.Is(jsontree.String) && k.Lenient && k.Type.Kind == List && (k.Name == "ask" || k.Name == "deny" || k.Name == "enabledPlatforms")
}
