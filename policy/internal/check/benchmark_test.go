package check_test

import (
	"fmt"
	"testing"

	"sandline/policy"
	"sandline/policy/internal/jsontree"
)

// manyRules mixes rules as large real files do: mostly commands, some of them risky.
func manyRules(n int, sandbox string) machine {
	var allow, deny []string
	for i := 0; len(allow)+len(deny) < n; i++ {
		allow = append(allow, fmt.Sprintf("Bash(tool%d *)", i), fmt.Sprintf("Bash(git sub%d:*)", i), fmt.Sprintf("Bash(lint%d --all)", i),
			fmt.Sprintf("Bash(npm run task%d:*)", i), fmt.Sprintf("Edit(src/part%d/**)", i), fmt.Sprintf("WebFetch(domain:host%d.example.com)", i),
			fmt.Sprintf("mcp__server%d__read", i))
		deny = append(deny, fmt.Sprintf("Bash(danger%d *)", i), fmt.Sprintf("Read(**/*.secret%d)", i), fmt.Sprintf("Edit(~/private%d/**)", i))
	}
	permissions := jsontree.Fields{{Name: "allow", Value: allow}, {Name: "deny", Value: deny}}
	editor := jsontree.NewEditor("", jsontree.Parse(""))
	editor.Set([]string{"permissions"}, permissions)
	editor.Set([]string{"sandbox"}, jsontree.Parse(sandbox).Root)
	return machine{"project": editor.Text()}
}

func BenchmarkLoadAndFindings(b *testing.B) {
	for _, sandbox := range [][2]string{
		{"off", `{}`},
		{"retry-open", `{"enabled": true}`},
		{"strict", `{"enabled": true, "failIfUnavailable": true, "allowUnsandboxedCommands": false}`},
	} {
		for _, rules := range []int{330, 3300} {
			b.Run(fmt.Sprintf("%s/%d", sandbox[0], rules), func(b *testing.B) {
				in := manyRules(rules, sandbox[1]).input()
				b.ReportAllocs()
				for b.Loop() {
					policy.Load(in).Findings()
				}
			})
		}
	}
}

func BenchmarkFindingsWithSkills(b *testing.B) {
	for _, sandbox := range [][2]string{{"off", `{}`}, {"retry-open", `{"enabled": true}`}, {"strict", `{"enabled": true, "allowUnsandboxedCommands": false}`}} {
		m := manyRules(330, sandbox[1])
		for i := range 100 {
			m[fmt.Sprintf(".claude/skills/s%d/SKILL.md", i)] = fmt.Sprintf("---\nallowed-tools: Read, Grep, Bash(git diff *), Bash(python3 s%d.py *), Bash(gh *)\n---\nDo it.\n", i)
		}
		b.Run(sandbox[0], func(b *testing.B) {
			in := m.input()
			b.ReportAllocs()
			for b.Loop() {
				policy.Load(in).Findings()
			}
		})
	}
}
