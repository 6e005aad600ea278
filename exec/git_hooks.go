package exec

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"strings"

	"sandline/platform/plan"
	"sandline/policy/boundary"
	"sandline/policy/message"
)

// checkoutOf gives the top of the project's checkout, and whether a configuration file is its own.
func (l *launch) checkoutOf(config string) (top string, isOwn bool) {
	root, gitDir := l.boundary.Settings().Checkout()
	top = cmp.Or(root, l.options.Settings.Dir) // the command may just have run `git init`
	gitDir, _ = filepath.EvalSymlinks(cmp.Or(gitDir, top+"/.git"))
	return top, gitDir == path.Dir(config) || path.Dir(gitDir) == path.Dir(config)+"/worktrees"
}

// reviewHooksPath asks before git is pointed at a folder of hooks, and shows what is in it.
func (l *launch) reviewHooksPath(ctx context.Context, config, folder, change string) bool {
	name := l.relative(folder)
	question, scripts := message.New("git.hooks-question", message.Text("folder", name)), folder
	// Husky names its folder first, and then fills it with hooks that call the scripts above it.
	isHusky := strings.HasSuffix(folder, "husky/_")
	if isHusky {
		question, scripts = message.New("git.husky-question", message.Text("folder", name)), path.Dir(folder)
	}
	shown := l.describeHooks(scripts)
	if !l.accepts(ctx, name, question, change+shown) {
		return l.refuseGit(config, message.New("git.hooks-refused", message.Text("folder", name)))
	}
	if l.describeHooks(scripts) != shown {
		return l.refuseGit(config, message.New("git.changed-meanwhile", message.Text("path", l.relative(scripts))))
	}
	if isHusky {
		l.huskyFolder.Store(&folder)
	}
	return true
}

// describeHooks shows each file of a folder as new. Of one that is hidden or too large, it gives the name.
func (l *launch) describeHooks(folder string) string {
	var detail strings.Builder
	entries, _ := os.ReadDir(folder) // it need not exist
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		info, err := os.Stat(name)
		if err != nil || info.IsDir() || detail.Len() > maxShownChange {
			continue
		}
		var text []byte
		if info.Size() <= maxShownChange && l.boundary.Read(name).Decision == boundary.Allow {
			text, _ = l.boundary.Settings().ReadGitFile(name)
		}
		detail.WriteString(describeChange(l.relative(name), plan.Content{}, plan.Content{Mode: plan.ModeOf(info.Mode()), Text: string(text)}))
	}
	return detail.String()
}

// spellsOutHooksPath reports whether a change only makes core.hooksPath absolute, as Claude Code does
// for each new worktree.
func spellsOutHooksPath(key string, before, after []string, top string) bool {
	return key == "core.hookspath" && len(before) == 1 && len(after) == 1 && filepath.IsLocal(before[0]) && before[0][0] != '~' &&
		after[0] == path.Join(top, before[0])
}
