package policy_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sandline/policy"
	"sandline/policy/record"
)

const (
	recordFolder = "~/.local/state/sandline/record/"
	neverData    = `{"version": 1, "never": [{"read": "data/"}]}`
)

func minute(n int) string { return fmt.Sprintf("2026-01-02T09:%02d:00.000Z", n) }

func entry(at int, kind string, e record.Entry) record.Entry {
	e.Time, e.Kind = minute(at), kind
	return e
}

// opening is how a session starts that hides data/ and holds a conversation.
func opening(at int, conversation string) []record.Entry {
	return []record.Entry{
		entry(at, record.SessionStart, record.Entry{User: "u", Machine: "m"}),
		entry(at, record.Never, record.Entry{Targets: []record.Target{{Verb: "read", Name: "/home/user/project/data", Found: record.Hidden}}}),
		entry(at, record.Conversation, record.Entry{ID: conversation, Source: "claude"}),
	}
}

func ending(at int) record.Entry { return entry(at, record.SessionEnd, record.Entry{}) }

// ran is the start of the command of commandsAt.
func ran(at int) record.Entry {
	return entry(at, record.Start, record.Entry{Source: "command", ID: fmt.Sprint("t", at)})
}

// withRecord adds sessions named s0, s1 and so on, which the index has not closed.
func (l laptop) withRecord(sessions ...[]record.Entry) laptop {
	return l.withRecordIn("/home/user/project", sessions...)
}

func (l laptop) withRecordIn(dir string, sessions ...[]record.Entry) laptop {
	head := ""
	for i, entries := range sessions {
		id := fmt.Sprint("s", i)
		line, last, _ := record.Seal(head, record.IndexEntry{Header: record.Header{Version: 1, Seq: i + 1, Time: entries[0].Time, Kind: record.Open}, Session: id, Dir: dir})
		l[recordFolder+record.IndexFile] += string(line)
		head = last
		for _, e := range entries {
			line, last, _ = record.Seal(last, e)
			l[recordFolder+record.SessionFile(id)] += string(line)
		}
	}
	return l
}

func callAt(at int, tool string, input map[string]any) string {
	return strings.ReplaceAll(pastCall(at, "config", tool, input), "2026-01-02T03:04:05.000Z", minute(at))
}

func commandsAt(minutes ...int) (rows string) {
	for _, at := range minutes {
		rows += strings.ReplaceAll(callAt(at, "Bash", map[string]any{"command": fmt.Sprint("echo ", at)}), `"sandboxed":true`, `"sandboxed":false`)
	}
	return rows
}

func TestHistoryJoinsTheRecordWithTheTranscripts(t *testing.T) {
	inWeb := strings.NewReplacer("/home/user/project", "/home/user/project/web")
	for name, test := range map[string]struct {
		sessions [][]record.Entry
		files    laptop
		running  bool
		// want has each call's minute, with a "+" if it was confined, and then the answer for data/.
		want string
	}{
		"confined":                       {[][]record.Entry{append(opening(1, "a"), ran(2), ending(5))}, laptop{transcripts + "a.jsonl": commandsAt(2)}, false, "2+ no"},
		"plain at the same time":         {[][]record.Entry{append(opening(1, "a"), ran(2), ending(5))}, laptop{transcripts + "a.jsonl": commandsAt(2), transcripts + "b.jsonl": commandsAt(3)}, false, "2+ 3 yes"},
		"resumed inside, and then plain": {[][]record.Entry{append(opening(3, "a"), ran(4), ending(5))}, laptop{transcripts + "a.jsonl": commandsAt(1, 4, 7)}, false, "1 4+ 7 yes"},
		"plain after a /clear": {
			[][]record.Entry{append(opening(1, "a"), ran(2), entry(3, record.Conversation, record.Entry{ID: "b", Source: "claude"}), ran(4), ending(9))},
			laptop{transcripts + "a.jsonl": commandsAt(2, 5), transcripts + "b.jsonl": commandsAt(4)}, false, "2+ 5 4+ yes",
		},
		"resumed from the picker":         {[][]record.Entry{append(opening(1, "")[:2], entry(4, record.Conversation, record.Entry{ID: "a", Source: "claude"}), ran(5), ending(9))}, laptop{transcripts + "a.jsonl": commandsAt(2, 5)}, false, "2 5+ yes"},
		"with hooks off":                  {[][]record.Entry{append(opening(1, "")[:2], entry(5, record.Conversation, record.Entry{ID: "a"}), entry(5, record.Start, record.Entry{Source: "command"}), ending(9))}, laptop{transcripts + "a.jsonl": callAt(2, "Monitor", map[string]any{"command": "2"}) + commandsAt(5)}, false, "2+ 5+ no"},
		"forked plain":                    {[][]record.Entry{append(opening(1, "b"), ran(2), ending(3))}, laptop{transcripts + "b.jsonl": commandsAt(2), transcripts + "a.jsonl": commandsAt(2, 6)}, false, "2+ 6 yes"},
		"killed":                          {[][]record.Entry{append(opening(1, "a"), ran(2))}, laptop{transcripts + "a.jsonl": commandsAt(2, 6)}, false, "2+ 6 yes"},
		"still running":                   {[][]record.Entry{append(opening(1, "a"), ran(2))}, laptop{transcripts + "a.jsonl": commandsAt(2) + callAt(6, "Monitor", map[string]any{"command": "6"})}, true, "2+ 6+ no"},
		"open inside and outside at once": {[][]record.Entry{append(opening(1, "a"), ran(2), ran(4), ending(5))}, laptop{transcripts + "a.jsonl": commandsAt(2, 3, 4)}, false, "2+ 3 4+ yes"},
		"let out":                         {[][]record.Entry{append(opening(1, "a"), ran(2), entry(3, record.Start, record.Entry{Source: "command", Outside: true}), ending(5))}, laptop{transcripts + "a.jsonl": commandsAt(2, 3)}, false, "2+ 3 yes"},
		"the entry lapsed":                {[][]record.Entry{append(opening(1, "a"), entry(3, record.Never, record.Entry{}), ending(5))}, laptop{}, false, "yes"},
		"plain in a subfolder": {nil, laptop{
			"~/.claude/projects/-home-user-project-web/a.jsonl": inWeb.Replace(commandsAt(2)),
			"~/.claude/projects/-home-user-project-old/b.jsonl": strings.ReplaceAll(commandsAt(3), "/home/user/project", "/home/user/project-old"),
		}, false, "2 yes"},
		"a damaged transcript": {[][]record.Entry{append(opening(1, "a"), ran(2), ending(5))}, laptop{transcripts + "b.jsonl": "{broken\n"}, false, "unknown"},
		"a damaged record": {[][]record.Entry{append(opening(1, "a"), ran(2), ending(5))}, laptop{
			transcripts + "a.jsonl": commandsAt(2), recordFolder + record.SessionFile("s0"): "{}\n",
		}, false, "2 yes"},
	} {
		test.files[".sandline.json"] = neverData
		var got []string
		h, err := test.files.withRecord(test.sessions...).load(t).History(t.Context(), policy.HistoryOptions{
			Running: func(string) bool { return test.running },
			OnCall: func(c policy.PastCall) {
				got = append(got, strings.TrimPrefix(c.Input["command"].(string), "echo ")+map[bool]string{true: "+"}[c.Confined])
			},
		})
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(test.want, strings.Join(append(got, string(h.Exposures[0].Answer)), " ")); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestHistoryLeadsWithTheSessionsAndSeesEveryTool(t *testing.T) {
	l := laptop{
		".sandline.json": neverData, transcripts + "a.jsonl": commandsAt(2),
		transcripts + "b.jsonl": callAt(7, "mcp__db__load", map[string]any{"files": []any{map[string]any{"uri": "file:///home/user/project/data/p.csv"}}}) +
			callAt(8, "Glob", map[string]any{"pattern": "data/**/*.csv"}) + callAt(9, "Agent", map[string]any{"prompt": "leave data/p.csv alone"}),
	}.withRecord(append(opening(1, "a"), ran(2), ending(5)))
	h, _ := readHistory(t, l, "")
	text := h.Text(policy.HistoryStyle{})
	if !strings.HasPrefix(text, "Of 2 sessions, sandline confined 1, and 1 was not confined.\n  2026-01-02 09:07 UTC") {
		t.Errorf("the lead is wrong:\n%s", text)
	}
	for _, want := range []string{"never read data/: 1 session could have reached it", "No command is recorded as having run outside", "2 calls named", "mcp__db__load file:///"} {
		if !strings.Contains(text, want) {
			t.Errorf("lacks %q:\n%s", want, text)
		}
	}
}

func TestTheOfficersPageIsGreenOnlyIfAllWasConfinedAndRead(t *testing.T) {
	for tone, extra := range map[string]laptop{
		"good":    {},
		"danger":  {transcripts + "<b>.jsonl": commandsAt(7)},
		"caution": {transcripts + "b.jsonl": "{broken\n"},
	} {
		extra[".sandline.json"], extra[transcripts+"a.jsonl"] = neverData, commandsAt(2)
		l := extra.withRecord(append(opening(1, "a"), ran(2), entry(2, record.Network, record.Entry{Host: "<b>.example.com", Blocked: true}), ending(5)))
		h, _ := readHistory(t, l, minute(0))
		verdict, _ := l.load(t).VerifyRecord("")
		for _, language := range []string{"en", "ja"} {
			html, err := l.load(t).Report(policy.ReportOptions{Format: "html", Language: language, History: h, Since: minute(0), Until: minute(59)})
			page, _, _ := strings.Cut(html, "</main>")
			if err != nil || !strings.Contains(page, `class="callout `+tone) || !strings.Contains(page, verdict.Head.Hash) ||
				!strings.Contains(page, "&lt;b&gt;.example.com") || strings.Contains(page, "<b>") {
				t.Errorf("%s in %s: %v\n%s", tone, language, err, page[strings.Index(page, "<main>"):])
			}
		}
	}
}
