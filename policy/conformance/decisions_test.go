package conformance

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"sandline/policy"
	"sandline/policy/internal/release"
)

// TestDecisions holds the engine against every recorded decision. CASES names a file to use instead.
func TestDecisions(t *testing.T) {
	cases, err := Load("*")
	if file := os.Getenv("CASES"); file != "" {
		var data []byte
		if data, err = os.ReadFile(file); err == nil {
			cases, err = Parse(file, data)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	var snapshot *policy.Snapshot
	agreed, total := 0, 0
	for _, c := range cases {
		if c.Want == nil || c.Run {
			continue
		}
		if !c.Follows {
			in, err := c.PolicyInput()
			if err != nil {
				t.Fatalf("%s: %v", c.ID, err)
			}
			snapshot = policy.Load(in)
		}
		explanation := snapshot.Explain(c.PolicyCall())
		got := answerOf(t, explanation)
		agrees, known := got.String() == c.Want.String(), strings.HasPrefix(c.ID, "differs/")
		switch total++; {
		case agrees && known:
			t.Errorf("%s agrees now: move it out of differs.jsonl", c.ID)
		case agrees:
			agreed++
		case !known:
			input, _ := json.Marshal(c.Input)
			t.Errorf("%s %s: Claude Code said %s, we say %s: %s", c.ID, input, c.Want, got, explanation.Because[0].Text)
		}
	}
	t.Logf("%d of %d agree", agreed, total)
	if total == 0 {
		t.Error("no case holds a decision")
	}
}

func answerOf(t *testing.T, explanation policy.Explanation) Answer {
	t.Helper()
	var answer Answer
	text, err := json.Marshal(explanation)
	if err == nil {
		err = json.Unmarshal(text, &answer)
	}
	if err != nil {
		t.Fatal(err)
	}
	return answer
}

// sampled names the files whose every case was played on the oldest release too.
var sampled = []string{"bash", "changes", "files", "keys", "loading", "retry", "sandbox"}

// TestOlderReleases holds the engine against the sample on the oldest release, and against each
// recorded change on both sides of it.
func TestOlderReleases(t *testing.T) {
	for _, name := range sampled {
		cases, err := Load(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range cases {
			versions := []string{string(release.Oldest)}
			for since := range c.Before {
				versions = append(versions, since, JustBefore(since))
			}
			for _, c.Release = range versions {
				want := c.WantIn(c.Release)
				if want == nil || want.Decision == "" {
					continue
				}
				in, _ := c.PolicyInput()
				explanation := policy.Load(in).Explain(c.PolicyCall())
				if got := answerOf(t, explanation); got.String() != want.String() {
					t.Errorf("%s: Claude Code %s said %s, we say %s: %s", c.ID, c.Release, want, got, explanation.Because[0].Text)
				}
			}
		}
	}
}

func TestEveryDatedChangeWasRecorded(t *testing.T) {
	cases, err := Load("*")
	if err != nil {
		t.Fatal(err)
	}
	recorded := map[release.Version]bool{release.Oldest: true}
	for _, c := range cases {
		for since := range c.Before {
			recorded[release.Version(since)] = true
		}
	}
	if got := slices.SortedFunc(maps.Keys(recorded), release.Compare); !slices.Equal(got, release.Steps()) {
		t.Errorf("the cases change at %v, and the tables at %v", got, release.Steps())
	}
}
