package policy_test

import (
	"strings"
	"testing"

	"sandline/policy"
)

func squeezed(edits []policy.FileEdit) string {
	var text string
	for _, edit := range edits {
		text += edit.File + " " + strings.Join(strings.Fields(edit.Text), "")
	}
	return text
}

func TestActions(t *testing.T) {
	for _, c := range []struct {
		desk        desk
		title, want string
	}{
		{desk{ownPath: `{"permissions": {"allow": ["Re‸ad", "Edit"]}}`}, "Deny Read instead", ownPath + ` {"permissions":{"allow":["Edit"],"deny":["Read"]}}`},
		{desk{sharedPath: `{"permissions": {"allow": ["Re‸ad"]}}`}, "Ask before Read instead", sharedPath + ` {"permissions":{"allow":[],"ask":["Read"]}}`},
		{desk{serversPath: `{"mcpServers": {"a.b": {"comm‸and": "x"}}}`}, "Deny the tools of MCP server a.b", sharedPath + ` {"permissions":{"deny":["mcp__a_b"]}}`},
		{desk{serversPath: `{"mcpServers": {"a‸.b": {"command": "x"}}}`}, "Keep MCP server a.b from starting", sharedPath + ` {"disabledMcpjsonServers":["a.b"]}`},
		{desk{sharedPath: `{"sandbox": {"network": {"allowedDomains": ["*.exa‸mple.com"]}}}`}, "Deny the host *.example.com instead",
			sharedPath + ` {"sandbox":{"network":{"allowedDomains":[],"deniedDomains":["*.example.com"]}},"permissions":{"deny":["WebFetch(domain:*.example.com)"]}}`},
	} {
		s, file, offset := c.desk.open()
		got := "not offered"
		for _, fix := range s.Actions(file, offset, offset) {
			if fix.Title == c.title {
				got = squeezed(fix.Edits())
			}
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", c.title, got, c.want)
		}
	}
}

// access says whether the Read tool, the Edit tool, a reading command and a writing command get at a file.
func access(t *testing.T, s *policy.Snapshot, file string) [4]bool {
	t.Helper()
	sandbox, err := s.Sandbox(policy.SandboxOptions{Trusted: true})
	if err != nil {
		t.Fatal(err)
	}
	tool := func(name string) bool {
		return s.Decide(policy.Call{Tool: name, Input: map[string]any{"file_path": file}, Mode: "acceptEdits"}).Decision != "deny"
	}
	return [4]bool{tool("Read"), tool("Edit"), sandbox.Read(file).Decision == "allow", sandbox.Write(file).Decision == "allow"}
}

func loud(s *policy.Snapshot) []string {
	var messages []string
	for _, finding := range s.Findings() {
		if finding.Severity != "info" {
			messages = append(messages, finding.Check+": "+finding.Message)
		}
	}
	return messages
}

func TestDenyPathStopsToolsAndCommands(t *testing.T) {
	for _, name := range []string{
		".env", "etc/keys.json", "app/[id]/page (old).tsx", "a*b", "what?", "!x", "#x", "$id.tsx", "{a}.txt", `back\slash`, "秘密 メモ.md", "../notes/[a].md",
	} {
		file := strings.Replace("/home/u/app/"+name, "app/../", "", 1)
		const other = "/home/u/app/sub/.env"
		s, _, _ := desk{sharedPath: `{"sandbox": {"enabled": true, "failIfUnavailable": true}}`, file: "x", other: "x"}.open()
		fix := s.DenyPath(file)
		denied := s.Apply(fix.Edits())
		if got := access(t, denied, file); got != [4]bool{} {
			t.Errorf("%s: access is %v after %s", name, got, squeezed(fix.Edits()))
		}
		if got := access(t, denied, other); got != [4]bool{true, true, true, true} {
			t.Errorf("%s: access to another file is %v", name, got)
		}
		if messages := loud(denied); messages != nil || denied.DenyPath(file).Edits() != nil {
			t.Errorf("%s: not settled by %s: %q", name, squeezed(fix.Edits()), messages)
		}
	}
}

func TestDenyPathVariants(t *testing.T) {
	s, _, _ := desk{"/home/u/app/keys/a": ""}.open()
	locked, _, _ := desk{adminPath: `{"allowManagedPermissionRulesOnly": true}`}.open()
	for want, fix := range map[string]policy.Fix{
		sharedPath + ` {"permissions":{"deny":["Read(/keys/**)","Edit(/keys/**)"]}}`:        s.DenyPath("/home/u/app/keys"),
		privatePath + ` {"permissions":{"deny":["Edit(//etc/hosts)"]}}`:                     s.DenyWrite("/etc/hosts"),
		sharedPath + ` {"sandbox":{"filesystem":{"denyRead":["./a"],"denyWrite":["./a"]}}}`: locked.DenyPath("/home/u/app/a"),
		"": s.DenyPath("/home/u/app"),
	} {
		if got := squeezed(fix.Edits()); got != want {
			t.Errorf("%s: got %s, want %s", fix.Title, got, want)
		}
	}
}

func TestDenyHost(t *testing.T) {
	s, _, _ := desk{}.open()
	for host, want := range map[string]string{
		"Example.com.":   sharedPath + ` {"sandbox":{"network":{"deniedDomains":["example.com"]}},"permissions":{"deny":["WebFetch(domain:example.com)"]}}`,
		"localhost:3000": sharedPath + ` {"sandbox":{"network":{"deniedDomains":["localhost:3000"]}}}`,
		"a) b":           "",
	} {
		if got := squeezed(s.DenyHost(host).Edits()); got != want {
			t.Errorf("%s: got %s, want %s", host, got, want)
		}
	}
}

func TestAllowHostGoesWhereItTakesEffect(t *testing.T) {
	for name, c := range map[string]struct {
		desk       desk
		host, file string
		trusted    bool
	}{
		"trusted":   {desk{}, "example.com", privatePath, true},
		"port":      {desk{}, "[::1]:80", privatePath, true},
		"address":   {desk{}, "2001:db8::1", privatePath, true},
		"untrusted": {desk{}, "example.com", ownPath, false},
		"strict":    {desk{ownPath: `{"sandbox": {"network": {"strictAllowlist": true}}}`}, "example.com", ownPath, true},
		"locked":    {desk{adminPath: `{"sandbox": {"network": {"allowManagedDomainsOnly": true}}}`}, "example.com", "", true},
		"denied":    {desk{sharedPath: `{"sandbox": {"network": {"deniedDomains": ["example.com"]}}}`}, "example.com", "", true},
		"wildcard":  {desk{}, "*", "", true},
	} {
		s, _, _ := c.desk.open()
		fix := s.AllowHost(c.host, c.trusted)
		if file, _, _ := strings.Cut(squeezed(fix.Edits()), " "); file != c.file || fix.Safe {
			t.Errorf("%s: edits %q, want %q", name, file, c.file)
		}
	}
}

func TestHardenLeavesCheckQuiet(t *testing.T) {
	for name, d := range map[string]desk{
		"no files":     {"/home/u/app/.env": "", "/home/u/.ssh/id_ed25519": "", "/home/u/.netrc": ""},
		"allow rules":  {sharedPath: `{"permissions": {"allow": ["Bash(curl *)", "Bash(npm run *)"]}}`},
		"turned off":   {privatePath: `{"sandbox": {"enabled": false}}`},
		"bypass":       {ownPath: `{"permissions": {"defaultMode": "bypassPermissions"}}`},
		"rules locked": {adminPath: `{"allowManagedPermissionRulesOnly": true}`},
	} {
		s, _, _ := d.open()
		hardened := s.Apply(s.Harden().Edits())
		if summary := hardened.Summary(); !summary.Sandboxed || summary.Open {
			t.Errorf("%s: %s", name, summary.Text)
		}
		if messages := loud(hardened); messages != nil {
			t.Errorf("%s: %q", name, messages)
		}
		if again := hardened.Harden().Edits(); again != nil {
			t.Errorf("%s: a second run changes %s", name, squeezed(again))
		}
	}
}
