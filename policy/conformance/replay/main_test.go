package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sandline/policy/conformance"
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
		if err := replayFile(file, options{record: record}, fakePlayer, &total); err != nil {
			t.Fatal(err)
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

func TestNothingIsLaidOutOnTheHost(t *testing.T) {
	if err := runInside(nil, nil); err == nil {
		t.Error("the inside of the machine ran on the host")
	}
}
