package main

import (
	"encoding/json"
	"errors"
	"fmt"
)

type object = map[string]any

func jsonText(value any) string {
	text, _ := json.MarshalIndent(value, "", "  ")
	return string(text) + "\n"
}

// settingsWith mixes rules as long-used files do: mostly Bash allows, some paths and hosts. The
// retry is left open, so every check that needs a witness has its work to do.
func settingsWith(rules int) string {
	allow, deny := []string{"Bash(curl *)"}, []string{}
	for i := 1; i < rules; i++ {
		switch i % 10 {
		case 0:
			deny = append(deny, fmt.Sprintf("Read(/secrets%d/**)", i))
		case 1:
			deny = append(deny, fmt.Sprintf("Bash(deploy%d *)", i))
		case 2:
			allow = append(allow, fmt.Sprintf("WebFetch(domain:docs%d.example.com)", i))
		case 3:
			allow = append(allow, fmt.Sprintf("Edit(/src/part%d/**)", i))
		case 4, 5:
			allow = append(allow, fmt.Sprintf("Bash(npm run task%d:*)", i))
		case 6:
			allow = append(allow, fmt.Sprintf("Bash(git log --max-count=%d)", i))
		default:
			allow = append(allow, fmt.Sprintf("Bash(tool%d *)", i))
		}
	}
	return jsonText(object{
		"sandbox":     object{"enabled": true, "failIfUnavailable": true},
		"permissions": object{"allow": allow, "deny": deny},
	})
}

func (b bench) writeProject(dir string, rules int) error {
	servers := object{"notes": object{"command": "npx", "args": []string{"-y", "@example/notes-mcp"}}}
	return errors.Join(
		b.Write(dir+"/.claude/settings.json", settingsWith(rules)),
		b.Write(dir+"/.mcp.json", jsonText(object{"mcpServers": servers})),
		b.Write(dir+"/.git/HEAD", "ref: refs/heads/main\n"),
		b.Write(dir+"/.git/config", ""),
		b.Write(dir+"/.git/hooks/sample", ""),
	)
}

// writeSandboxed gives sandline and the sandbox peer the same boundary in a project. It returns the
// start of each one's command line.
func (b bench) writeSandboxed(dir string, hosts, hidden []string) (ours, theirs []string, err error) {
	deny := []string{}
	for _, glob := range hidden {
		deny = append(deny, "Read("+glob+")")
	}
	hosts, hidden = append([]string{}, hosts...), append([]string{}, hidden...)
	err = errors.Join(
		b.writeProject(dir, 1),
		b.Write(dir+"/.claude/settings.json", jsonText(object{
			"sandbox":     object{"enabled": true, "network": object{"allowedDomains": hosts}},
			"permissions": object{"deny": deny},
		})),
		b.Write(dir+".json", jsonText(object{
			"network":    object{"allowedDomains": hosts, "deniedDomains": []string{}},
			"filesystem": object{"allowWrite": []string{"."}, "denyWrite": []string{}, "denyRead": hidden},
		})),
	)
	return []string{b.sandline, "run", "--trust", "-c"}, []string{b.peer("srt"), "-s", b.Path(dir + ".json"), "-c"}, err
}
