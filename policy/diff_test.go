package policy_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sandline/policy"
)

func diffOf(file, before, after string, more ...string) policy.Diff {
	settings := "{}"
	if file == "" {
		file, settings = ".claude/settings.json", after
	}
	return auditSnapshot(settings, append(more, file, after)...).Diff(map[string]string{"/home/u/clinic/" + file: before})
}

func TestDiff(t *testing.T) {
	rules := func(members string) string { return auditSettings("", members) }
	boxed := func(members string) string { return auditSettings(boxOn+members, "") }
	for _, c := range []struct {
		name, file, before, after string
		// want lists the changes as "direction: part of the setting".
		want []string
	}{
		{"respelt and reordered", "", rules(`"allow": ["Bash(ls:*)", "Bash(git log *)"]`), "{\n\"permissions\": {\"allow\": [\"Bash(git log:*)\", \"Bash(ls *)\"]}}", nil},
		{"a rule that another covers", "", rules(`"allow": ["Bash(git *)"]`), rules(`"allow": ["Bash(git *)", "Bash(git push *)"]`), nil},
		{"an allow that a deny beats", "", rules(`"deny": ["Bash(curl *)"]`), rules(`"deny": ["Bash(curl *)"], "allow": ["Bash(curl -s *)"]`), nil},
		{"sandbox keys with the sandbox off", "", "{}", auditSettings(`"network": {"allowedDomains": ["a.test"]}`, ""), nil},
		{"a first settings file", "", "", rules(`"allow": ["Bash(curl *)"]`), []string{"widened: curl *"}},
		{"a mode that only frees file commands", "", rules(`"allow": ["Edit(**)"]`), rules(`"allow": ["Edit(**)"], "defaultMode": "acceptEdits"`), []string{"widened: acceptEdits"}},
		{"a deny is gone", "", rules(denyData), "{}", []string{"widened: Read(/data/**)"}},
		{"a deny covers less", "", rules(`"deny": ["Bash(rm *)"]`), rules(`"deny": ["Bash(rm -rf *)"]`), []string{"widened: Bash(rm *)"}},
		{"a deny no longer covers subfolders", "", rules(`"deny": ["Read(.env)"]`), rules(`"deny": ["Read(/.env)"]`), []string{"widened: Read(.env)"}},
		{"an overlap", "", rules(`"allow": ["Bash(git *)"], "ask": ["Bash(* --force)"]`), rules(`"allow": ["Bash(git *)"]`), []string{"widened: --force"}},
		{"an overlap with an exact rule", "", rules(`"allow": ["Bash(git push --force)"], "ask": ["Bash(git * --force)"]`), rules(`"allow": ["Bash(git push --force)"]`), []string{"widened: --force"}},
		{"an MCP tool", "", "{}", rules(`"allow": ["mcp__db"]`), []string{"widened: mcp__db"}},
		{"a subagent", "", rules(`"deny": ["Agent(Explore)"]`), "{}", []string{"widened: Explore"}},
		{"another mode", "", "{}", rules(`"defaultMode": "acceptEdits"`), []string{"widened: acceptEdits"}},
		{"bypass is possible again", "", rules(`"disableBypassPermissionsMode": "disable"`), "{}", []string{"widened: disableBypass"}},
		{"a directory", "", "{}", rules(`"additionalDirectories": ["/srv"]`), []string{"widened: /srv"}},
		{"the sandbox goes on", "", "{}", boxed(""), []string{"narrowed: sandbox.enabled"}},
		{"the sandbox goes off", "", boxed(""), auditSettings(`"enabled": false`, ""), []string{"widened: sandbox.enabled false"}},
		{"auto-allow", "", boxed(""), auditSettings(boxAuto, ""), []string{"widened: autoAllow"}},
		{"the retry no longer asks", "", auditSettings(boxOn, askRetry+`, "allow": ["Bash(curl *)"]`), auditSettings(boxOn, `"allow": ["Bash(curl *)"]`), []string{"widened: dangerously"}},
		{"retries end", "", auditSettings(boxAuto, ""), auditSettings(boxAuto+`, "allowUnsandboxedCommands": false`, ""), []string{"narrowed: allowUnsandboxed"}},
		{"an exclusion", "", auditSettings(boxAuto, ""), auditSettings(boxAuto+`, "excludedCommands": ["docker *"]`, ""), []string{"widened: docker *"}},
		{"an exclusion is gone", "", auditSettings(boxAuto+`, "excludedCommands": ["docker *"]`, ""), auditSettings(boxAuto, ""), []string{"narrowed: docker *"}},
		{"a host", "", boxed(`, "network": {"allowedDomains": ["a.test:443"]}`), boxed(`, "network": {"allowedDomains": ["A.test"]}`), []string{"widened: A.test"}},
		{"paths", "", boxed(`, "filesystem": {"denyRead": ["~/a", "./data"]}`), boxed(`, "filesystem": {"denyRead": ["data/"], "denyWrite": ["src"]}`), []string{"widened: ~/a", "narrowed: src"}},
		{"sockets", "", boxed(`, "failIfUnavailable": true`), boxed(`, "network": {"allowAllUnixSockets": true}`), []string{"widened: allowAllUnixSockets", "widened: failIfUnavailable"}},
		{"a variable shows", "", boxed(`, "credentials": {"envVars": [{"name": "KEY", "mode": "deny"}]}`), boxed(""), []string{"widened: KEY"}},
		{"a file became invalid", "", auditSettings(boxOn, denyData+`, "allow": ["Bash(make *)"]`), auditSettings(boxOn+",", denyData), []string{"widened: .claude/settings.json"}},
		{"a hook", "", "{}", auditHook, []string{"widened: notify"}},
		{"a hook is gone", "", auditHook, "{}", []string{"narrowed: notify"}},
		{"variables", "", "{}", `{"env": {"LD_PRELOAD": "x.so", "COLOR": "1"}}`, []string{"widened: LD_PRELOAD", "changed: COLOR"}},
		{"a server", ".mcp.json", "", `{"mcpServers": {"db": {"command": "db"}}}`, []string{"widened: db"}},
		{"a server respelt", ".mcp.json", `{"mcpServers": {"db": {"args": ["a"], "command": "db"}}}`, `{"mcpServers": {"db": {"type": "stdio", "command": "db", "args": ["a"]}}}`, nil},
		{"promises", ".sandline.json", `{"version": 1, "never": [{"read": "data"}]}`, `{"version": 1, "ignore": [{"check": "no-sandbox", "reason": "r"}]}`, []string{"widened: no-sandbox", "widened: never read data"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			changes := diffOf(c.file, c.before, c.after).Changes
			if !slices.EqualFunc(changes, c.want, func(change policy.Change, want string) bool {
				direction, setting, _ := strings.Cut(want, ": ")
				return change.Direction == direction && strings.Contains(change.Source.Rule, setting)
			}) {
				t.Errorf("want %q", c.want)
				for _, change := range changes {
					t.Log(change.Direction, change.Summary, change.Source, change.Witness, change.Before.Text, "->", change.After.Text)
				}
			}
		})
	}
}

func generatedRules(t *rapid.T) map[string][]string {
	pool := []string{"Bash", "Bash(git:*)", "Bash(git push:*)", "Bash(* --force)", "Bash(make test)", "Bash(curl:*)", "Bash(dangerouslyDisableSandbox:true)",
		"Read(.env)", "Read(/data/**)", "Read(**/*.pem)", "Read(//srv/**)", "Edit(src/**)", "Edit(*.lock)", "WebFetch", "WebFetch(domain:*.a.test)", "WebFetch(domain:x.a.test)"}
	lists := map[string][]string{}
	for _, list := range []string{"allow", "ask", "deny"} {
		lists[list] = append([]string{}, rapid.SliceOfNDistinct(rapid.SampledFrom(pool), 0, 4, rapid.ID).Draw(t, list)...)
	}
	return lists
}

// The calls here are none that diff makes up, so it must have found a widening by its own means.
func TestDiffMissesNoWideningAndInventsNone(t *testing.T) {
	var calls []policy.Call
	for _, command := range []string{"git push origin --force", "git gc", "make test", "curl -I a.test", "tool --force"} {
		calls = append(calls, policy.Call{Tool: "Bash", Input: map[string]any{"command": command}},
			policy.Call{Tool: "Bash", Input: map[string]any{"command": command, "dangerouslyDisableSandbox": true}})
	}
	for _, file := range []string{"/home/u/clinic/a/.env", "/home/u/clinic/data/k.pem", "/srv/k/k.pem", "/home/u/clinic/src/go.lock"} {
		calls = append(calls, policy.Call{Tool: "Read", Input: map[string]any{"file_path": file}}, policy.Call{Tool: "Write", Input: map[string]any{"file_path": file}})
	}
	calls = append(calls, policy.Call{Tool: "WebFetch", Input: map[string]any{"url": "https://x.a.test/"}})
	settingsOf := func(lists map[string][]string) string {
		text, _ := json.Marshal(map[string]any{"sandbox": map[string]bool{"enabled": true}, "permissions": lists})
		return string(text)
	}
	openness := func(s *policy.Snapshot, call policy.Call) int {
		return slices.Index([]string{"deny", "ask", "classifier", "allow"}, s.Decide(call).Decision)
	}
	for seed := range 150 {
		lists := rapid.Custom(generatedRules).Example(seed)
		before := settingsOf(lists)
		for name, list := range lists {
			slices.Reverse(list)
			for i, text := range list {
				// Between an ask rule and a deny rule, Claude Code does let the spelling decide.
				if name == "allow" || len(lists["ask"]) == 0 {
					list[i] = strings.Replace(text, ":*)", " *)", 1)
				}
			}
		}
		if same := diffOf("", before, settingsOf(lists)); len(same.Changes) > 0 {
			t.Fatalf("respelling %s: %+v", before, same.Changes)
		}
		changed := []string{"allow", "ask", "deny"}[seed%3]
		lists[changed] = rapid.Custom(generatedRules).Example(1000 + seed)[changed]
		after := settingsOf(lists)
		was, is, widened := auditSnapshot(before), auditSnapshot(after), false
		for _, change := range diffOf("", before, after).Changes {
			w := change.Witness
			call := policy.Call{Tool: w.Tool, Input: w.Input, Mode: w.Mode}
			if was.Decide(call).Decision != change.Before.Decision || is.Decide(call).Decision != change.After.Decision || change.Before == change.After {
				t.Fatalf("%s\n%s\nthe engine disagrees with %+v", before, after, change)
			}
			widened = widened || change.Direction == "widened"
		}
		for _, call := range calls {
			if !widened && openness(is, call) > openness(was, call) {
				t.Fatalf("%s\n%s\nno widening was found, but %+v gets further", before, after, call)
			}
		}
	}
}
