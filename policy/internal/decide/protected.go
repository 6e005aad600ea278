package decide

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/shell"
	"sandline/policy/message"
)

var (
	protectedFolders = []string{".git", ".claude", ".vscode", ".idea", ".husky", ".cargo", ".devcontainer", ".yarn", ".mvn"}
	protectedFiles   = []string{
		".gitconfig", ".gitmodules", ".bashrc", ".bash_profile", ".bash_login", ".bash_aliases", ".bash_logout", ".zshrc",
		".zprofile", ".zshenv", ".zlogin", ".zlogout", ".profile", ".envrc", ".npmrc", ".yarnrc", ".yarnrc.yml", ".pnp.cjs",
		".pnp.loader.mjs", ".pnpmfile.cjs", "bunfig.toml", ".bunfig.toml", ".bazelrc", ".bazelversion", ".bazeliskrc",
		".pre-commit-config.yaml", "lefthook.yml", "lefthook.yaml", ".lefthook.yml", ".lefthook.yaml", "lefthook-local.yml",
		"lefthook-local.yaml", "gradle-wrapper.properties", "maven-wrapper.properties", ".devcontainer.json", ".ripgreprc",
		"pyrightconfig.json", ".mcp.json", ".claude.json",
	}
)

// protected finds the files whose change no allow rule approves, because they can make code run.
func (e *Engine) protected(file target) (outcome, bool) {
	for _, p := range []string{file.named, file.resolved} {
		if f := e.settings.File(p); isProtected(rule.Segments(p)) || f != nil && f.Kind == config.SettingsFile {
			return because(needsBypass, message.New("decide.protected", message.Text("path", e.show(p)))), true
		}
		if isAmbiguous(rule.Segments(p)) {
			return because(needsBypass, message.New("decide.ambiguous-name", message.Text("path", e.show(p)))), true
		}
	}
	return outcome{}, false
}

func isProtected(names []string) bool {
	for i, name := range names {
		next := ""
		if i+1 < len(names) {
			next = names[i+1]
		}
		switch {
		case name == ".claude" && next == "worktrees":
		case slices.Contains(protectedFolders, name), name == ".config" && next == "git":
			return true
		case next == "" && slices.Contains(protectedFiles, name):
			return true
		}
	}
	return false
}

// isAmbiguous finds short names, device names and the endings that Windows drops.
func isAmbiguous(names []string) bool {
	for _, name := range names {
		_, afterTilde, _ := strings.Cut(name, "~")
		if afterTilde != "" && '0' <= afterTilde[0] && afterTilde[0] <= '9' || strings.TrimRight(name, ". ") != name {
			return true
		}
	}
	if len(names) == 0 {
		return false
	}
	last := names[len(names)-1]
	dot := strings.LastIndexByte(last, '.')
	return dot >= 0 && shell.OneOf(last[dot+1:], "con", "prn", "aux", "nul")
}

// isSettingsFile also counts the settings of a project in another folder.
func (e *Engine) isSettingsFile(p string) bool {
	f := e.settings.File(p)
	return f != nil && f.Kind == config.SettingsFile ||
		strings.HasSuffix(p, "/.claude/settings.json") || strings.HasSuffix(p, "/.claude/settings.local.json")
}
