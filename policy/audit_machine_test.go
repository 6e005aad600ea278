package policy_test

import (
	"path"
	"strings"
	"testing/fstest"

	"sandline/policy"
)

// auditSnapshot loads a project in /home/u/clinic with a data folder. More files come as name, text pairs.
func auditSnapshot(settings string, more ...string) *policy.Snapshot {
	disk := fstest.MapFS{"home/u/clinic/.git/HEAD": {}, "home/u/clinic/data/p.csv": {}}
	more = append(more, ".claude/settings.json", settings)
	for i := 0; i < len(more); i += 2 {
		name := "home/u/clinic/" + more[i]
		if rest, inHome := strings.CutPrefix(more[i], "~/"); inHome {
			name = "home/u/" + rest
		}
		disk[path.Clean(name)] = &fstest.MapFile{Data: []byte(more[i+1])}
	}
	return policy.Load(policy.Input{Dir: "/home/u/clinic", Home: "/home/u", ManagedDir: "/etc/cc", TempDir: "/tmp/box", OS: "linux", Disk: disk})
}

// auditSettings writes a settings file from the members of "sandbox" and of "permissions".
func auditSettings(sandbox, permissions string) string {
	return `{"sandbox": {` + sandbox + `}, "permissions": {` + permissions + `}}`
}

const (
	boxOn     = `"enabled": true`
	boxAuto   = boxOn + `, "autoAllowBashIfSandboxed": true`
	askRetry  = `"ask": ["Bash(dangerouslyDisableSandbox:true)"]`
	denyData  = `"deny": ["Read(/data/**)"]`
	auditHook = `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "notify"}]}]}}`
)
