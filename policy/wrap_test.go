//go:build unix

package policy_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"sandline/policy"
)

// Claude Code lets the call run on any status but 2.
func TestAWrappedHookRefusesWhereSandlineCannotRunIt(t *testing.T) {
	for _, hook := range []string{`"command": "true"`, `"command": "true", "args": ["a b"]`} {
		s := policy.Load(laptop{teamFile: strictBox[:len(strictBox)-1] + `, "hooks": {"PreToolUse": [{"hooks": [{"type": "command", ` + hook + `}]}]}}`}.input(t))
		edits := s.Overview(true).Outside[0].Fix.Edits()
		after := s.Apply(edits)
		if outside := after.Overview(true).Outside; len(outside) > 0 || len(after.Unread()) > 0 {
			t.Errorf("after wrapping %s, outside: %+v, unread: %+v", hook, outside, after.Unread())
		}
		var written struct {
			Hooks map[string][]struct {
				Hooks []struct {
					Command string
					Args    []string
				}
			}
		}
		if err := json.Unmarshal([]byte(edits[0].Text), &written); err != nil {
			t.Fatal(err)
		}
		h := written.Hooks["PreToolUse"][0].Hooks[0]
		if h.Args == nil {
			h.Command, h.Args = "sh", []string{"-c", h.Command}
		}
		for status, want := range map[string]int{"missing": 2, "125": 2, "0": 0, "1": 1, "2": 2} {
			bin := t.TempDir()
			if status != "missing" {
				if err := os.WriteFile(bin+"/sandline", []byte("#!/bin/sh\nexit "+status), 0o755); err != nil {
					t.Fatal(err)
				}
			}
			cmd := exec.CommandContext(t.Context(), h.Command, h.Args...)
			cmd.Env = []string{"PATH=" + bin}
			if _ = cmd.Run(); cmd.ProcessState.ExitCode() != want {
				t.Errorf("%s with sandline's status %s: got %v", strings.Join(cmd.Args, " "), status, cmd.ProcessState)
			}
		}
	}
}
