package policy_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"sandline/policy"
)

func reportOf(t *testing.T, s *policy.Snapshot, format, language string) string {
	t.Helper()
	text, err := s.Report(policy.ReportOptions{Format: format, Language: language})
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func clinic() *policy.Snapshot {
	return auditSnapshot(`{
"sandbox": {"enabled": true, "autoAllowBashIfSandboxed": true, "excludedCommands": ["docker *"],
  "filesystem": {"allowWrite": ["~/.cache"], "denyRead": ["."]},
  "network": {"allowedDomains": ["api.example.com"]}},
"permissions": {`+denyData+`, `+askRetry+`, "disableAutoMode": "disable"},
"hooks": {"PreToolUse": [{"matcher": "Edit|Write", "hooks": [{"type": "command", "command": "/usr/bin/guard"}]}]}}`,
		".sandline.json", `{"version": 1, "never": [{"read": "data"}], "ignore": [{"check": "excluded-command", "reason": "Builds need Docker"}]}`)
}

func TestReportSaysWhatHoldsAndWhere(t *testing.T) {
	page := reportOf(t, clinic(), "markdown", "en")
	for _, want := range []string{
		"| Read SSH keys | Asks first |", "| Read `data` .sandline.json:1 | Asks first | A retry outside the sandbox |",
		"| `./data` | Blocked | .claude/settings.json:5 |", "| `~/.cache` | Allowed | .claude/settings.json:3 |",
		"| `api.example.com` | Allowed | .claude/settings.json:4 |", "Credential stores: `~/.ssh`", "`./.git/hooks`",
		"Excluded command `docker *`", "Hook `PreToolUse`: `/usr/bin/guard` .claude/settings.json:6",
		"| Connect to a host on no list | Asks first | Asks first | Asks first | Blocked | Disabled | **No prompt** |",
		"| File tools (Read, Edit, Write) | Not covered | 1 rule | 1 hook |", "| Shell commands | Covered | 1 rule | 0 hooks |",
		"sandbox-fails-open", "**Accepted because:** Builds need Docker", "commands run without it",
		"does not make it safe to show sensitive data to a model", "claims compliance with no law or standard",
	} {
		if !strings.Contains(page, want) {
			t.Errorf("the report lacks %q", want)
		}
	}
	if strings.Contains(page, "`~/clinic` | Blocked") {
		t.Error("a denial that Claude Code does not apply is shown as a protection")
	}
	if t.Failed() {
		t.Log(page)
	}
	if off := reportOf(t, auditSnapshot("{"), "markdown", "en"); !strings.Contains(off, "There is no sandbox") || !strings.Contains(off, "This file is broken") {
		t.Errorf("with a broken file:\n%s", off)
	}
}

func TestJapaneseReportHasNoEnglishSentence(t *testing.T) {
	page := regexp.MustCompile("`[^`]*`|Builds need Docker").ReplaceAllString(reportOf(t, clinic(), "markdown", "ja"), "")
	if english := regexp.MustCompile(`[a-z]+ [a-z]+ [a-z]+`).FindString(page); english != "" || !strings.Contains(page, "未対応") {
		t.Errorf("%q in:\n%s", english, page)
	}
}

const (
	hostileText  = `</code></td><script>alert(1)</script> | ` + "`` ` " + `[x](javascript:1) ![i](//e.test/i) @all \u001b[2J\n# h \u202e`
	hiddenSecret = "ghp_" + "0123456789abcdefghijABCDEFGHIJ012345"
)

func hostileSettings() (settings string, more []string) {
	text := hostileText + " " + hiddenSecret
	return `{"sandbox": {"enabled": true, "excludedCommands": ["` + text + `"], "filesystem": {"denyRead": ["/` + text + `"], "` + text + `": 1}},
		"permissions": {"allow": ["Bash(python3 ` + text + `)"], "deny": ["Read(` + text + `)"]}, "env": {"` + text + `": "1"},
		"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "` + text + `"}]}]}}`, []string{
			".mcp.json", `{"mcpServers": {"` + text + `": {"command": "s", "args": ["--token", "Zq8xLm3VbN7kTr2Wp9Ys"]}}}`,
			".sandline.json", `{"version": 1, "never": [{"read": "` + text + `"}], "ignore": [{"check": "sandbox-fails-open", "reason": "` + text + `"}]}`,
		}
}

func TestSettingsStayTextAndSecretsStayHidden(t *testing.T) {
	settings, more := hostileSettings()
	s := auditSnapshot(settings, more...)
	changes := s.Diff(map[string]string{"/home/u/clinic/.claude/settings.json": auditSettings(boxOn, ""), "/home/u/clinic/.mcp.json": "", "/home/u/clinic/.sandline.json": ""})
	found, _ := s.Reach(policy.ReachQuestion{Action: "read", Target: "data"})
	data, _ := json.Marshal([]any{found, changes})
	outputs := map[string]string{"diff markdown": changes.Markdown("HEAD"), "data json": string(data)}
	for _, language := range []string{"en", "ja"} {
		for _, format := range []string{"markdown", "html", "json"} {
			outputs[language+" "+format] = reportOf(t, s, format, language)
		}
	}
	for name, text := range outputs {
		if !strings.Contains(text, "alert(1)") {
			t.Errorf("%s does not show the settings at all", name)
		}
		for _, raw := range []string{hiddenSecret, "Zq8xLm3VbN7kTr2Wp9Ys", "<script", "\x1b", "\n# h"} {
			if strings.Contains(text, raw) {
				t.Errorf("%s holds %q", name, raw)
			}
		}
		switch _, format, _ := strings.Cut(name, " "); {
		case format == "json" && !json.Valid([]byte(text)):
			t.Errorf("%s is not JSON", name)
		case format == "html":
			expectInertPage(t, text)
		case format == "markdown":
			expectInertMarkdown(t, text)
		}
		if name != "data json" && strings.Contains(text, "\u202e") {
			t.Errorf("%s can reorder its lines", name)
		}
	}
}

func expectInertPage(t *testing.T, page string) {
	t.Helper()
	root, _ := html.Parse(strings.NewReader(page))
	const elements = " html head meta title style body main h1 h2 h3 p ul li div table thead tbody tr th td code strong small span br figure svg g rect text path "
	for n := range root.Descendants() {
		if n.Type == html.ElementNode && !strings.Contains(elements, " "+n.Data+" ") {
			t.Errorf("the page has a <%s>", n.Data)
		}
		for _, attribute := range n.Attr {
			if attribute.Key == "src" || attribute.Key == "href" || strings.HasPrefix(attribute.Key, "on") {
				t.Errorf("the page has %s=%q", attribute.Key, attribute.Val)
			}
		}
	}
	if !strings.Contains(page, "<svg") || strings.Contains(page, "url(") || strings.Contains(page, "@import") {
		t.Error("the page must have its diagram, and load nothing")
	}
}

func expectInertMarkdown(t *testing.T, page string) {
	t.Helper()
	harmless := regexp.MustCompile("\\\\.|`[^`\n]*`|</?code>|@<!-- -->")
	columns := 0
	for line := range strings.Lines(page) {
		if bare := harmless.ReplaceAllString(line, ""); strings.ContainsAny(bare, "<[`@") {
			t.Errorf("live markup in %q", line)
		}
		if bars := strings.Count(line, "|"); columns > 0 && bars > 0 && bars != columns {
			t.Errorf("a broken row: %q", line)
		} else {
			columns = bars
		}
	}
}
