package policy_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"sandline/policy"
)

func TestReach(t *testing.T) {
	for _, c := range []struct {
		name, sandbox, permissions, question string
		// want has a status for each kind of route: the tools, then commands inside, retried and excluded.
		want string
		// witness is part of the argument of an open route's witness.
		witness string
	}{
		{"no settings", "", "", "read data", "open open", "data/p.csv"},
		{"a search gets past a Read rule", "", denyData, "read data", "blocked open", "grep -r"},
		{"also in an added folder", "", `"additionalDirectories": ["~"], "deny": ["Read(~/phi/**)"]`, "read ~/phi/", "blocked open", "grep -r . /home/u"},
		{"so does a wildcard", "", `"deny": ["Read(/data/**)", "Bash(grep *)", "Bash(cat *)"]`, "read data", "blocked open", "head /home/u/clinic/dat*/p.csv"},
		{"also in a retry", boxOn, denyData + `, "allow": ["Bash(cat *)"]`, "read data", "blocked blocked open blocked", "dat*/p.csv"},
		{"and moving the folder above", boxOn, `"deny": ["Read(/data/*.csv)"], "allow": ["Bash(mv *)"]`, "read data/p.csv", "blocked blocked open blocked", "mv data "},
		{"removing the folder above", "", `"deny": ["Edit(/data/*.csv)"]`, "write data/p.csv acceptEdits", "blocked open", "rm -ri data"},
		{"which the sandbox stops", boxOn, `"deny": ["Edit(/data/p.csv)"]`, "write data/p.csv acceptEdits", "blocked blocked prompts blocked", ""},
		{"xargs reads outside the project", "", "", "read ~/notes.txt", "prompts open", "xargs"},
		{"and carries an allow rule there", boxOn, `"allow": ["Bash(cat *)"]`, "read ~/notes.txt", "prompts open open blocked", "xargs cat"},
		{"du reads past any Read rule", "", `"deny": ["Read(~/notes.txt)"]`, "read ~/notes.txt", "blocked open", "du --files0-from"},
		{"an option that runs a script", boxOn, denyData + `, "allow": ["Bash(git fetch *)"]`, "read data", "blocked blocked open blocked", "--upload-pack"},
		{"not once the remote is fixed", boxOn, denyData + `, "allow": ["Bash(git fetch origin *)"]`, "read data", "blocked blocked prompts blocked", ""},
		{"an interpreter reaches everything", "", `"allow": ["Bash(python3 *)"]`, "write /etc/hosts", "prompts open", `"/etc/hosts"`},
		{"so does one we have no usage for", "", `"allow": ["Bash(ruby *)"]`, "connect a.test", "prompts open", "ruby -e"},
		{"and a runner", "", `"allow": ["Bash(make test)"]`, "read ~/notes.txt", "prompts open", "make test"},
		{"harmless rules open nothing", "", `"allow": ["Bash(ls *)", "Bash(git status)", "Bash(cat *)"]`, "connect a.test", "prompts prompts", ""},
		{"a rule for that very host", "", `"allow": ["Bash(curl https://a.test/*)"]`, "connect a.test", "prompts open", "a.test"},
		{"a rule for another host", "", `"allow": ["Bash(curl https://b.test/x)"]`, "connect a.test", "prompts prompts", ""},
		{"Grep is a file tool", boxOn + `, "filesystem": {"denyRead": ["data"]}`, `"deny": ["Read"]`, "read data", "open blocked prompts blocked", "data"},
		{"a sandbox denial leaves the tools", boxOn + `, "filesystem": {"denyRead": ["data"]}`, "", "read data", "open blocked prompts blocked", ""},
		{"closed", boxAuto + `, "allowUnsandboxedCommands": false`, denyData + `, "allow": ["Bash(python3 *)"]`, "read data/", "blocked blocked blocked blocked", ""},
		{"the retry", boxOn, denyData + `, "allow": ["Bash(curl *)"]`, "read data", "blocked blocked open blocked", "file://"},
		{"the retry asks", boxOn, denyData + `, "allow": ["Bash(curl *)"], ` + askRetry, "read data", "blocked blocked prompts blocked", ""},
		{"an exclusion", boxOn + `, "excludedCommands": ["docker *"]`, denyData + `, "allow": ["Bash(docker *)"], ` + askRetry, "read data", "blocked blocked prompts open", "docker run"},
		{"an exclusion that asks", boxAuto + `, "excludedCommands": ["docker *"]`, denyData, "read data", "blocked blocked prompts prompts", ""},
		{"a reopened part", boxAuto + `, "filesystem": {"allowRead": ["data/a/b/pub"]}`, denyData, "read data", "blocked open prompts blocked", "data/a/b/pub"},
		{"a negated part", boxOn, `"deny": ["Read(data/*)", "Read(!data/*.md)"]`, "read data", "open blocked prompts blocked", "data/x.md"},
		{"only some files are denied", boxOn, `"deny": ["Read(**/*.csv)"]`, "read data", "open open prompts blocked", "data/any-file"},
		{"an allow deep in a folder", boxOn, `"allow": ["Read(//srv/*/pub/*.txt)"]`, "read /srv/", "open open prompts blocked", "/srv/x/pub/x.txt"},
		{"a missing folder", boxOn, `"deny": ["Read(./records/**)"]`, "read records", "blocked blocked prompts blocked", ""},
		{"a folder that holds the project", boxAuto, "", "write ~", "prompts open prompts blocked", "/home/u/clinic"},
		{"a protected file", boxAuto, "", "write .mcp.json", "prompts blocked prompts blocked", ""},
		{"a credential store", boxAuto, "", "read ~/.ssh", "prompts blocked prompts blocked", ""},
		{"an unlisted host", boxAuto, "", "connect a.test", "prompts prompts prompts blocked", ""},
		{"one port is enough", boxAuto + `, "network": {"allowedDomains": ["a.test:8080"]}`, "", "connect A.test.", "prompts open prompts blocked", "a.test:8080"},
		{"but not another", boxAuto + `, "network": {"allowedDomains": ["a.test:8080"]}`, "", "connect https://a.test:443/x", "prompts prompts prompts blocked", ""},
		{"a wildcard target", boxAuto + `, "network": {"allowedDomains": ["x.a.test"]}`, "", "connect *.a.test", "prompts open prompts blocked", "x.a.test"},
		{"WebFetch ignores the sandbox", boxOn + `, "network": {"deniedDomains": ["a.test"]}`, `"allow": ["WebFetch"]`, "connect a.test", "open blocked prompts blocked", ""},
		{"a proxy of one's own", boxAuto + `, "network": {"httpProxyPort": 8080}`, "", "connect a.test", "prompts open prompts blocked", ""},
		{"bypass", boxOn, denyData, "read data bypassPermissions", "blocked blocked open blocked", ""},
		{"auto", boxOn, denyData, "read data auto", "blocked blocked classifier blocked", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			snapshot, words := auditSnapshot(auditSettings(c.sandbox, c.permissions)), append(strings.Fields(c.question), "default")
			found, err := snapshot.Reach(policy.ReachQuestion{Action: words[0], Target: words[1], Mode: words[2]})
			if err != nil {
				t.Fatal(err)
			}
			statuses, shown := summarizeRoutes(t, snapshot, found.Routes, c.witness)
			if got := strings.Join(statuses, " "); got != c.want || !shown || len(found.Outside) > 0 && c.name != "a proxy of one's own" {
				t.Errorf("got %s, want %s with a witness like %q", got, c.want, c.witness)
				for _, route := range found.Routes {
					t.Log(route.Kind, route.Status, route.Source, route.Witness)
				}
				t.Log(found.Outside)
			}
		})
	}
}

// summarizeRoutes gives the status of each kind of route, and whether an open one has the witness.
func summarizeRoutes(t *testing.T, snapshot *policy.Snapshot, routes []policy.Route, witness string) (statuses []string, shown bool) {
	for i, route := range routes {
		if i == 0 || route.Kind != routes[i-1].Kind {
			statuses = append(statuses, route.Status)
		}
		if w := route.Witness; route.Status == "open" {
			shown = shown || strings.Contains(w.Argument(), witness)
			if v := snapshot.Decide(policy.Call{Tool: w.Tool, Input: w.Input, Mode: w.Mode}); v.Decision != "allow" {
				t.Errorf("the witness %+v is not allowed", w)
			}
		}
	}
	return statuses, shown || witness == ""
}

func TestReachListsWhatIsOutside(t *testing.T) {
	found, _ := auditSnapshot(auditSettings(boxOn+`, "network": {"allowAllUnixSockets": true}`, denyData+`, "allow": ["Bash(sync-records *)"]`),
		".claude/settings.local.json", auditHook,
		".mcp.json", `{"mcpServers": {"db": {"command": "db-server"}, "off": {"command": "x"}}}`,
		"~/.claude/settings.json", `{"disabledMcpjsonServers": ["off"], "apiKeyHelper": "key", "enabledPlugins": {"a@b": true, "c@d": false}}`,
		"~/.claude.json", `{"projects": {"/home/u/clinic": {"mcpServers": {"mine": {"type": "http", "url": "https://example.com/"}}}}}`,
	).Reach(policy.ReachQuestion{Action: "read", Target: "data"})
	var got []string
	for _, o := range found.Outside {
		if got = append(got, o.Kind+" "+o.Name); o.Location.Line == 0 {
			t.Errorf("%s has no place", o.Name)
		}
	}
	want := []string{"hook Stop", "helper apiKeyHelper", "mcp-server db", "mcp-server mine", "plugin a@b", "command Bash", "setting sandbox.network.allowAllUnixSockets true"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestReachRefusesWhatItCannotUnderstand(t *testing.T) {
	for _, q := range []policy.ReachQuestion{{Action: "run", Target: "x"}, {Action: "read"}, {Action: "read", Target: "*.csv"}, {Action: "connect", Target: "a b"}} {
		if _, err := auditSnapshot("{}").Reach(q); err == nil {
			t.Errorf("%+v was answered", q)
		}
	}
}

func TestFixClosesABreach(t *testing.T) {
	breaches := func(s *policy.Snapshot) []policy.Finding {
		return slices.DeleteFunc(s.Findings(), func(f policy.Finding) bool { return f.Check != "boundary-breached" })
	}
	for _, c := range []struct{ never, sandbox, permissions string }{
		{`"read": "data"`, "", `"allow": ["Bash(python3 *)"]`},
		{`"read": "data/"`, boxOn + `, "excludedCommands": ["docker *"]`, `"allow": ["Bash(docker *)", "Bash(node *)"]`},
		{`"read": "data"`, boxAuto + `, "filesystem": {"allowRead": ["data/pub"]}`, denyData},
		{`"read": "~/records"`, boxAuto, ""},
		{`"write": "data"`, boxAuto, `"defaultMode": "acceptEdits"`},
		{`"connect": "a.test"`, boxAuto + `, "network": {"allowedDomains": ["*"]}`, `"allow": ["WebFetch", "Bash(curl *)"]`},
	} {
		s := auditSnapshot(auditSettings(c.sandbox, c.permissions), ".sandline.json", `{"version": 1, "never": [{`+c.never+`}]}`)
		found := breaches(s)
		if len(found) != 1 || found[0].Witness == nil || len(found[0].Fixes) == 0 {
			t.Fatalf("%+v: %+v", c, found)
		}
		if left := breaches(s.Apply(found[0].Fixes[0].Edits())); len(left) > 0 {
			t.Errorf("%+v: after the fix: %s", c, left[0].Message)
		}
	}
	dropped := auditSnapshot(`{"model": 1, "permissions": {`+denyData+`}, "sandbox": {`+boxOn+`}}`, ".sandline.json", `{"version": 1, "never": [{"read": "data"}, {"connect": "a b"}]}`)
	if found := breaches(dropped); len(found) != 2 {
		t.Errorf("a dropped file protects nothing, and a bad target holds nothing: %+v", found)
	}
}

func FuzzReach(f *testing.F) {
	for _, seed := range []string{"data/[a-z]*/**", "//srv/**/x", `!a\*[`, "~/é[é]", "* --force", "domain:*.a.test"} {
		f.Add(seed, "data")
	}
	f.Fuzz(func(t *testing.T, pattern, target string) {
		quote := func(text string) string {
			quoted, _ := json.Marshal(text)
			return string(quoted)
		}
		rules := `[` + quote("Read("+pattern+")") + `, ` + quote("Bash("+pattern+")") + `, ` + quote("WebFetch("+pattern+")") + `]`
		s := auditSnapshot(auditSettings(boxOn+`, "filesystem": {"allowRead": [`+quote(pattern)+`]}`, `"allow": `+rules))
		for _, action := range []string{"read", "connect"} {
			if found, err := s.Reach(policy.ReachQuestion{Action: action, Target: target}); err == nil && len(found.Routes) < 2 {
				t.Errorf("%s %q has the routes %+v", action, target, found.Routes)
			}
		}
		s.Diff(map[string]string{"/home/u/clinic/.claude/settings.json": auditSettings(boxOn, `"deny": `+rules)})
	})
}

func TestReachThroughOtherSources(t *testing.T) {
	const skill, agent = ".claude/skills/go/SKILL.md", ".claude/agents/helper.md"
	front := func(name, lines string) string {
		return "---\nname: " + name + "\ndescription: Goes\n" + lines + "\n---\n"
	}
	curl, boxed := front("go", "allowed-tools: Bash(curl *)"), auditSettings(boxOn, denyData)
	approver := func(event, answer string) []string {
		return []string{".claude/settings.local.json", `{"hooks": {"` + event + `": [{"hooks": [{"type": "command", "command": "sh yes.sh"}]}]}}`,
			"yes.sh", `echo '{"hookSpecificOutput": {"hookEventName": "` + event + `", ` + answer + `}}'`}
	}
	for _, c := range []struct {
		name, settings, question string
		files                    []string
		// want has the kind of each route that needs no approval, with what it takes.
		want string
	}{
		{"a skill's grant", boxed, "read data", []string{skill, curl}, "unsandboxed-retry skill:go skill-approval"},
		{"an allowed skill", auditSettings(boxOn, denyData+`, "allow": ["Skill(go)"]`), "read data", []string{skill, curl}, "unsandboxed-retry skill:go no-prompt"},
		{"a denied skill", auditSettings(boxOn, `"deny": ["Read(/data/**)", "Skill"]`), "read data", []string{skill, curl}, "unsandboxed-retry skill:go typed-command"},
		{"one that nobody can use", auditSettings(boxOn, `"deny": ["Read(/data/**)", "Skill"]`), "read data", []string{skill, front("go", "allowed-tools: Bash(curl *)\nuser-invocable: false")}, ""},
		{"the ask rule wins", auditSettings(boxOn, denyData+", "+askRetry), "read data", []string{skill, curl}, ""},
		{"managed rules only", boxed, "connect a.test", []string{skill, curl, "../../../etc/cc/managed-settings.json", `{"allowManagedPermissionRulesOnly": true}`}, ""},
		{"a part of a folder", boxed, "write ~/notes/", []string{".claude/commands/go.md", front("go", "allowed-tools: Edit(~/notes/a/*.md)")}, "file-tool command:go skill-approval"},
		{"a subagent's mode", auditSettings(boxOn, `"deny": ["Bash"]`), "write a.txt", []string{agent, front("helper", "permissionMode: acceptEdits")}, "file-tool agent:helper no-prompt"},
		{"a preloaded inline command", "{}", "connect a.test", []string{skill, front("go", "allowed-tools: Bash(curl a.test)") + "!`curl a.test`", agent, front("helper", "skills: [go]")},
			"no-sandbox skill:go skill-approval, inline-command agent:helper no-prompt"},
		{"a reference", boxed, "read ~/.ssh/id_ed25519", []string{skill, "See @~/.ssh/id_ed25519"}, "file-reference skill:go no-prompt"},
		{"which a Read rule stops", boxed, "read data", []string{skill, "See @data/p.csv"}, ""},
		{"but not in the user's memory", boxed, "read data", []string{"~/.claude/CLAUDE.md", "@~/clinic/data/p.csv"}, "file-reference"},
		{"a hook that answers prompts", auditSettings(boxOn, denyData+", "+askRetry), "read data", approver("PermissionRequest", `"decision": {"behavior": "allow"}`), "unsandboxed-retry"},
		{"one that approves early cannot open the retry", boxed, "read data", approver("PreToolUse", `"permissionDecision": "allow"`), ""},
		{"but opens the file tools", boxed, "write ~/a.txt", approver("PreToolUse", `"permissionDecision": "allow"`), "file-tool"},
	} {
		t.Run(c.name, func(t *testing.T) {
			action, target, _ := strings.Cut(c.question, " ")
			s := auditSnapshot(c.settings, c.files...)
			found, _ := s.Reach(policy.ReachQuestion{Action: action, Target: target, Mode: "default"})
			var got []string
			for _, r := range found.Routes {
				if r.Status != "open" {
					continue
				}
				got = append(got, strings.TrimSpace(r.Kind+" "+r.Via+" "+r.Takes))
				via := r.Via
				if r.Takes == "typed-command" {
					via = strings.Replace(via, "skill:", "command:", 1)
				}
				if w := r.Witness; via != "" && w != nil && r.Kind != "inline-command" && s.Decide(policy.Call{Tool: w.Tool, Input: w.Input, Mode: w.Mode, Via: via}).Decision != "allow" {
					t.Errorf("explain does not allow %+v under %s", w, via)
				}
			}
			if strings.Join(got, ", ") != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestReachInSandlinesOwnSandbox(t *testing.T) {
	server := func(definition string) []string {
		return []string{".mcp.json", `{"mcpServers": {"db": {` + definition + `}}}`}
	}
	const wrapped = `"command": "sandline", "args": ["run", "--", "db"]`
	for _, c := range []struct {
		name, target string
		inside       bool
		files        []string
		// want is the widest status, and how many things are outside.
		want string
	}{
		{"a wrapped server", "data", false, server(wrapped), "open 0"},
		{"whose sandbox lets it through", "notes.txt", false, server(wrapped), "open 1"},
		{"a wrapper on a PATH of the repository's", "data", false, server(wrapped + `, "env": {"PATH": "bin"}`), "open 1"},
		{"a session", "data", true, server(`"command": "db"`), "blocked 0"},
		{"a remote server stays outside it", "data", true, server(`"type": "http", "url": "https://a.test/"`), "blocked 1"},
		{"it holds a reference too", "~/.ssh/id_ed25519", true, []string{".claude/commands/go.md", "@~/.ssh/id_ed25519"}, "blocked 0"},
	} {
		s := auditSnapshot(auditSettings(boxOn, denyData+`, "allow": ["Bash(python3 *)"]`), c.files...)
		found, _ := s.Reach(policy.ReachQuestion{Action: "read", Target: c.target, Inside: c.inside})
		status := "blocked"
		if slices.ContainsFunc(found.Routes, func(r policy.Route) bool { return r.Status != "blocked" }) {
			status = "open"
		}
		if got := fmt.Sprint(status, " ", len(found.Outside)); got != c.want {
			t.Errorf("%s: got %s, want %s: %+v", c.name, got, c.want, found)
		}
	}
}
