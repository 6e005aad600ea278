package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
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

// skillPage is about 3 kB, as public skills are. One in five grants tools.
func skillPage(i int) string {
	fields := fmt.Sprintf("name: skill%d\ndescription: Does task %d of this project, when the user asks for it.\n", i, i)
	if i%5 == 0 {
		fields += fmt.Sprintf("allowed-tools: Read, Grep, Bash(tool%d *), Bash(git status *)\n", i)
	}
	return "---\n" + fields + "---\n" + strings.Repeat("Read the code first, then make the change with `make`, and report what you ran.\n", 40)
}

func (b bench) writeSkills(dir string) (err error) {
	for i := range 100 {
		err = errors.Join(err, b.Write(fmt.Sprintf("%s/.claude/skills/skill%d/SKILL.md", dir, i), skillPage(i)))
	}
	return err
}

// writeExtensions gives a project 100 skills, and its user ten plugins with a skill, a hook and a server each.
func (b bench) writeExtensions(dir, home string) error {
	err := b.writeSkills(dir)
	enabled, installed := object{}, object{}
	for i := range 10 {
		id, root := fmt.Sprintf("kit%d@shop", i), fmt.Sprintf("%s/.claude/plugins/cache/shop/kit%d/1.0.0", home, i)
		enabled[id], installed[id] = true, []object{{"scope": "user", "installPath": b.Path(root)}}
		hook := object{"type": "command", "command": `sh "${CLAUDE_PLUGIN_ROOT}/format.sh"`}
		err = errors.Join(err,
			b.Write(root+"/.claude-plugin/plugin.json", jsonText(object{"name": fmt.Sprint("kit", i)})),
			b.Write(root+"/skills/go/SKILL.md", skillPage(100+i)),
			b.Write(root+"/hooks/hooks.json", jsonText(object{"hooks": object{"PostToolUse": []object{{"matcher": "Edit", "hooks": []object{hook}}}}})),
			b.Write(root+"/format.sh", "file=$(jq -r .tool_input.file_path)\ngofmt -w \"$file\"\n"),
			b.Write(root+"/.mcp.json", jsonText(object{"notes": object{"command": "notes-server"}})),
		)
	}
	return errors.Join(err,
		b.Write(home+"/.claude/settings.json", jsonText(object{"enabledPlugins": enabled})),
		b.Write(home+"/.claude/plugins/installed_plugins.json", jsonText(object{"version": 2, "plugins": installed})),
	)
}

// writeLargeState fills ~/.claude.json with the prompts of other projects, as long use does.
func (b bench) writeLargeState(home, project string) error {
	history := make([]object, 400)
	for i := range history {
		history[i] = object{"display": strings.Repeat("Please fix the \"failing\" test. ", 5), "pastedContents": object{}}
	}
	projects := object{project: object{"hasTrustDialogAccepted": true}}
	for i := range 210 {
		projects[fmt.Sprint("/src/project", i)] = object{"hasTrustDialogAccepted": true, "history": history}
	}
	return b.Write(home+"/.claude.json", jsonText(object{"projects": projects, "mcpServers": object{"own": object{"command": "own-server"}}}))
}
