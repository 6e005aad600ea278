package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sandline/policy/conformance"
	"sandline/policy/internal/release"
)

const recorded = `{"id": "a", "mode": "plan", "input": {"command": "same"}, "want": {"decision": "ask"}}
{"input": {"command": "disturbed"}, "want": {"decision": "ask"}}
{"input": {"command": "changed && more"}, "want": {"decision": "ask"}}
{"id": "b", "input": {"command": "new"}}
{"id": "c", "input": {"command": "broken"}, "want": {"decision": "ask"}}
{"id": "d", "lint": {"quiet": true}}
`

func fakePlayer(cases []conformance.Case) []result {
	results := make([]result, len(cases))
	for i, c := range cases {
		switch command := c.Input["command"]; {
		case command == "broken":
			results[i].Error = "no result"
		case command == "same", command == "disturbed" && len(cases) == 1:
			results[i].Answer.Decision = "ask"
		default:
			results[i].Answer.Decision = "deny"
		}
	}
	return results
}

func TestOnlyConfirmedChangesAreRecorded(t *testing.T) {
	updated := `{"id": "a", "mode": "plan", "input": {"command": "same"}, "want": {"decision": "ask"}}
{"input": {"command": "disturbed"}, "want": {"decision": "ask"}}
{"input":{"command":"changed && more"},"want":{"decision":"deny"}}
{"id":"b","input":{"command":"new"},"want":{"decision":"deny"}}
{"id": "c", "input": {"command": "broken"}, "want": {"decision": "ask"}}
{"id": "d", "lint": {"quiet": true}}
`
	for record, want := range map[bool]string{false: recorded, true: updated} {
		file := filepath.Join(t.TempDir(), "cases.jsonl")
		if err := os.WriteFile(file, []byte(recorded), 0o644); err != nil {
			t.Fatal(err)
		}
		var total tally
		f, err := readCases(file)
		if err != nil {
			t.Fatal(err)
		}
		if replayFile(f, options{}, fakePlayer, &total); record && f.save() != nil {
			t.Fatal("the file cannot be saved")
		}
		if want := (tally{same: 2, changed: 2, failed: 1}); total != want {
			t.Errorf("record %v: counted %+v, want %+v", record, total, want)
		}
		got, _ := os.ReadFile(file)
		if diff := cmp.Diff(want, string(got)); diff != "" {
			t.Errorf("record %v: %s", record, diff)
		}
	}
}

func TestBisectionFindsEveryChangeThatTheSpreadShows(t *testing.T) {
	var published []string
	for i := range 100 {
		published = append(published, fmt.Sprint("1.0.", i))
	}
	b, err := newBisection(published, []string{"1.0.0"}, "1.0.99")
	if err != nil {
		t.Fatal(err)
	}
	plays := 0
	b.play = func(v release.Version, _ []conformance.Case) []result {
		plays++
		decision := "deny"
		if v.Before("1.0.9") {
			decision = "allow"
		} else if v.Before("1.0.70") {
			decision = "ask"
		}
		return []result{{Answer: conformance.Answer{Decision: decision}}}
	}
	session := []conformance.Case{{Want: &conformance.Answer{Decision: "deny"}}}
	want := map[string]result{"1.0.9": {Answer: conformance.Answer{Decision: "allow"}}, "1.0.70": {Answer: conformance.Answer{Decision: "ask"}}}
	for _, most := range []int{16, 6} { // the second time, it knows where to look
		plays = 0
		if diff := cmp.Diff(want, b.changes(session)[0]); diff != "" || plays > most {
			t.Errorf("after %d plays: %s", plays, diff)
		}
	}
}

func TestNothingIsLaidOutOnTheHost(t *testing.T) {
	if err := runInside(nil, nil); err == nil {
		t.Error("the inside of the machine ran on the host")
	}
}
