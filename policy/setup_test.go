package policy_test

import (
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"sandline/policy"
	"sandline/policy/conformance"
)

func mustInit(t *testing.T, l laptop, options policy.InitOptions) (policy.Proposal, *policy.Snapshot) {
	t.Helper()
	proposal, err := l.load(t).Init(options)
	if err != nil {
		t.Fatal(err)
	}
	return proposal, l.accept(t, proposal)
}

func expectOwnCaches(t *testing.T, l laptop, box *policy.Sandbox) {
	for _, entry := range box.SetEnv {
		if dir := entry[strings.LastIndex(entry, "=")+1:]; path.IsAbs(dir) && box.Write(dir+"/x").Decision != "allow" {
			t.Errorf("%s is not writable", entry)
		}
	}
	if len(box.SetEnv) < len(policy.Toolchains()) || l["$MAVEN_OPTS"] != "" && !strings.Contains(strings.Join(box.SetEnv, " "), "MAVEN_OPTS=-Xmx1g -D") {
		t.Errorf("the variables are %q", box.SetEnv)
	}
	if box.Write("/tmp/pnpm-store-operation-locks-1000/a").Decision != "allow" && l[adminFile] != strictBox {
		t.Error("pnpm cannot take its lock")
	}
	for _, usual := range []string{"~/.npm/x", "~/go/bin/x", "~/.cache/go-build/x", "~/.cargo/bin/x", "~/.m2/x"} {
		if box.Write(conformance.Place(usual)).Decision == "allow" {
			t.Errorf("%s is writable", usual)
		}
	}
}

// Whatever the machine, each cache must be writable, check quiet, and a second init idle.
func TestInitGivesEveryToolchainAWritableCache(t *testing.T) {
	for name, l := range map[string]laptop{
		"fresh":          {},
		"empty file":     {teamFile: ""},
		"turned off":     {localFile: `{"sandbox": {"enabled": false}}`},
		"linked cache":   {"~/.cache": "-> ../../srv/cache", "/srv/cache/": ""},
		"moved cache":    {"$XDG_CACHE_HOME": "/srv/xdg", "$MAVEN_OPTS": "-Xmx1g"},
		"admin required": {adminFile: strictBox},
		"rules locked":   {adminFile: `{"allowManagedPermissionRulesOnly": true}`},
		"allows restore": {localFile: `{"permissions": {"allow": ["Bash(git restore *)"]}}`},
	} {
		for _, scope := range []string{"project", "local", "user"} {
			t.Run(name+"/"+scope, func(t *testing.T) {
				if name == "turned off" && scope == "user" || name == "empty file" && scope != "project" {
					t.Skip("the other file's fault is not init's to mend")
				}
				l, options := maps.Clone(l), policy.InitOptions{Scope: scope, AutoAllow: true, Toolchains: policy.Toolchains()}
				_, after := mustInit(t, l, options)
				expectOwnCaches(t, l, sandboxOf(t, after))
				if warnings := warningsOf(after); warnings != nil {
					t.Errorf("check says %q", warnings)
				}
				if again, _ := after.Init(options); again.Edits() != nil {
					t.Errorf("a second init changes %v", again.Edits())
				}
			})
		}
	}
}

func TestInitDetectsToolchainsAndRegistries(t *testing.T) {
	for _, c := range []struct {
		laptop          laptop
		variable, hosts string
	}{
		{laptop{"apps/web/package.json": "{}", "~/.npmrc": "\ufeff; registry=https://old.example\r\n@a:registry = https://a.example/\r\n"}, "npm_config_cache", "a.example"},
		{laptop{"package.json": `{"packageManager": "pnpm@9.0.0"}`, "$npm_config_registry": "http://localhost:4873"}, "pnpm_config_store_dir", "localhost:4873"},
		{laptop{"yarn.lock": `  resolved "https://y.example/a.tgz#1"`}, "YARN_CACHE_FOLDER", "y.example"},
		{laptop{"go.mod": "", "/usr/bin/go": "-> ../lib/go/bin/go", "/usr/lib/go/bin/go": "", "/usr/lib/go/go.env": "GOPROXY=https://default.example,direct\nGOSUMDB=sum.example",
			"~/.config/go/env": "GOPROXY=https://a.example|https://b.example"}, "GOPATH", "a.example b.example sum.example"},
		{laptop{"requirements.txt": "--extra-index-url https://p.example/simple # not https://q.example\nflask"}, "PIP_CACHE_DIR", "p.example"},
		{laptop{"uv.lock": "source = { registry = \"https://i.example/simple\" }\nsdist = { url = \"https://f.example/a.tar.gz\" }"}, "UV_CACHE_DIR", "f.example i.example"},
		{laptop{"package.json": `{"packageManager": "yarn@4.1.0"}`}, "YARN_HTTPS_PROXY=${HTTPS_PROXY:-}", ""},
		{laptop{"bun.lock": "", "bunfig.toml": "[install]\nregistry = \"https://b.example\""}, "BUN_INSTALL_CACHE_DIR", "b.example"},
		{laptop{"poetry.lock": "", "pyproject.toml": "homepage_url = \"https://h.example\"\n[[tool.poetry.source]]\nname = \"a\"\nurl = \"https://p.example/simple\""}, "POETRY_CACHE_DIR", "p.example"},
		{laptop{"requirements.txt": "", "/usr/bin/uv": ""}, "UV_TOOL_DIR", ""},
		{laptop{".pre-commit-config.yaml": ""}, "PRE_COMMIT_HOME", ""},
		{laptop{"Cargo.toml": "", "~/.cargo/config.toml": `registry = "sparse+https://c.example/index/"`}, "CARGO_HOME", "c.example"},
		{laptop{"pom.xml": "", "~/.m2/settings.xml": "<!--\n<url>http://sample.example</url>\n-->\n<url>https://m.example/repo</url>"}, "MAVEN_OPTS", "m.example"},
		{laptop{"build.gradle.kts": "", "gradle/wrapper/gradle-wrapper.properties": `distributionUrl=https\://g.example/g.zip`}, "GRADLE_USER_HOME", "g.example"},
		{laptop{"build.gradle": "repositories {\n maven {\n  url 'https://r.example/m'\n }\n maven(\"https://s.example\")\n}\npom { url = 'https://home.example' }"}, "GRADLE_USER_HOME", "r.example s.example"},
		{laptop{"pom.xml": "<url>https://home.example</url>\n<repositories>\n<url>https://r.example</url>\n</repositories>"}, "MAVEN_OPTS", "r.example"},
		{laptop{"package.json": "{}", ".npmrc": "registry=http://[fe80::1]/"}, "npm_config_cache", ""},
		{laptop{"node_modules/a/go.mod": "", "package-lock.json": `{"resolved": "https://*.example/"}`}, "", ""},
	} {
		proposal, after := mustInit(t, c.laptop, policy.InitOptions{})
		var hosts []string
		for _, note := range proposal.Notes {
			if host, _, found := strings.Cut(note, " is allowed, since"); found {
				hosts = append(hosts, host)
			}
		}
		variables := strings.Join(sandboxOf(t, after).SetEnv, " ")
		if slices.Sort(hosts); strings.Join(hosts, " ") != c.hosts || !strings.Contains(variables, c.variable) || c.variable == "" && variables != "" {
			t.Errorf("%s: hosts %q and variables %q", c.variable, hosts, variables)
		}
	}
}

// npm 11 warns of each variable that it does not know.
func TestInitGivesNpmsVariablesOnlyToOldPnpm(t *testing.T) {
	installed := laptop{"pnpm-lock.yaml": "", "/usr/bin/pnpm": "-> ../lib/pnpm/bin/pnpm", "/usr/lib/pnpm/bin/pnpm": "",
		"/usr/lib/pnpm/package.json": `{"version": "11.0.0", "bin": {"pnpm": "bin/pnpm"}}`}
	pinned := maps.Clone(installed)
	pinned["package.json"] = `{"packageManager": "pnpm@10.1.0"}`
	for want, l := range map[bool]laptop{false: installed, true: pinned} {
		_, after := mustInit(t, l, policy.InitOptions{})
		if variables := strings.Join(sandboxOf(t, after).SetEnv, " "); strings.Contains(" "+variables, " npm_config_cache_dir") != want {
			t.Errorf("want npm's variables to be %v: %s", want, variables)
		}
	}
}

func TestInitSaysWhatItLeavesOrChanges(t *testing.T) {
	l := laptop{
		"go.mod": "", "package.json": "{}", "Cargo.toml": "", "~/.cargo/credentials.toml": "", "$GOPROXY": "https://proxy.example",
		userFile:    `{"env": {"GOCACHE": "/srv/mine"}, "sandbox": {"network": {"deniedDomains": ["proxy.example"]}}}`,
		".mcp.json": `{"mcpServers": {"docs": {"command": "npx", "args": ["-y", "docs@1.0.0"]}}}`,
	}
	proposal, after := mustInit(t, l, policy.InitOptions{})
	for _, want := range []string{"GOCACHE is already set", "no longer reads ~/.cargo/credentials.toml", "`docs` runs outside the sandbox", "proxy.example cannot be allowed", "No registry is configured for npm and cargo"} {
		if notes := strings.Join(proposal.Notes, "\n"); !strings.Contains(notes, want) {
			t.Errorf("the notes lack %q:\n%s", want, notes)
		}
	}
	if env := sandboxOf(t, after).SetEnv; !slices.Contains(env, "GOCACHE=/srv/mine") {
		t.Errorf("the user's variable was overridden: %q", env)
	}
}

func TestAutoAllowStillAsksBeforeDestroyingWork(t *testing.T) {
	_, after := mustInit(t, laptop{}, policy.InitOptions{AutoAllow: true})
	for want, commands := range map[string][]string{
		"ask": {"git push --force", "git push -f", "git push origin main -f", "git push origin +main", "git -C web push --force-with-lease", "git reset --hard HEAD~",
			"git clean -fdx", "git checkout -- .", "git restore src", "git stash drop", "git branch -D old", "rm -rf src", "rm -f -r src", "make && rm -fr build"},
		"allow": {"git push origin fix-flag", "git commit -m 'restore the clean build'", "git checkout main", "git reset HEAD a.go", "rm a.txt", "npm test"},
	} {
		for _, command := range commands {
			if got := decideBash(after, command); got != want {
				t.Errorf("%s: %s, want %s", command, got, want)
			}
		}
	}
}

func TestAllowOpensBothSidesWhereItTakesEffect(t *testing.T) {
	for name, c := range map[string]struct {
		laptop               laptop
		action, target, file string
		// probe is a file that must be open afterwards, if not one in the target.
		probe string
	}{
		"missing folder":   {laptop{}, "write", "~/out/", localFile, ""},
		"file":             {laptop{"~/notes.txt": ""}, "write", "~/notes.txt", localFile, "~/notes.txt"},
		"in the project":   {laptop{}, "write", "src/", localFile, ""},
		"odd name":         {laptop{}, "write", "/srv/a [1] (old)/", localFile, ""},
		"through a link":   {laptop{"~/data": "-> ../../srv/data", "/srv/data/": ""}, "write", "~/data", localFile, ""},
		"untrusted":        {laptop{"~/.claude.json": "{}"}, "write", "../out/", userFile, ""},
		"admin required":   {laptop{adminFile: strictBox}, "write", "~/out/", userFile, ""},
		"read outside":     {laptop{"~/docs/": ""}, "read", "~/docs", localFile, ""},
		"part of a hidden": {laptop{userFile: `{"sandbox": {"filesystem": {"denyRead": ["~/docs"]}}}`, "~/docs/public/": ""}, "read", "~/docs/public", userFile, ""},
	} {
		c.laptop[teamFile] = strictBox
		before := warningsOf(c.laptop.load(t))
		proposal, err := c.laptop.load(t).Allow(policy.Request{Action: c.action, Target: c.target})
		if edits := proposal.Edits(); err != nil || len(edits) != 1 || edits[0].File != conformance.Place(c.file) {
			t.Errorf("%s: %v, %v", name, edits, err)
			continue
		}
		after, probe := c.laptop.accept(t, proposal), conformance.Place(c.probe)
		if c.probe == "" {
			probe = conformance.Place(c.target) + "/a.txt"
		}
		tool, box := "Write", sandboxOf(t, after).Write(probe)
		if c.action == "read" {
			tool, box = "Read", sandboxOf(t, after).Read(probe)
		}
		byTool := after.Decide(policy.Call{Tool: tool, Input: map[string]any{"file_path": probe}, Mode: "default"})
		if box.Decision != "allow" || byTool.Decision != "allow" && name != "through a link" || len(warningsOf(after)) > len(before) {
			t.Errorf("%s: commands %s, tools %s, warnings %q", name, box.Decision, byTool.Decision, warningsOf(after))
		}
	}
}

func TestAllowRefusesWithTheReason(t *testing.T) {
	l := laptop{
		teamFile: `{"permissions": {"deny": ["Edit(/gen/**)", "WebFetch(domain:bad.example)"]}}`, "$PATH": "/usr/bin:/srv/tools/bin",
		"~/.ssh/id": "", "~/.npmrc": "", "~/other/.git/hooks/": "",
	}
	for request, want := range map[policy.Request]string{
		{Action: "write", Target: ".git/hooks"}:                           "can never be opened",
		{Action: "write", Target: "~/.claude/settings.json", Force: true}: "can never be opened",
		{Action: "write", Target: "gen/a", Force: true}:                   `"Edit(/gen/**)" at .claude/settings.json:1`,
		{Action: "connect", Target: "bad.example"}:                        "stays closed",
		{Action: "write", Target: "~"}:                                    "home folder",
		{Action: "write", Target: "~/.config"}:                            "--force",
		{Action: "write", Target: "~/other"}:                              "--force",
		{Action: "write", Target: "/srv/tools/"}:                          "/srv/tools/bin is on your PATH",
		{Action: "connect", Target: "*"}:                                  "--force",
		{Action: "read", Target: "~/.ssh"}:                                "--force",
		{Action: "read", Target: "~/.npmrc"}:                              "--force",
		{Action: "read", Target: "~/.ssh", Scope: "project", Force: true}: "would have no effect",
		{Action: "write", Target: "~/NOTES"}:                              "create the file first",
		{Action: "write", Target: "~/.npm/"}:                              "sandline allow cache npm",
		{Action: "write", Target: "~/.claude/"}:                           "--force",
		{Action: "write", Target: "/tmp/"}:                                "--force",
		{Action: "write", Target: "~/a/*.log"}:                            "wildcard",
		{Action: "write", Target: "a\x1b[2Jb"}:                            "is not a path",
		{Action: "write", Target: ""}:                                     "is not a path",
		{Action: "connect", Target: "example.com", Scope: "managed"}:      "cannot be changed from here",
	} {
		if proposal, err := l.load(t).Allow(request); err == nil || !strings.Contains(err.Error(), want) || proposal.Edits() != nil {
			t.Errorf("%+v: %v, want %q", request, err, want)
		}
	}
}

func TestRemediesWorkAndEarnNoWarning(t *testing.T) {
	for blocked, want := range map[string]string{
		"~/.npm/_cacache":           "sandline allow cache npm",
		"~/go":                      "sandline allow cache go",
		"~/.cache/go-build/ab/cd-a": "sandline allow cache go",
		"~/.cache/pip":              "sandline allow cache pip",
		"~/.made/":                  "sandline allow write ~/.made/",
		"~/.claude/notes/a":         "",
		"~/.claude/a.log":           "",
		"/tmp/out":                  "",
		"/tmp/tool/":                "sandline allow write /tmp/tool/",
		"~/.config/tool":            "sandline allow write ~/.config/tool",
		"~/.tool/state.json":        "sandline allow write ~/.tool",
		"~/my notes/a.txt":          "sandline allow write ~/'my notes/'",
		"/srv/$(x)'/a":              `sandline allow write '/srv/$(x)'\''/'`,
		"~/notes.txt":               "sandline allow write ~/notes.txt",
		"~/granted/a":               "sandline allow write ~/granted/",
		"~/.bashrc":                 "",
		"~/.local/bin/tool":         "",
		"~/.config/fish/config":     "",
		"/usr/bin/tool":             "",
		"~/other/.git/hooks/x":      "",
		"~/.ssh/config":             "",
		".mcp.json":                 "",
	} {
		for _, settings := range []string{strictBox, "{}"} {
			l := laptop{
				teamFile: settings, localFile: allowing("Edit(~/granted/**)"), "package.json": "{}", "go.mod": "", "~/.cache/": "",
				"~/.config/fish/": "", "~/.tool/": "", "~/notes.txt": "", "~/.bashrc": "", "~/.local/bin/": "", "~/other/.git/hooks/": "", "~/.ssh/": "",
			}
			file := conformance.Place(blocked)
			request, command := l.load(t).Remedy(policy.Block{Action: "write", Target: file + blocked[len(strings.TrimSuffix(blocked, "/")):]}, false)
			if command != want {
				t.Errorf("%s under %s: %q, want %q", blocked, settings, command, want)
			}
			if command == "" {
				continue
			}
			proposal, err := l.load(t).Allow(request)
			after := l.accept(t, proposal)
			box := sandboxOf(t, after)
			if request.Action == "cache" {
				_, file, _ = strings.Cut(box.SetEnv[0], "=")
			}
			if err != nil || box.Write(file).Decision != "allow" || warningsOf(after) != nil {
				t.Errorf("%s under %s: error %v, warnings %q, access %+v", command, settings, err, warningsOf(after), box.Write(file))
			}
		}
	}
}

func TestRemedyForAFileMakesNoFolder(t *testing.T) {
	s := laptop{teamFile: strictBox}.load(t)
	block := policy.Block{Action: "write", Target: conformance.Place("~/NOTES")}
	if _, command := s.Remedy(block, false); command != "touch ~/NOTES && sandline allow write ~/NOTES" {
		t.Errorf("the remedy is %q", command)
	}
	if offer := s.Unblock([]policy.Block{block}, false); offer.Folders != nil {
		t.Errorf("the offer makes %v", offer.Folders)
	}
}

func TestRemedyForAServerIsForItAlone(t *testing.T) {
	s := laptop{teamFile: strictBox, "~/.db/": "", "~/.npm/": "", "/tmp/": ""}.load(t)
	for blocked, want := range map[string]string{"~/.db/log": "sandline allow write ~/.db --for server:db", "~/.npm/a": "", "/tmp/a": "", "~/.claude/a": ""} {
		if _, command := s.Remedy(policy.Block{Action: "write", Target: conformance.Place(blocked), For: "server:db"}, false); command != want {
			t.Errorf("%s: %q, want %q", blocked, command, want)
		}
	}
}

func TestRemedySuitsHowTheRunWasStarted(t *testing.T) {
	port := policy.Block{Action: "connect", Target: "localhost:5432"}
	if _, command := (laptop{}).load(t).Remedy(port, false); command != "sandline init && sandline allow connect localhost:5432" {
		t.Errorf("with no sandbox in the settings: %q", command)
	}
	if _, command := (laptop{teamFile: strictBox, "~/.claude.json": "{}"}).load(t).Remedy(port, true); command != "sandline allow connect localhost:5432 --scope local" {
		t.Errorf("trusted by a flag: %q", command)
	}
}

func TestUnblockGrantsEachPlaceOnceAndToCommandsAlone(t *testing.T) {
	l := laptop{teamFile: strictBox, "~/.tool/logs/": "", "~/.bashrc": ""}
	blocks := []policy.Block{{Action: "connect", Target: "example.com"}}
	for _, file := range []string{"~/.tool/logs/a.log", "~/.tool/logs/b.log", "~/.tool/lock", "~/.bashrc"} {
		blocks = append(blocks, policy.Block{Action: "write", Target: conformance.Place(file)})
	}
	edits := l.load(t).Unblock(blocks, false).Edits()
	const want = `{"sandbox":{"network":{"allowedDomains":["example.com"]},"filesystem":{"allowWrite":["~/.tool"]}}}`
	if len(edits) != 1 || strings.Join(strings.Fields(edits[0].Text), "") != want {
		t.Errorf("got %v", edits)
	}
}
