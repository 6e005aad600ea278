package record

import (
	"os"
	"slices"
	"testing"
)

// What users have stored must verify and read in every later release, so this folder is never rewritten.
func TestARecordOfFormat1Opens(t *testing.T) {
	folder := os.DirFS("testdata/1")
	verdict, err := Verify(folder, "")
	if err != nil || len(verdict.Damage) > 0 || verdict.Sessions != 1 || verdict.Unclosed != 0 {
		t.Fatalf("%+v, %v", verdict, err)
	}
	index, _ := ReadIndex(folder)
	var commands []string
	var targets []Target
	ReadSession(folder, index.Sessions[0], func(e *Entry) {
		if targets = append(targets, e.Targets...); e.Kind == Start && e.Source == "command" {
			commands = append(commands, e.Command)
		}
	})
	if !slices.Contains(commands, "cat data/patients.csv") || !slices.Contains(targets, Target{Verb: "read", Name: "/home/user/project/data", Found: Hidden}) {
		t.Errorf("read %q and %v", commands, targets)
	}
}
