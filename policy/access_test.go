package policy_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sandline/policy"
)

const boundedProject = `{"sandbox": {"enabled": true, "failIfUnavailable": true, "allowUnsandboxedCommands": false, "excludedCommands": ["docker *"],
		"filesystem": {"denyRead": ["./half.csv"], "allowWrite": ["~/out"]}, "network": {"allowedDomains": ["example.com"], "deniedDomains": ["example.org"]}},
	"permissions": {"defaultMode": "default", "deny": ["Read(./data/**)", "Edit(./data/**)", "Edit(./lock)", "Read(!*/data/*example*)"]},
	"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "guard"}]}]}}`

func TestPathAccessNamesTheRuleAndWhatGetsPast(t *testing.T) {
	in := laptop{teamFile: boundedProject, "data/a.csv": "", "half.csv": "", "lock": ""}.input(t)
	accessTo := policy.Load(in).PathAccess(true)
	for path, want := range map[string]string{
		"data/a.csv": "hidden Read(./data/**) []",
		"half.csv":   "hidden ./half.csv [file-tool]",
		"lock":       "read-only Edit(./lock) []",
		teamFile:     "read-only a protected path []",
		"main.go":    "writable the working directory []",
	} {
		got, kinds := accessTo(in.Dir+"/"+path), []string{}
		for _, route := range got.Routes {
			kinds = append(kinds, route.Kind)
		}
		_, rule, _ := strings.Cut(want, " ")
		if rule, _, _ = strings.Cut(rule, " ["); !strings.Contains(got.Source.Rule, rule) || fmt.Sprint(got.Access, " ", rule, " ", kinds) != want {
			t.Errorf("%s: got %+v, want %s", path, got, want)
		}
	}
}

func TestPathAccessSaysThatTheSandboxIsOff(t *testing.T) {
	in := laptop{teamFile: `{"permissions": {"deny": ["Read(./a)"]}}`, "a": ""}.input(t)
	if got := policy.Load(in).PathAccess(true)(in.Dir + "/a"); !strings.Contains(got.Text, "no sandbox") && !strings.Contains(got.Text, "is off") {
		t.Errorf("got %+v", got)
	}
}

func TestOverviewListsEachSettingWithItsPlaceAndFix(t *testing.T) {
	o := policy.Load(laptop{teamFile: boundedProject, "data/a.csv": "", "~/out/": ""}.input(t)).Overview(true)
	if listed := fmt.Sprint(o.Hidden); strings.Contains(listed, "example") {
		t.Errorf("an exception is listed as hidden: %s", listed)
	}
	for subject, list := range map[string][]policy.OverviewEntry{
		"data": o.Hidden, "half.csv": o.Hidden, "lock": o.ReadOnly, "~/out": o.Writable,
		"example.com": o.Hosts, "example.org": o.Hosts, "docker *": o.Outside, "PreToolUse": o.Outside,
	} {
		i := slices.IndexFunc(list, func(e policy.OverviewEntry) bool { return strings.Contains(e.Subjects[0], subject) })
		if i < 0 || list[i].Source.Location.Line == 0 || len(list[i].Fix.Edits()) != 1 || list[i].Exception != (subject == "example.org") {
			t.Errorf("%s in %+v", subject, list)
		}
	}
}

func BenchmarkPathAccess(b *testing.B) {
	in := laptop{teamFile: boundedProject, "data/a.csv": ""}.input(b)
	accessTo := policy.Load(in).PathAccess(true)
	for _, name := range []string{"main.go", "data/a.csv"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				accessTo(in.Dir + "/" + name)
			}
		})
	}
}
