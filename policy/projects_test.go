package policy_test

import (
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"sandline/policy"
)

func TestFindProjects(t *testing.T) {
	disk := fstest.MapFS{"r/loop": {Mode: fs.ModeSymlink, Data: []byte(".")}}
	for name := range strings.FieldsSeq(`.claude/settings.json a/.mcp.json b/.sandline.json c/d/.claude/skills/x/SKILL.md
		e/.claude/notes.md node_modules/f/.mcp.json .claude/worktrees/g/.mcp.json`) {
		disk["r/"+name] = &fstest.MapFile{}
	}
	projects, skipped := policy.FindProjects(policy.ProjectSearch{Disk: disk, Root: "/r"})
	if !slices.Equal(projects, []string{"/r", "/r/a", "/r/b", "/r/c/d"}) || skipped != nil {
		t.Errorf("got %q, skipping %v", projects, skipped)
	}
	for toward, want := range map[string][]string{
		"/r/c/d/main.go": {"/r", "/r/c/d"}, "/r/node_modules/f/x": {"/r"}, "/r/.claude/worktrees/g": {"/r", "/r/.claude/worktrees/g"},
	} {
		if projects, _ = policy.FindProjects(policy.ProjectSearch{Disk: disk, Root: "/r", Toward: toward}); !slices.Equal(projects, want) {
			t.Errorf("toward %s: got %q", toward, projects)
		}
	}
	if _, skipped = policy.FindProjects(policy.ProjectSearch{Disk: disk, Root: "/r", MaxFolders: 2}); len(skipped) != 1 {
		t.Errorf("a search that was cut short skipped %v", skipped)
	}
}
