package server_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

type (
	command struct {
		Title, Command string
		Arguments      []object
	}
	row struct {
		Kind, Label, Description, Detail, Checkpoint, Path string
		Location                                           *location
		Actions                                            map[string]command
		Rows                                               []row
	}
	edited struct {
		Applied bool
		Notes   []string
		Offers  []command
		Changes []struct{ URI, After string }
	}
)

// awaitRow gives the first row of a section of the boundary whose label holds text.
func (e *editor) awaitRow(section, text string) (found row) {
	e.t.Helper()
	eventually(e.t, func() error {
		rows := e.section(section)
		i := slices.IndexFunc(rows, func(r row) bool { return strings.Contains(r.Label, text) })
		if i < 0 {
			return fmt.Errorf("no %q among %+v", text, rows)
		}
		found = rows[i]
		return nil
	})
	return found
}

func (e *editor) section(kind string) []row {
	var boundary struct{ Sections []row }
	e.call("sandline/boundary", object{}, &boundary)
	return boundary.Sections[slices.IndexFunc(boundary.Sections, func(r row) bool { return r.Kind == kind })].Rows
}

func (e *editor) execute(c command, preview bool) (result edited) {
	e.t.Helper()
	c.Arguments[0]["preview"] = preview
	e.command(c.Command, c.Arguments[0], &result)
	return result
}

func TestAccessFollowsTheSavedSettingsOfEachPathsProject(t *testing.T) {
	t.Parallel()
	e := start(t, setup{options: object{"status": true}, files: files{
		projectFile: sound, "app/a.csv": "", "app/packages/api/a.csv": "",
		packageFile: `{"sandbox": {"enabled": true, "filesystem": {"denyRead": ["./a.csv"]}}}`,
	}})
	e.awaitStatus("packages/api", anyStatus)
	e.openWith(projectFile, `{"permissions": {"deny": ["Read(./a.csv)"]}}`)
	var got []struct {
		Path, Access, File string
		Routes             []struct{ Kind, Status string }
	}
	e.call("sandline/access", object{"paths": []string{"a.csv", e.uri("app/packages/api/a.csv"), e.path(projectFile), "/usr"}}, &got)
	for i, want := range []string{"writable", "hidden", "read-only", "read-only"} {
		if got[i].Access != want {
			t.Errorf("got %+v, want %s", got[i], want)
		}
	}
	if hidden := got[1]; hidden.Path != e.uri("app/packages/api/a.csv") || hidden.File != e.path(packageFile) || fmt.Sprint(hidden.Routes[0]) != "{file-tool open}" {
		t.Errorf("got %+v", hidden)
	}
}

func TestARowLeadsToItsRuleAndRemovesIt(t *testing.T) {
	t.Parallel()
	e := start(t, setup{options: object{"status": true, "trusted": true}, files: files{projectFile: sound}})
	e.awaitMessage("sandline/changed", `"settings":true`)
	e.update(func() { e.received["sandline/changed"] = nil })
	e.save(projectFile, "{\"sandbox\": {\"network\": {\"allowedDomains\": [\n\"example.org\",\n\"example.com\"]}}}")
	e.awaitMessage("sandline/changed", `"settings":true`)
	host := e.awaitRow("hosts", "example.com")
	if host.Location.URI != e.uri(projectFile) || host.Location.Range.Start.Line != 2 {
		t.Errorf("it leads to %+v", host.Location)
	}
	e.awaitRow("outside", "Every command")
	e.openWith(projectFile, "\n\n"+e.onDisk(projectFile))
	if e.execute(host.Actions["remove"], false); strings.Contains(e.text(projectFile), "example.com") || !strings.Contains(e.text(projectFile), "example.org") {
		t.Errorf("left %s", e.text(projectFile))
	}
}

func TestSecretsAreListedByNameAndNeverByValue(t *testing.T) {
	t.Parallel()
	e := start(t, setup{files: files{projectFile: sound}, env: []string{"GITHUB_TOKEN=ghp_" + strings.Repeat("madeup", 6), "DB_PASSWORD=madeup-5f2c9a71"}})
	usable, withheld := e.awaitRow("secrets", "GITHUB_TOKEN"), e.awaitRow("secrets", "DB_PASSWORD")
	if !strings.Contains(usable.Description, "github.com") || withheld.Description != "withheld" || strings.Contains(fmt.Sprint(e.section("secrets")), "madeup") {
		t.Errorf("listed %+v", e.section("secrets"))
	}
	if changes := e.execute(withheld.Actions["allow"], true).Changes; len(changes) != 1 || !strings.Contains(changes[0].After, "DB_PASSWORD") {
		t.Errorf("proposed %+v", changes)
	}
}

func TestUndoAfterAPullKeepsATeammatesDenial(t *testing.T) {
	t.Parallel()
	e := start(t, setup{files: files{projectFile: sound}, options: object{"status": true, "reviews": true, "quotes": true}})
	e.awaitStatus("app", anyStatus)
	e.save(projectFile, strings.Replace(sound, "{", `{"permissions": {"allow": ["WebFetch(domain:example.com)", "Edit(~/out/**)"], "deny": ["Read(./a.csv)"]},`, 1))
	q := e.awaitQuestion("widened")
	if !strings.Contains(q.Message, "WebFetch(domain:example.com)") || !strings.Contains(q.Message, "Edit(~/out/**)") || !strings.Contains(q.Message, "“https://") || strings.Contains(q.Message, "`") {
		t.Errorf("said %q", q.Message)
	}
	e.pick(q, "Undo")
	after := e.execute(decode[command](e.awaitMessage("sandline/review", "takeBack")), true).Changes[0].After
	if strings.Contains(after, `"allow"`) || !strings.Contains(after, "Read(./a.csv)") || !strings.Contains(e.onDisk(projectFile), `"allow"`) {
		t.Errorf("proposed %s", after)
	}
}

func TestTheNoticeOfABrokenFileEndsOnce(t *testing.T) {
	t.Parallel()
	e := start(t, setup{files: files{projectFile: sound}, options: object{"status": true}, locale: "ja"})
	e.awaitStatus("app", anyStatus)
	e.save(projectFile, "<<<<<<< HEAD\n"+sound)
	if q := e.awaitQuestion("settings.json"); strings.Contains(q.Message, "。。") || len(q.Actions) != 1 {
		t.Errorf("said %+v", q)
	}
}

func TestNotesOfferActionsAndNameNoFlag(t *testing.T) {
	t.Parallel()
	e := start(t, setup{files: files{projectFile: "{}", "home/.ssh/id_rsa": ""}, options: object{"trusted": true, "reviews": true}})
	var setUp, allowed, risky, repeated edited
	e.command("sandline.init", object{"preview": true}, &setUp)
	e.command("sandline.allow", object{"action": "connect", "target": "localhost:5432", "preview": true}, &allowed)
	e.command("sandline.allow", object{"action": "read", "target": "~/.ssh", "preview": true}, &risky)
	if all := fmt.Sprint(setUp.Notes, allowed.Notes, risky.Notes); strings.Contains(all, "--") || strings.Contains(all, "`sandline") || !strings.Contains(setUp.Notes[0], "turns on") {
		t.Errorf("the notes are %s", all)
	}
	if allowed.Offers[0].Command != "sandline.init" || len(risky.Changes) > 0 || len(e.execute(risky.Offers[0], true).Changes) == 0 {
		t.Errorf("offered %+v and %+v", allowed, risky)
	}

	e.open(projectFile)
	for range 2 {
		e.command("sandline.denyHost", object{"host": "example.org"}, &repeated)
	}
	if repeated.Applied || !strings.Contains(fmt.Sprint(repeated.Notes), "unsaved") {
		t.Errorf("got %+v", repeated)
	}
}

func TestFoldersThatEndAlikeGetDifferentNames(t *testing.T) {
	t.Parallel()
	e := start(t, setup{files: files{"one/app/a": "", "two/app/a": "", "web/a": ""}, folders: []string{"one/app", "two/app", "web"}, options: object{"status": true}})
	for _, name := range []string{"one/app", "two/app", "web"} {
		e.awaitStatus(name, anyStatus)
	}
}

func TestAnAcceptanceIsOfferedOnce(t *testing.T) {
	t.Parallel()
	e := start(t, setup{files: files{projectFile: strings.Replace(risky, `"Bash(curl *)"`, `"Bash(curl *)", "Bash(wget *)"`, 1)}})
	e.open(projectFile)
	offered := titles(e.actions(projectFile, e.find(projectFile, `"Bash(curl *)", "Bash(wget *)"`), object{"diagnostics": []object{}}))
	accepting := slices.DeleteFunc(offered, func(title string) bool { return !strings.HasPrefix(title, "Accept this "+retryCheck) })
	if len(accepting) != 1 {
		t.Errorf("offered %q", accepting)
	}
}
