package config

import (
	"slices"
	"strings"

	"sandline/policy/internal/jsontree"
	"sandline/policy/message"
)

// The host's policy is what a program that embeds Claude Code gives it with --managed-settings. Only
// some keys count there, and only if the machine has no policy of its own, or one that says to merge.

// hostPolicyKeys are those that were seen to count, each with the one value that does, or "" for any.
var hostPolicyKeys = [...][2]string{
	{"permissions.allow"}, {"permissions.ask"}, {"permissions.deny"}, {"permissions.additionalDirectories"},
	{"permissions.disableBypassPermissionsMode"}, {"permissions.disableAutoMode"},
	{"allowManagedPermissionRulesOnly", "true"}, {"allowManagedHooksOnly", "true"},
	{"sandbox.enabled", "true"}, {"sandbox.failIfUnavailable", "true"}, {"sandbox.allowUnsandboxedCommands", "false"},
	{"sandbox.filesystem.denyRead"}, {"sandbox.filesystem.denyWrite"}, {"sandbox.filesystem.allowRead"},
	{"sandbox.credentials.files"}, {"sandbox.credentials.envVars"},
	{"sandbox.network.allowedDomains"}, {"sandbox.network.deniedDomains"},
	{"sandbox.network.allowManagedDomainsOnly", "true"}, {"sandbox.network.strictAllowlist", "true"},
}

// ignoredInHostPolicy are those that were seen not to count.
var ignoredInHostPolicy = [...]string{
	"model", "hooks", "permissions.defaultMode", "sandbox.autoAllowBashIfSandboxed", "sandbox.excludedCommands", "sandbox.filesystem.allowWrite",
}

// hostPolicy gives the part of the policy that counts, or nil, and the members of which that is not known.
func (s *Settings) hostPolicy() (policy *File, unjudged []*jsontree.Node) {
	arg := s.Flags.HostPolicy
	outranks := func(f *File) bool {
		return f.Scope == Managed && !f.Embedded && f.Schema.HoldsAnything() && f.Kept("parentSettingsBehavior").Text() != "merge"
	}
	if !arg.Set() || slices.ContainsFunc(s.InForce(SettingsFile), outranks) {
		return nil, nil
	}
	tree := jsontree.ParseWithin(arg.File.Text, arg.Node)
	if len(tree.Problems) > 0 || !tree.Root.Is(jsontree.Object) {
		return nil, nil // Claude Code starts without it
	}
	var prune func(object *jsontree.Node)
	prune = func(object *jsontree.Node) {
		object.Children = slices.DeleteFunc(object.Children, func(member *jsontree.Node) bool {
			key := strings.Join(member.Path(), ".")
			for _, row := range hostPolicyKeys {
				if row[0] == key {
					return row[1] != "" && row[1] != jsontree.Format(member)
				}
				if strings.HasPrefix(row[0], key+".") && member.Is(jsontree.Object) {
					prune(member)
					return false
				}
			}
			if !slices.Contains(ignoredInHostPolicy[:], key) {
				unjudged = append(unjudged, member)
			}
			return true
		})
	}
	prune(tree.Root)
	policy = &File{Path: arg.File.Path, Kind: SettingsFile, Scope: Managed, Text: arg.File.Text, Embedded: true, Tree: tree}
	parseSettings(policy)
	return policy, unjudged
}

func (s *Settings) loadHostPolicy() {
	if policy, _ := s.hostPolicy(); policy != nil {
		s.Files = append(s.Files, policy)
	}
}

func (f *finder) findUnjudgedHostPolicy() {
	_, unjudged := f.hostPolicy()
	for _, member := range unjudged {
		f.miss(Value{f.Flags.HostPolicy.File, member}, message.New("source.host-policy-key", message.Code("key", strings.Join(member.Path(), "."))))
	}
}
