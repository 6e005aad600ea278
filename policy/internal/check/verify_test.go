package check_test

import (
	"cmp"
	"slices"
	"strings"

	"sandline/policy"
	"sandline/policy/internal/jsontree"
)

type reporter interface {
	Helper()
	Fatalf(format string, args ...any)
}

// verifyFindings holds every witness, fix and ignore of a snapshot to what all of them promise.
func verifyFindings(t reporter, s *policy.Snapshot) {
	t.Helper()
	for _, f := range s.Findings() {
		if w := f.Witness; w != nil {
			if v := s.Decide(callOf(w)); v.Decision != w.Decision || v.Sandboxed != w.Sandboxed {
				t.Fatalf("%s: the engine says %s of the witness %+v\n%s", f.Check, v.Decision, *w, allText(s))
			}
		}
		for i, fix := range f.Fixes {
			if fix.ID == "" || slices.ContainsFunc(f.Fixes[:i], func(other policy.Fix) bool { return other.ID == fix.ID }) {
				t.Fatalf("%s: the fix %q has no id of its own", f.Check, fix.Title)
			}
			if fault := faultOf(s, f, fix); fault != "" {
				t.Fatalf("%s on %q, fix %q: %s\nbefore:\n%safter:\n%s", f.Check, f.Value, fix.Title, fault, allText(s), allText(s.Apply(fix.Edits())))
			}
		}
		if f.Ignore != nil && len(findingsOf(s, "invalid-value")) == 0 {
			after := s.Apply(f.Ignore.Edits())
			if countAlike(after.Findings(), f) > 0 || countAlike(after.Accepted(), f) == 0 || len(findingsOf(after, "unused-ignore")) > len(findingsOf(s, "unused-ignore")) {
				t.Fatalf("%s on %q is not accepted by its own entry\n%s", f.Check, f.Value, allText(after))
			}
		}
	}
}

func callOf(w *policy.Witness) policy.Call {
	return policy.Call{Tool: w.Tool, Input: w.Input, Mode: w.Mode, Via: w.Via}
}

func faultOf(before *policy.Snapshot, f policy.Finding, fix policy.Fix) string {
	edits := fix.Edits()
	if fix.Executable != "" && !fix.Safe {
		return ""
	}
	if len(edits) == 0 {
		return "it changes nothing"
	}
	for _, edit := range edits {
		if fault := faultInEdit(textOf(before, edit.File), edit); fault != "" {
			return fault
		}
	}
	after := before.Apply(edits)
	// A wrapper takes one hook or server out of a finding that counts all of a file's.
	countsFewer := strings.HasPrefix(fix.ID, "wrap-") && !slices.ContainsFunc(after.Findings(), func(left policy.Finding) bool {
		return left.Check == f.Check && left.Location.File == f.Location.File && left.Message == f.Message
	})
	if !countsFewer && countAlike(after.Findings(), f) >= countAlike(before.Findings(), f) {
		return "the finding is still there"
	}
	if w := f.Witness; w != nil && !hasOtherCause(before, f) {
		if v := after.Decide(callOf(w)); v.Decision == w.Decision && v.Sandboxed == w.Sandboxed {
			return "the witness still gets through"
		}
	}
	// Putting a dropped file back in force, its allow rules too, is what a repair is for.
	repairs := func(check string) bool { return len(findingsOf(after, check)) < len(findingsOf(before, check)) }
	switch {
	case fix.ID == "replace" && f.Check == "ineffective-rule" && len(findingsOf(after, f.Check)) >= len(findingsOf(before, f.Check)):
		return "the repaired rule is just as dead"
	case !fix.Safe:
		return ""
	case len(before.Widenings(fix)) > 0:
		return "diff shows that it widens: " + before.Widenings(fix)[0].Summary + ": " + before.Widenings(fix)[0].Source.Rule
	case repairs("invalid-json") || repairs("invalid-value"):
		return loss(before, after, f)
	case !isSandboxed(before) && isSandboxed(after):
		return "it turns the sandbox on"
	}
	return cmp.Or(loss(before, after, f), widening(before, after))
}

func faultInEdit(text string, edit policy.FileEdit) string {
	if strings.HasSuffix(edit.File, ".json") && len(jsontree.Parse(edit.Text).Problems) > len(jsontree.Parse(text).Problems) {
		return "the result does not parse"
	}
	var rebuilt strings.Builder
	at, touched := 0, 0
	for _, e := range edit.Edits {
		rebuilt.WriteString(text[at:e.Start] + e.Text)
		at, touched = e.End, touched+e.End-e.Start
	}
	if rebuilt.String()+text[at:] != edit.Text {
		return "bytes outside its edits moved"
	}
	if len(text) > len("{}\r\n") && touched == len(text) {
		return "it rewrites the whole file"
	}
	if (strings.Contains(edit.Text, "\r\n") || !strings.HasPrefix(text, "#!")) && strings.Contains(text, "\r\n") && strings.Count(edit.Text, "\n") != strings.Count(edit.Text, "\r\n") {
		return "it mixes line ends"
	}
	return ""
}

func countAlike(findings []policy.Finding, f policy.Finding) int {
	n := 0
	for _, other := range findings {
		if other.Check == f.Check && other.Severity == f.Severity && other.Value == f.Value && other.Location.File == f.Location.File {
			n++
		}
	}
	return n
}

// hasOtherCause reports whether another loud finding could keep a witness going once this one is fixed.
func hasOtherCause(s *policy.Snapshot, f policy.Finding) bool {
	return slices.ContainsFunc(s.Findings(), func(other policy.Finding) bool {
		return other.Location != f.Location && f.Check != "unsandboxed-retry" &&
			(other.Check == f.Check || other.Check == "bypass-mode" || other.Check == "broad-write" || other.Check == "shadowed-rule" || strings.HasPrefix(other.Check, "invalid-"))
	})
}

// widening names a call that is more open afterwards.
func widening(before, after *policy.Snapshot) string {
	openness := func(v policy.Verdict) int {
		rank := 2 * slices.Index([]string{"deny", "ask", "classifier", "allow"}, v.Decision)
		if v.Decision != "deny" && !v.Sandboxed {
			rank++
		}
		return rank
	}
	for _, call := range probes() {
		was, now := before.Decide(call), after.Decide(call)
		if call.Input["dangerouslyDisableSandbox"] == true && now.Sandboxed {
			continue // it is no longer a retry, and the plain call is probed too
		}
		if openness(now) > openness(was) {
			return "it turns " + was.Decision + " into " + now.Decision + " for " + call.Tool + " " + jsontree.Format(call.Input[call.MainField()]) + " in mode " + call.Mode
		}
	}
	return ""
}

func probes() []policy.Call {
	var calls []policy.Call
	for _, mode := range []string{"", "acceptEdits"} {
		add := func(tool string, input map[string]any) {
			calls = append(calls, policy.Call{Tool: tool, Input: input, Mode: mode})
		}
		for _, command := range []string{"curl -s https://example.com/", "python3 a.py", "git push origin main", "rm -rf a", "make a", "docker run a", "gh pr view 1", "ls"} {
			add("Bash", map[string]any{"command": command})
			add("Bash", map[string]any{"command": command, "dangerouslyDisableSandbox": true})
		}
		for _, file := range []string{".env", "api/.env", ".env.example", "patients/a.csv", "db/a.sql", "tls/a.key", "~/.ssh/id_rsa", "~/notes.txt", "/srv/x/a",
			"患者　データ/a.csv", "données\u00a0privées/a", "資料（新）：＊/a", " notes /a", "بيانات\u2009سرية/a"} {
			add("Read", map[string]any{"file_path": pathOf(file)})
			add("Write", map[string]any{"file_path": pathOf(file), "content": ""})
		}
		add("WebFetch", map[string]any{"url": "https://example.com/", "prompt": "a"})
		add("mcp__a__read", map[string]any{})
	}
	return calls
}
