package policy_test

import (
	"strings"
	"testing"

	"sandline/policy"
)

func TestReachToLocalhostOnLinuxNeedsTheProxy(t *testing.T) {
	s := auditSnapshot(auditSettings(boxAuto+`, "network": {"allowedDomains": ["localhost"]}`, ""))
	found, _ := s.Reach(policy.ReachQuestion{Action: "connect", Target: "localhost:3000", Mode: "default"})
	if r := found.Routes[1]; r.Status != "open" || !strings.HasSuffix(r.Witness.Argument(), "--noproxy ''") || !strings.Contains(r.Source.Rule, "stays inside the sandbox") {
		t.Errorf("got %+v", r)
	}
}

func TestASkillThatAbortsOpensNoRoute(t *testing.T) {
	s := auditSnapshot(auditSettings("", ""), ".claude/skills/go/SKILL.md", "---\nallowed-tools: Bash(curl *)\n---\n!`make facts`\n")
	for mode, want := range map[string]string{"default": "prompts", "auto": "open"} {
		if found, _ := s.Reach(policy.ReachQuestion{Action: "connect", Target: "a.test", Mode: mode}); found.Routes[1].Status != want {
			t.Errorf("%s mode: got %+v", mode, found.Routes[1])
		}
	}
}
