package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"

	"sandline/policy/conformance"
	"sandline/policy/conformance/claude"
)

// session plays cases that share a machine in one run of Claude Code.
type session struct {
	claude.Session
	cases []conformance.Case
	// logOffsets holds the length of the sandbox log as each call was made.
	logOffsets []int
}

func newSession(cases []conformance.Case) *session {
	s := &session{cases: cases}
	s.Model = &claude.Model{OnCall: s.noteCall}
	for _, c := range cases {
		if c.Later {
			s.Model.Calls = append(s.Model.Calls, claude.Bash("true"))
		}
		s.Model.Calls = append(s.Model.Calls, claude.Call{Tool: c.ToolName(), Input: c.Input})
	}
	switch via := cases[0].Via; {
	case via.Skill != "":
		s.Model.Lead = claude.Skill(via.Skill)
	case via.Agent != "":
		s.Model.Lead = claude.Agent(via.Agent)
	case via.Command != "":
		s.Prompt = "/" + via.Command + " " + claude.Cue
	}
	// An approved call may disturb later ones. But where there may be a sandbox, running the command
	// is what shows whether it is used.
	machine, _ := json.Marshal(cases[0].Machine)
	s.Kill, s.Refuse = len(cases) > 1, len(cases) > 1 && !bytes.Contains(machine, []byte("sandbox"))
	return s
}

func (s *session) run(env []string) error {
	first := s.cases[0]
	cmd := exec.Command(claudePath, append(claude.Arguments(), "--no-session-persistence")...)
	if mode := first.PermissionMode(); mode != "" {
		cmd.Args = append(cmd.Args, "--permission-mode", mode)
	}
	cmd.Args, cmd.Dir, cmd.Env = append(cmd.Args, first.Flags...), first.Dir(), env
	if len(s.cases) > 1 {
		// No call may move or stall the later ones.
		cmd.Env = append(cmd.Env, "CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR=1", "BASH_DEFAULT_TIMEOUT_MS=4000")
	}
	return s.Run(cmd)
}

func (s *session) noteCall(int) {
	log, _ := os.ReadFile(sandboxLog)
	s.logOffsets = append(s.logOffsets, len(log))
}

// sandboxed reports whether bubblewrap ran a command during a call.
func (s *session) sandboxed(call int) bool {
	log, _ := os.ReadFile(sandboxLog)
	offsets := append(slices.Clip(s.logOffsets), len(log))
	for use := range strings.SplitSeq(string(log[offsets[call]:offsets[call+1]]), "\x00") {
		// Claude Code also starts one sandbox of its own, to list the environment's keys.
		if strings.Contains(use, "shell-snapshots") && !strings.Contains(use, "claude-code-env-keys") {
			return true
		}
	}
	return false
}

func (s *session) results() []result {
	var results []result
	call := 0
	for _, c := range s.cases {
		if c.Later {
			call++
		}
		results = append(results, s.result(c, call))
		call++
	}
	return results
}

func (s *session) result(c conformance.Case, call int) result {
	o := s.Outcomes[call]
	answer := conformance.Answer{Decision: "allow"}
	switch {
	case !o.Answered && !s.Started:
		return result{Answer: conformance.Answer{Decision: "refuse-to-start"}}
	case !o.Answered:
		return result{Error: "the tool gave no result"}
	case o.Asked:
		answer.Decision = "ask"
	case o.Refused, isRefusal(o.Text):
		return result{Answer: conformance.Answer{Decision: "deny"}}
	}
	if strings.Contains(o.Text, "<tool_use_error>") {
		return result{Error: "the tool refused its input before permissions decided"}
	}
	if c.ToolName() == "Bash" {
		answer.Sandboxed = new(s.sandboxed(call))
	}
	if !c.Run {
		return result{Answer: answer}
	}
	if answer.Sandboxed == nil || !*answer.Sandboxed {
		return result{Error: notSandboxed}
	}
	hosts := slices.Compact(slices.Sorted(slices.Values(o.AskedHosts)))
	return result{Answer: conformance.Answer{Output: marked(o.Text), AskedHosts: append([]string{}, hosts...)}}
}

// isRefusal recognises the denials that Claude Code reports as a tool's error, in any release's words.
func isRefusal(text string) bool {
	return slices.ContainsFunc([]string{"No such tool available", "denied by permission rule", "by your permission settings", "by a Read deny rule"},
		func(words string) bool { return strings.Contains(text, words) })
}
