package schema

import (
	"slices"
	"strings"
	"testing"

	"sandline/policy/internal/jsontree"
)

func parse(text string) *jsontree.Node { return jsontree.Parse(text).Root }

type validation struct {
	text  string
	loss  Loss
	fault string // how the worst fault begins
	kept  string
}

func (c validation) check(t *testing.T, report Report) {
	t.Helper()
	worst, fault := report.Worst(), ""
	if worst.Node != nil {
		fault = worst.String()
	}
	if worst.Loss != c.loss || !strings.HasPrefix(fault, c.fault) {
		t.Errorf("%s: got loss %d for %q, want %d for %q", c.text, worst.Loss, fault, c.loss, c.fault)
	}
	if kept := jsontree.Format(report.Kept); c.kept != "" && kept != c.kept {
		t.Errorf("%s: keeps %s, want %s", c.text, kept, c.kept)
	}
}

func TestProjectFaults(t *testing.T) {
	for _, c := range []validation{
		{`{"model": "x", "env": {"A": null}, "disableWorkflows": null}`, 0, "", `{"model": "x", "env": {"A": null}}`},
		{`{"model": 5, "model": "x"}`, 0, "", `{"model": "x"}`},
		{`{"sandbox": {"enabled": "True"}}`, LosesFile, "sandbox.enabled must be true or false, not a string", `{"sandbox": {"enabled": true}}`},
		{`{"sandbox": {"excludedCommands": "git"}}`, LosesFile, "sandbox.excludedCommands must be a list of strings", `{"sandbox": {"excludedCommands": ["git"]}}`},
		{`{"sandbox": {"network": {"allowLocalPorts": [1, 0]}}}`, LosesFile, "sandbox.network.allowLocalPorts[1] must be a port", ""},
		{`{"permissions": {"defaultMode": "accept-edits"}}`, LosesFile, `permissions.defaultMode must be "default", `, `{"permissions": {"defaultMode": "acceptEdits"}}`},
		{`{"statusLine": {"command": "x"}}`, LosesFile, `statusLine needs "type"`, ""},
		{`{"theme": 5, "verbose": true}`, LosesValue, "theme must be a string", `{"verbose": true}`},
		{`{"permissions": {"deny": [5, "Read"]}}`, LosesEntry, "permissions.deny[0]", `{"permissions": {"deny": ["Read"]}}`},
		{`{"hooks": {"Stop": [{"hooks": [{"command": "x"}]}]}}`, LosesEntry, `hooks.Stop[0].hooks[0] needs "type"`, `{"hooks": {"Stop": [{"hooks": []}]}}`},
		{`{"hooks": {"PreToolUse": [{"hooks": [{"command": "x"}]}]}}`, LosesFile, `hooks.PreToolUse[0].hooks[0] needs "type"`, ""},
		{`{"hooks": {"PreToolUse": null, "Stop": 1}}`, LosesEntry, "hooks.PreToolUse must be a list", `{"hooks": {}}`},
		{`{"hooks": []}`, LosesValue, "hooks must be an object", `{}`},
		{`{"old": {"PreToolUse": [{}]}}`, LosesFile, "old holds what looks like a hook", ""},
		{`{"sandbox": {"network": {"deny": ["/etc", {"domain": "a.example", "access": 1}]}}}`, LosesEntry, "sandbox.network.deny[0] must be a host", `{"sandbox": {"network": {"deny": ["*", "a.example"]}}}`},
		{`{"sandbox": {"filesystem": {"ask": "x"}}}`, LosesNothing, "", `{"sandbox": {"filesystem": {"ask": ["x"]}}}`},
		{`{"sandbox": {"filesystem": {"ask": [1], "allowWrite": ["/"]}}}`, LosesEntry, "", `{"sandbox": {"filesystem": {"ask": []}}}`},
		{`{"sandbox": {"credentials": {"files": [{"path": "a", "mode": "mask", "extract": "(?:a)"}]}}}`, LosesFile, "sandbox.credentials.files[0].extract must have a group", ""},
	} {
		c.check(t, Validate(parse(c.text), Project))
	}
}

func TestManagedFaults(t *testing.T) {
	for _, c := range []validation{
		{`{"model": 5, "verbose": null}`, LosesValue, "model", `{}`},
		{`{"sandbox": {"enabled": "false"}}`, LosesNothing, "", `{"sandbox": {"enabled": false}}`},
		{`{"sandbox": {"enabled": 0, "failIfUnavailable": 0}}`, LosesValue, "", `{"sandbox": {"enabled": true}}`},
		{`{"sandbox": {"filesystem": 5}}`, LosesValue, "", `{"sandbox": {"filesystem": {"allowManagedReadPathsOnly": true, "disabled": false}}}`},
		{`{"sandbox": {"network": {"deniedDomains": ["a", 1], "allowedDomains": ["b"]}}}`, LosesEntry, "", `{"sandbox": {"network": {"deniedDomains": ["a"]}}}`},
		{`{"permissions": {"ask": 1, "allow": ["Read"], "defaultMode": "acceptEdits"}}`, LosesValue, "", `{"permissions": {"defaultMode": "default"}}`},
		{`{"permissions": {"deny": ["Bash("], "allow": ["Read"]}}`, LosesValue, "permissions.deny holds no rule", `{"permissions": {"deny": ["Bash("]}}`},
		{`{"permissions": {"deny": [1, "Edit"], "allow": ["Read"]}}`, LosesEntry, "", `{"permissions": {"deny": ["Edit"], "allow": ["Read"]}}`},
		{`{"hooks": {"PreToolUse": [{}], "Stop": []}}`, LosesValue, "", `{}`},
		{`{"allowedProviders": []}`, StopsStartup, "allowedProviders must not be empty", ""},
	} {
		c.check(t, Validate(parse(c.text), Managed))
	}
}

func TestServerFaults(t *testing.T) {
	beside := func(entry string) string { return `{"mcpServers": {"ok": {"command": "x"}, ` + entry + `}}` }
	const rest = `{"mcpServers": {"ok": {"command": "x"}}}`
	for _, c := range []validation{
		{beside(`"a": {"type": "sse", "url": "${URL}", "other": 1}`), 0, "", ""},
		{beside(`"a": {"url": "https://example.com"}`), LosesEntry, `mcpServers.a has a url but no "type"`, rest},
		{beside(`"a": {"type": "local", "command": "x"}`), LosesEntry, `mcpServers.a.type must be "stdio"`, rest},
		{beside(`"a": {"command": "x", "env": {"PORT": 1}}`), LosesEntry, "mcpServers.a.env.PORT must be a string", rest},
		{beside(`"workspace": {"command": "x"}`), LosesEntry, "mcpServers.workspace has a name", rest},
		{`{"servers": {}}`, LosesFile, `The file needs "mcpServers"`, ""},
	} {
		c.check(t, ValidateMCP(parse(c.text)))
	}
}

func TestUnknownKeys(t *testing.T) {
	for _, c := range []struct{ text, spelling, place string }{
		{`{"sandbx": {}}`, "sandbox", ""},
		{`{"sandbox": {"fail_if_unavailable": true}}`, "failIfUnavailable", ""},
		{`{"hooks": {"preToolUse": []}}`, "PreToolUse", ""},
		{`{"permissions.deny": []}`, "", "permissions.deny"},
		{`{"sandbox": {"allowedDomains": []}}`, "", "sandbox.network.allowedDomains"},
		{`{"permissions": {"sandbox": {}}}`, "", "sandbox"},
		{`{"deny": []}`, "", "permissions.deny"},
		{`{"allowedTools": []}`, "", "permissions.allow"},
		{`{"command": "x"}`, "", ""},
		{`{"//": "a note"}`, "", ""},
	} {
		unknown := Validate(parse(c.text), Project).Unknown
		if len(unknown) != 1 {
			t.Fatalf("%s: %d unknown keys", c.text, len(unknown))
		}
		if spelling, place := unknown[0].Spelling(), strings.Join(unknown[0].Place(), "."); spelling != c.spelling || place != c.place {
			t.Errorf("%s: got %q and %q, want %q and %q", c.text, spelling, place, c.spelling, c.place)
		}
	}
}

func TestTableIsConsistent(t *testing.T) {
	var visit func(*Type)
	visit = func(typ *Type) {
		var names []string
		for key := range typ.Keys() {
			if slices.Contains(names, key.Name) || !key.Description().Known() || !strings.HasSuffix(key.Description().String(), ".") {
				t.Errorf("%s is listed twice or lacks a description", key.Name)
			}
			names = append(names, key.Name)
			for _, json := range []string{key.Default, key.Strict, key.Wins} {
				if n := parse(json); json != "" && json != refuses && !key.Type.For(n).admits(n) {
					t.Errorf("%s cannot be %s", key.Name, json)
				}
			}
			visit(key.Type)
		}
		for _, inner := range append(slices.Clip(typ.Options), typ.Elem) {
			if inner != nil {
				visit(inner)
			}
		}
	}
	visit(Settings())
	visit(MCP())
}

func FuzzValidate(f *testing.F) {
	f.Add(`{"permissions": {"deny": ["x", 1], "allow": "a"}, "sandbox": {"network": {"deny": "x"}, "filesystem": {"ask": [{}]}}, "attribution": {"pr": 1}}`)
	f.Add(`{"hooks": {"PreToolUse": [{"hooks": [{"type": "http", "url": ":"}]}], "x": {"hooks": [1]}}, "statusLine": "x", "mcpServers": {"a": {"url": 1}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		root := parse(text)
		if !root.Is(jsontree.Object) {
			return
		}
		before := jsontree.Format(root)
		for _, report := range []Report{Validate(root, Project), Validate(root, Managed), ValidateMCP(root)} {
			for _, fault := range report.Faults {
				if fault.Loss == unassigned || fault.Lost == nil || fault.String() == "" {
					t.Fatalf("unassigned fault: %+v", fault)
				}
				jsontree.Format(fault.Replacement)
			}
			for _, unknown := range report.Unknown {
				unknown.Spelling()
				unknown.Place()
			}
		}
		if Validate(root, Managed).Worst().Loss == LosesFile {
			t.Fatal("a managed file is dropped")
		}
		if jsontree.Format(root) != before {
			t.Fatal("the tree was changed")
		}
	})
}
