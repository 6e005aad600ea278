//go:build conformance

package runtest

import (
	"os"
	"slices"
	"testing"

	"sandline/platform/platformtest"
	"sandline/policy/conformance"
	"sandline/policy/conformance/claude"
)

func TestFreshProjectsWorkInClaudeCodesSandbox(t *testing.T) {
	need(t, "npm", "socat")
	program := must(claude.Install(claude.Release))
	for _, p := range freshProjects() {
		t.Run(p.name, func(t *testing.T) {
			if os.Geteuid() == 0 {
				platformtest.RerunUnprivileged(t, t.Name())
				return
			}
			m := newMachine(t)
			// Its sandbox cannot reach this machine's ports, so a proxy on loopback gives the registry a name.
			handler, goSumDB := m.registry()
			m.playInternet(handler)
			p.setUp(m, "registry.example.com", goSumDB)
			m.write("project/all.sh", p.script+` && test "$SANDBOX_RUNTIME" = 1 && echo = passed`)
			model := &claude.Model{Calls: []claude.Call{{Tool: "Bash", Input: map[string]any{"command": "sh all.sh", "timeout": 400_000}}}}
			m.env = slices.Concat(m.env, claude.Environment(m.serve(model.ServeHTTP).URL), []string{"NO_PROXY=127.0.0.1"})
			argv := slices.Concat([]string{program}, claude.Arguments(), []string{"--permission-mode", "default"})
			if _, err := os.Stat(conformance.ManagedDir); err == nil {
				argv = append([]string{"bwrap", "--dev-bind", "/", "/", "--tmpfs", conformance.ManagedDir}, argv...)
			}
			session := &claude.Session{Model: model}
			m.check(session.Run(m.slowCommand(argv...)))
			outcome := session.Outcomes[0]
			if p.expectPassed(m, outcome.Text); outcome.Asked || outcome.AskedHosts != nil {
				t.Errorf("it prompted: %+v", outcome)
			}
			// What Claude Code has just written is also the newest test of the transcript reader.
			m.host(`sandline history --json | python3 -c '
import json, sys
history = json.load(sys.stdin)
[call] = history["calls"]
print(call["outcome"], call["sandboxed"], call["now"]["decision"], call["now"]["sandboxed"], history["skippedRows"])'`).prints("allowed True allow True 0\n")
		})
	}
}
