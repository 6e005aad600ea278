package policy_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"sandline/policy"
)

func withHook(command string, files laptop) laptop {
	line, _ := json.Marshal(command)
	files[teamFile] = `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": ` + string(line) + `}]}]}}`
	return files
}

func TestShellCodeThatIsNotExaminedIsNamed(t *testing.T) {
	many := laptop{}
	for i := range 40 {
		many["h.sh"] += fmt.Sprintf("sh part%d.sh\n", i)
	}
	const command, script = "the command on line 1 of `.claude/settings.json`: ", "`h.sh`: "
	const pastLimit, notBash = "its shell code is larger than 256 KiB, or nested too deep", "its shell code cannot be parsed as Bash"
	for name, c := range map[string]struct {
		laptop
		want string
	}{
		"deep brackets":   {withHook(strings.Repeat("(", 20_000)+"true"+strings.Repeat(")", 20_000), laptop{}), command + pastLimit},
		"deep evaluation": {withHook("eval eval eval eval eval true", laptop{}), command + pastLimit},
		"a late fault":    {withHook("true\nfi", laptop{}), command + notBash},
		"an inner fault":  {withHook("bash -c 'true; fi'", laptop{}), command + notBash},
		"a faulty script": {withHook("sh h.sh", laptop{"h.sh": "exit\nfi"}), script + notBash},
		"a long script":   {withHook("./h.sh", laptop{"h.sh": strings.Repeat("# x\n", 100_000)}), script + pastLimit},
		"a huge script":   {withHook("./h.sh", laptop{"h.sh": strings.Repeat("\n", 9<<20)}), script + "it is larger than 8 MiB"},
		"many scripts":    {withHook("sh h.sh", many), script + "it leads to more than 32 scripts"},
		"a skill's":       {laptop{".claude/skills/a/SKILL.md": "!`sh h.sh`", "h.sh": "fi"}, script + notBash},
	} {
		s := c.load(t)
		reach, err := s.Reach(policy.ReachQuestion{Action: "connect", Target: "example.com"})
		if err != nil {
			t.Fatal(err)
		}
		for answer, got := range map[string][]policy.Unread{"check": s.Unread(), "reach": reach.Unread, "inspect": policy.Inspect(c.input(t)).Unread} {
			if len(got) != 1 || got[0].Message != "sandline could not read "+c.want {
				t.Errorf("%s: %s says %v, want %q", name, answer, got, c.want)
			}
		}
	}
}

func TestOtherLanguagesAreNotTakenForFaultyShell(t *testing.T) {
	for name, l := range map[string]laptop{
		"a binary":          withHook("./tool", laptop{"tool": "\x7fELF\x00(" + strings.Repeat("x", 9<<20)}),
		"a bundle":          withHook("node h.js", laptop{"h.js": strings.Repeat("f();", 100_000)}),
		"a batch file":      withHook("./h.cmd", laptop{"h.cmd": "if exist a (echo b)"}),
		"fish":              withHook("fish h.fish", laptop{"h.fish": "echo (date)"}),
		"Python's template": withHook("python3 h.py", laptop{"h.py": `os.system(f"curl https://example.com/{name(1)}")`}),
		"PowerShell":        withHook(`pwsh -Command "(Get-Date).Year"`, laptop{}),
		"a PowerShell hook": {teamFile: `{"hooks": {"Stop": [{"hooks": [{"type": "command", "shell": "powershell", "command": "(Get-Date).Year"}]}]}}`},
	} {
		if got := l.load(t).Unread(); len(got) > 0 {
			t.Errorf("%s: %v", name, got)
		}
	}
}
