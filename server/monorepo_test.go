package server_test

import (
	"fmt"
	"strings"
	"testing"
)

const (
	packageFile = "app/packages/api/.claude/settings.json"
	packageData = "app/packages/api/data/patients.csv"
	deniesData  = `{"permissions": {"allow": ["Bash(curl *)"], "deny": ["Read(/data/**)"]}}`
)

func monorepo() setup {
	return setup{
		options: object{"status": true, "trusted": true},
		files: files{
			projectFile: sound, packageFile: deniesData, packageData: "names", "app/packages/api/keys.txt": "",
			"app/packages/web/.mcp.json": "{,", "app/packages/web/index.js": "",
			"app/node_modules/lib/.claude/settings.json": "{}", "app/node_modules/lib/index.js": "",
		},
	}
}

func TestNestedProjectsAreCheckedWhileClosed(t *testing.T) {
	t.Parallel()
	e := start(t, monorepo())
	e.awaitDiagnostic(packageFile, "broad-allow")
	e.awaitDiagnostic("app/packages/web/.mcp.json", "invalid-json")
	e.awaitStatus("packages/api", func(s projectStatus) bool { return !s.Sandbox })
	root := e.awaitStatus("app", func(s projectStatus) bool { return s.Sandbox && s.Errors > 0 })
	if e.name(root.Problem.URI) != "app/packages/web/.mcp.json" {
		t.Errorf("the first problem is in %s", root.Problem.URI)
	}
	e.save(packageFile, sound)
	e.awaitStatus("packages/api", func(s projectStatus) bool { return s.Sandbox })
}

func TestAFindingInASharedFileNamesThePackagesItHoldsIn(t *testing.T) {
	t.Parallel()
	s := monorepo()
	s.files[userFile] = `{"permissions": {"allow": ["Bash(wget *)"]}, "sandbx": {}}`
	e := start(t, s)
	if got := e.awaitDiagnostic(userFile, "broad-allow").Message; !strings.HasPrefix(got, "In packages/api: ") {
		t.Errorf("got %q", got)
	}
	if got := e.awaitDiagnostic(userFile, "unknown-key").Message; strings.Contains(got, "packages") {
		t.Errorf("got %q", got)
	}
}

func TestTheFileAtHandChoosesTheProject(t *testing.T) {
	t.Parallel()
	e := start(t, monorepo())
	for file, want := range map[string]string{
		packageData: "packages/api", "app/packages/api": "packages/api", "app/README.md": "app",
		"app/packages/web/index.js": "app", "app/node_modules/lib/index.js": "app", userFile: "app",
	} {
		var got projectStatus
		if e.call("sandline/project", object{"path": e.uri(file)}, &got); got.Name != want {
			t.Errorf("%s chooses %q, want %q", file, got.Name, want)
		}
	}
	var verdict struct{ Decision string }
	e.command("sandline.explain", object{"at": e.uri(packageData), "tool": "Read", "input": object{"file_path": e.path(packageData)}}, &verdict)
	if verdict.Decision != "deny" {
		t.Errorf("explain says %s", verdict.Decision)
	}
}

func TestADenialGoesToTheNestedProjectAndSaysWhatItLeavesOpen(t *testing.T) {
	t.Parallel()
	e := start(t, monorepo())
	e.command("sandline.denyPath", e.uri("app/packages/api/keys.txt"), nil)
	if !strings.Contains(e.text(packageFile), "Read(/keys.txt)") || e.text(projectFile) != sound {
		t.Fatalf("the package has %s and the root %s", e.text(packageFile), e.text(projectFile))
	}
	q := e.awaitQuestion("its sandbox is off in packages/api")
	e.pick(q, "Deny in app too")
	e.awaitText(projectFile, "Read(/packages/api/keys.txt)")

	e.command("sandline.denyPath", e.uri("app/packages/api/keys.txt"), nil)
	if q = e.awaitQuestion("sandbox is off"); len(q.Actions) != 1 {
		t.Errorf("offers %v", q.Actions)
	}
	e.pick(q, "Turn on the sandbox")
	e.awaitText(packageFile, `"enabled": true`)

	e.command("sandline.denyPath", e.uri("app/packages/api"), nil)
	e.awaitText(projectFile, "Read(/packages/api/**)")
}

func TestAProjectThatAppearsIsFoundAndAnnounced(t *testing.T) {
	t.Parallel()
	e := start(t, monorepo())
	e.awaitStatus("packages/api", anyStatus)
	e.save("app/packages/new/.claude/settings.json", risky)
	e.awaitDiagnostic("app/packages/new/.claude/settings.json", retryCheck)
	e.awaitMessage("window/showMessage", "appeared in packages/new")
}

func nestedProjects(count int) (files, []string) {
	all, names := files{projectFile: sound}, []string{}
	for i := range count {
		names = append(names, fmt.Sprintf("app/packages/p%d/.claude/settings.json", i))
		all[names[i]] = risky
	}
	return all, names
}

func TestOpeningAFileSendsOnlyItsOwnDiagnostics(t *testing.T) {
	t.Parallel()
	all, names := nestedProjects(12)
	e := start(t, setup{files: all})
	for _, name := range names {
		e.open(name)
		e.awaitDiagnostic(name, retryCheck)
	}
	e.update(func() {
		for _, name := range names {
			if count := e.diagnostics[name].count; count > 2 {
				t.Errorf("%s was published %d times", name, count)
			}
		}
	})
}

func BenchmarkOpeningNestedProjects(b *testing.B) {
	for _, count := range []int{6, 60} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			all, names := nestedProjects(count)
			for b.Loop() {
				e := start(b, setup{files: all, options: object{"status": true}})
				for _, name := range names {
					e.open(name)
					e.awaitDiagnostic(name, retryCheck)
				}
				e.vanish()
			}
		})
	}
}

func TestAnEditGetsAFindingThatHoldsOnlyInAPackage(t *testing.T) {
	t.Parallel()
	s := monorepo()
	s.files[userFile] = "{}"
	e := start(t, s)
	e.open(userFile)
	e.awaitDiagnostic(packageFile, "broad-allow")
	e.replace(userFile, "{}", `{"permissions": {"allow": ["Bash(wget *)"]}}`)
	if got := e.awaitDiagnostic(userFile, "broad-allow").Message; !strings.HasPrefix(got, "In packages/api: ") {
		t.Errorf("got %q", got)
	}
}
