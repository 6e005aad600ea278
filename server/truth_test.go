package server_test

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestTheReportLeavesOutUnsavedText(t *testing.T) {
	t.Parallel()
	e := start(t, setup{files: files{projectFile: risky}, options: object{"status": true}})
	e.open(projectFile)
	e.replace(projectFile, "curl", "unsaved-program")
	e.awaitStatus("app", func(s projectStatus) bool { return s.Unsaved })
	var report struct{ Text string }
	if e.command("sandline.report", "markdown", &report); strings.Contains(report.Text, "unsaved-program") || !strings.Contains(report.Text, "curl") {
		t.Errorf("the report is %s", report.Text)
	}
	e.awaitMessage("window/showMessage", "unsaved changes to .claude/settings.json")

	e.save(projectFile, e.text(projectFile))
	e.awaitStatus("app", func(s projectStatus) bool { return !s.Unsaved })
}

func TestADenialIsRefusedInAFileThatIsDropped(t *testing.T) {
	t.Parallel()
	const broken = "{\n\"model\": 5}"
	e := start(t, setup{files: files{projectFile: broken, "app/keys": ""}})
	request := e.send("workspace/executeCommand", object{"command": "sandline.denyPath", "arguments": []string{"keys"}})
	if why := e.fails(request, -32803); !strings.Contains(why, "Line 2") {
		t.Errorf("refused with %q", why)
	}
	if err := e.perform(e.action("app/keys", "keys")); err == nil || e.text(projectFile) != broken {
		t.Errorf("the action gave %v and %s", err, e.text(projectFile))
	}
}

func TestOnlyTheReviewedChangeIsApplied(t *testing.T) {
	t.Parallel()
	e := start(t, setup{files: files{projectFile: risky}})
	var preview struct {
		ID      string
		Changes []struct{ Before, After string }
	}
	e.command("sandline.harden", object{"preview": true}, &preview)
	e.save(projectFile, sound)
	e.fails(e.send("workspace/executeCommand", object{"command": "sandline.harden", "arguments": []object{{"reviewed": preview.ID}}}), contentModified)
	e.save(projectFile, risky)
	e.command("sandline.harden", object{"reviewed": preview.ID}, nil)
	if change := preview.Changes[0]; change.Before != risky || change.After != e.text(projectFile) {
		t.Errorf("previewed %+v, but got %s", change, e.text(projectFile))
	}
}

func TestAWideningFromOutsideIsAnnouncedOnceWithAnUndo(t *testing.T) {
	t.Parallel()
	const allowsCurl = `{"permissions": {"allow": ["Bash(curl *)"]}}`
	e := start(t, setup{files: files{projectFile: sound, packageFile: sound, userFile: "{ }"}, options: object{"status": true}})
	e.awaitStatus("packages/api", anyStatus)

	// Neither the user's own edit nor a narrowing is news.
	e.open(projectFile)
	e.replace(projectFile, `"sandbox"`, `"permissions": {"allow": ["Bash(wget *)"]}, "sandbox"`)
	e.awaitStatus("app", func(s projectStatus) bool { return s.Unsaved })
	e.save(projectFile, e.text(projectFile))
	e.save(localFile, `{"permissions": {"deny": ["Bash(rm *)"]}}`)

	e.save(userFile, allowsCurl)
	q := e.awaitQuestion("widened")
	if !strings.Contains(q.Message, "~/.claude/settings.json") || !strings.Contains(q.Message, "For `curl") {
		t.Errorf("said %q", q.Message)
	}
	e.pick(q, "Undo")
	e.pick(e.awaitQuestion("Take back"), "Take back")
	e.awaitText(userFile, "{}")
	e.update(func() {
		if len(e.pending) > 0 {
			t.Errorf("also said %v", e.pending)
		}
	})
}

func TestUndoLosesNoLaterChange(t *testing.T) {
	t.Parallel()
	e := start(t, setup{files: files{projectFile: sound}, options: object{"status": true}})
	e.awaitStatus("app", anyStatus)
	e.save(localFile, `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}`)
	e.awaitStatus("app", func(s projectStatus) bool { return s.Hooks == 1 })
	q := e.awaitQuestion("settings.local.json")
	e.save(localFile, askRule)
	e.pick(q, "Undo")
	e.pick(e.awaitQuestion("Take back"), "Take back")
	if e.awaitMessage("window/showMessage", "nothing was undone"); e.text(localFile) != askRule {
		t.Errorf("the file holds %s", e.text(localFile))
	}
}

func TestACheckLinksToItsPage(t *testing.T) {
	t.Parallel()
	e := start(t, setup{files: files{projectFile: risky}, capabilities: `{"textDocument": {"publishDiagnostics": {"codeDescriptionSupport": true}}}`})
	page, err := os.ReadFile(e.name(e.awaitDiagnostic(projectFile, retryCheck).CodeDescription.Href))
	if !strings.Contains(string(page), retryCheck) {
		t.Errorf("the page is %q, %v", page, err)
	}
}

func TestEverythingFollowsTheLocale(t *testing.T) {
	t.Parallel()
	e := start(t, setup{files: files{projectFile: risky, "app/keys": ""}, options: object{"status": true}, locale: "ja-JP"})
	found := e.awaitDiagnostic(projectFile, retryCheck)
	var hover struct{ Contents struct{ Value string } }
	e.call("textDocument/hover", e.at(projectFile, curlRule), &hover)
	var completions struct{ Items []struct{ Detail string } }
	e.call("textDocument/completion", e.at(projectFile, curlRule), &completions)
	e.command("sandline.denyPath", "keys", nil)
	texts := append(titles(e.actions(projectFile, e.find(projectFile, curlRule), object{})),
		found.Message, hover.Contents.Value, completions.Items[0].Detail, e.awaitStatus("app", anyStatus).Summary, e.awaitQuestion("").Message)
	japanese := regexp.MustCompile(`\p{Hiragana}|\p{Katakana}`)
	for _, text := range texts {
		if !japanese.MatchString(text) {
			t.Errorf("not Japanese: %s", text)
		}
	}
}
