package policy_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"sandline/policy"
)

func TestHistoryFindsSessionsThatCameFromOutside(t *testing.T) {
	from := func(dir string, at int, tool, key, value string) string {
		return strings.ReplaceAll(callAt(at, tool, map[string]any{key: value}), `"cwd":"/home/user/project"`, `"cwd":"`+dir+`"`)
	}
	const other, home = "/home/user/other", "/home/user"
	before := from(other, 1, "Bash", "command", "ls")
	for name, c := range map[string]struct{ rows, want string }{
		"a file tool":            {before + from(other, 2, "Read", "file_path", "/home/user/project/data/a") + from(other, 3, "Bash", "command", "ls"), "1 sessions, 2 calls: yes"},
		"a new file":             {from(other, 2, "Write", "file_path", "/home/user/project/a"), "1 sessions, 1 calls: yes"},
		"a relative path":        {from(other, 2, "Bash", "command", "cat ../project/data/a"), "1 sessions, 1 calls: yes"},
		"a server's tool":        {from(other, 2, "mcp__db__load", "file", "~/project/a"), "1 sessions, 1 calls: yes"},
		"a cd":                   {before + commandsAt(2), "1 sessions, 1 calls: yes"},
		"a move out":             {commandsAt(2) + from(other, 3, "Bash", "command", "ls"), "1 sessions, 2 calls: yes"},
		"a search from above":    {from(home, 2, "Grep", "pattern", "x"), "1 sessions, 1 calls: yes"},
		"other work at home":     {from(home, 2, "Bash", "command", "ls project-old"), "0 sessions, 0 calls: no"},
		"a folder of that name":  {from(other, 2, "Grep", "path", "project/data"), "0 sessions, 0 calls: no"},
		"another's damaged rows": {"{broken\n" + strings.ReplaceAll(before, "2.1.358", "3.0.0"), "0 sessions, 0 calls: no"},
		"a damaged visit":        {`{"name":"Read","input":{"file_path":"/home/user/project/da` + "\n", "0 sessions, 0 calls: unknown"},
	} {
		h, _ := readHistory(t, laptop{".sandline.json": neverData, "~/.claude/projects/-home-user-other/a.jsonl": c.rows}, "")
		if got := fmt.Sprintf("%d sessions, %d calls: %s", len(h.Sessions), h.Calls, h.Exposures[0].Answer); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestAVisitorThatWasConfinedCountsAsConfined(t *testing.T) {
	visit := strings.ReplaceAll(callAt(2, "Read", map[string]any{"file_path": "../project/a"}), "/home/user/project", "/home/user/other")
	l := laptop{".sandline.json": neverData, "~/.claude/projects/-home-user-other/a.jsonl": visit}
	start := opening(1, "a")
	start[1].Targets = nil
	l.withRecordIn("/home/user/other", append(start, ending(5)), append(opening(6, "b"), ending(7)))
	h, _ := readHistory(t, l, "")
	if len(h.Sessions) != 1 || !h.Sessions[0].Confined || h.Exposures[0].NotInForce != 1 {
		t.Errorf("sessions %+v, exposure %+v", h.Sessions, h.Exposures[0])
	}
}

func TestHistoryVouchesForNoTimeWhoseTranscriptsAreGone(t *testing.T) {
	for _, c := range []struct{ since, settings, want string }{
		{"", "{}", "unknown"}, {"2026-01-01", "{}", "unknown"}, {"2026-02-15", "{}", "no"}, {"", `{"cleanupPeriodDays": 365}`, "no"},
	} {
		in := laptop{".sandline.json": neverData, "~/.claude/settings.json": c.settings}.withRecord(append(opening(1, "a"), ending(5))).input(t)
		in.Disk.(fstest.MapFS)["home/user/.claude/projects/-other/b.jsonl"] = &fstest.MapFile{ModTime: time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)}
		h, err := policy.Load(in).History(t.Context(), policy.HistoryOptions{Since: c.since})
		if err != nil || string(h.Exposures[0].Answer) != c.want || strings.Contains(strings.Join(h.Gaps, ""), "before 2026-01-30") != (c.want == "unknown") {
			t.Errorf("%+v: %s, %q, %v", c, h.Exposures[0].Answer, h.Gaps, err)
		}
	}
}
