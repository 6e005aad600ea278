package server_test

import (
	"encoding/binary"
	"fmt"
	"os"
	"strings"
	"testing"
	"unicode/utf16"
)

const curlRule = `"Bash(curl *)"`

// expectOnRule accepts the rule with or without its quotes, and nothing else.
func (e *editor) expectOnRule(got diagnostic, text string) {
	e.t.Helper()
	if got.Range != e.findIn(text, curlRule) && got.Range != e.findIn(text, strings.Trim(curlRule, `"`)) {
		e.t.Errorf("the diagnostic is at %v, the rule at %v", got.Range, e.findIn(text, curlRule))
	}
}

func TestAnotherFileOnDiskClosesAndReopensTheGap(t *testing.T) {
	t.Parallel()
	for _, state := range []string{"open", "closed"} {
		t.Run(state, func(t *testing.T) {
			e := start(t, setup{files: files{projectFile: risky}})
			if state == "open" {
				e.open(projectFile)
			}
			if got := e.awaitDiagnostic(projectFile, retryCheck); got.Source != "sandline" || got.Severity != 1 {
				t.Errorf("got %+v", got)
			}
			for _, other := range []string{localFile, userFile, "managed/managed-settings.d/10-retry.json"} {
				e.save(other, askRule)
				e.awaitCleared(projectFile, retryCheck)
				e.must(os.Remove(e.path(other)))
				e.awaitDiagnostic(projectFile, retryCheck)
			}
		})
	}
}

func TestTheSettingsFolderComesAndGoes(t *testing.T) {
	t.Parallel()
	e := start(t, setup{})
	for range 2 {
		e.save(projectFile, risky)
		e.awaitDiagnostic(projectFile, retryCheck)
		e.must(os.RemoveAll(e.path("app/.claude")))
		e.awaitCleared(projectFile, retryCheck)
	}
	e.save("app/.mcp.json", "{,")
	e.awaitDiagnostic("app/.mcp.json", "invalid-json")
}

func TestPositions(t *testing.T) {
	t.Parallel()
	crlf := strings.ReplaceAll(risky, "\n", "\r\n")
	wide, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\uFEFF"+risky)))
	oneLine := strings.ReplaceAll(risky, "\n", "")
	for _, encoding := range []string{"utf-16", "utf-8"} {
		for name, test := range map[string]struct{ disk, shown string }{
			"plain":                {risky, risky},
			"CRLF":                 {crlf, crlf},
			"UTF-16 on disk":       {string(wide), risky},
			"BOM hidden by editor": {"\uFEFF" + oneLine, oneLine},
			"BOM sent by editor":   {oneLine, "\uFEFF" + oneLine},
		} {
			t.Run(encoding+"/"+name, func(t *testing.T) {
				e := start(t, setup{files: files{projectFile: test.disk}, capabilities: `{"general": {"positionEncodings": ["utf-32", "` + encoding + `"]}}`})
				if e.utf8 != (encoding == "utf-8") {
					t.Fatal("the server chose another encoding")
				}
				e.expectOnRule(e.awaitDiagnostic(projectFile, retryCheck), strings.TrimPrefix(test.shown, "\uFEFF"))
				e.openWith(projectFile, test.shown)
				e.replace(projectFile, "🙂", "🙂🙂 é")
				e.expectOnRule(e.awaitDiagnostic(projectFile, retryCheck), e.text(projectFile))
			})
		}
	}
}

func TestAnEditedBufferKeepsItsFilesEncoding(t *testing.T) {
	t.Parallel()
	unreadable, _ := binary.Append(nil, binary.BigEndian, utf16.Encode([]rune("\uFEFF"+sound)))
	e := start(t, setup{files: files{projectFile: string(unreadable)}})
	e.openWith(projectFile, sound+"\n")
	e.await("a finding on the encoding", func() bool {
		list, fresh := e.current(projectFile)
		return fresh && strings.Contains(fmt.Sprint(list), "UTF-16")
	})
}

func TestBuffersOverrideTheDiskUntilClosed(t *testing.T) {
	t.Parallel()
	e := start(t, setup{files: files{projectFile: risky}})
	e.awaitDiagnostic(projectFile, retryCheck)
	e.openWith(localFile, askRule)
	e.awaitCleared(projectFile, retryCheck)
	e.close(localFile)
	e.awaitDiagnostic(projectFile, retryCheck)

	e.open(projectFile)
	e.replace(projectFile, curlRule, "")
	e.awaitCleared(projectFile, retryCheck)
	e.close(projectFile)
	e.awaitDiagnostic(projectFile, retryCheck)
}

func TestEditsApplyInOrder(t *testing.T) {
	t.Parallel()
	e := start(t, setup{files: files{projectFile: risky}})
	e.open(projectFile)
	e.replace(projectFile, "🙂", "<0>")
	for i := range 500 {
		e.replace(projectFile, fmt.Sprintf("<%d>", i), fmt.Sprintf("🙂<%d>", i+1))
	}
	e.expectOnRule(e.awaitDiagnostic(projectFile, retryCheck), e.text(projectFile))
}

func TestUnchangedDiagnosticsAreNotSentAgain(t *testing.T) {
	t.Parallel()
	e := start(t, setup{files: files{projectFile: risky}})
	e.openWith(localFile, "{ }")
	for range 3 {
		e.replace(localFile, " ", "  ")
		e.awaitCleared(localFile, retryCheck)
	}
	e.await("one publication", func() bool { return e.diagnostics[projectFile].count == 1 })
}

func TestWorkspaceFolders(t *testing.T) {
	t.Parallel()
	const other = "my app@é/.claude/settings.json"
	e := start(t, setup{files: files{projectFile: risky, localFile: askRule, other: risky, userFile: `{"sandbx": {}}`}})
	change := func(added, removed []object) {
		e.notify("workspace/didChangeWorkspaceFolders", object{"event": object{"added": added, "removed": removed}})
	}
	change(e.folders("my app@é"), nil)
	e.awaitDiagnostic(other, retryCheck)
	e.open(projectFile)
	e.awaitCleared(projectFile, retryCheck)
	e.awaitDiagnostic(userFile, "unknown-key")
	e.await("the shared file's finding, once", func() bool {
		return strings.Count(fmt.Sprint(e.diagnostics[userFile]), "unknown-key") == 1
	})
	change(nil, e.folders("my app@é"))
	e.awaitCleared(other, retryCheck)
}

func TestFilesThatNoFolderReads(t *testing.T) {
	t.Parallel()
	for name, folders := range map[string][]string{
		"app/vendor/x/.claude/settings.json": {"app"},
		"elsewhere/.claude/settings.json":    {"app"},
		"app/deploy/managed-settings.json":   {"app"},
		"alone/.claude/settings.local.json":  {},
		userFile:                             {},
		"managed/managed-settings.json":      {},
	} {
		t.Run(name, func(t *testing.T) {
			e := start(t, setup{files: files{name: risky}, folders: folders})
			e.open(name)
			e.awaitDiagnostic(name, retryCheck)
			e.close(name)
			e.awaitCleared(name, retryCheck)
		})
	}
}

func TestLinks(t *testing.T) {
	t.Parallel()
	t.Run("the editor opens a link's target", func(t *testing.T) {
		const target = "dotfiles/claude.json"
		for _, folders := range [][]string{{"app"}, {}} {
			e := start(t, setup{files: files{target: risky}, links: files{userFile: target}, folders: folders})
			e.open(target)
			e.awaitDiagnostic(target, retryCheck)
			e.replace(target, curlRule, "")
			e.awaitCleared(target, retryCheck)
		}
	})
	t.Run("the folder is a link", func(t *testing.T) {
		const name = "shortcut/.claude/settings.json"
		e := start(t, setup{files: files{projectFile: risky}, links: files{"shortcut": "app"}, folders: []string{"shortcut"}})
		e.awaitDiagnostic(name, retryCheck)
		e.open(name)
		e.replace(name, curlRule, "")
		e.awaitCleared(name, retryCheck)
		e.await("no other name for the file", func() bool { return len(e.diagnostics) == 1 })
	})
}

func TestOtherFilesGetNoDiagnostics(t *testing.T) {
	t.Parallel()
	e := start(t, setup{files: files{projectFile: risky}})
	for _, name := range []string{"app/package.json", "app/.vscode/settings.json", "app/.claude/notes.json"} {
		e.openWith(name, "{ broken")
		e.replace(name, "broken", "worse")
	}
	e.open(projectFile)
	e.awaitDiagnostic(projectFile, retryCheck)
	e.await("one file with diagnostics", func() bool { return len(e.diagnostics) == 1 })
}

func TestRelatedInformationReachesOtherFiles(t *testing.T) {
	t.Parallel()
	e := start(t, setup{files: files{
		projectFile: `{"permissions": {"allow": ["Bash(curl *)"]}}`,
		userFile:    `{"permissions": {"deny": ["Bash(curl *)"]}}`,
	}})
	related := e.awaitDiagnostic(projectFile, "shadowed-rule").RelatedInformation
	if len(related) == 0 || e.name(related[0].Location.URI) != userFile {
		t.Fatalf("related: %+v", related)
	}
	e.expectOnRule(diagnostic{Range: related[0].Location.Range}, e.text(userFile))
}

func TestStatus(t *testing.T) {
	t.Parallel()
	e := start(t, setup{options: object{"status": true}})
	e.awaitMessage("sandline/status", `"sandbox":false`)
	e.save(projectFile, risky)
	status := decode[struct {
		Projects []struct {
			URI, Summary string
			Errors       int
		}
	}](e.awaitMessage("sandline/status", `"sandbox":true`))
	if got := status.Projects[0]; e.name(got.URI) != "app" || got.Summary == "" || got.Errors != 1 {
		t.Errorf("got %+v", got)
	}
	e.awaitMessage("workspace/codeLens/refresh", "")
}
