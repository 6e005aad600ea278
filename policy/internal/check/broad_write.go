package check

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

// A launchPad holds places whose content later runs outside the sandbox. Relative ones lie in a home folder.
type launchPad struct {
	paths []string
	what  message.Message
}

func launchPads() []launchPad {
	return []launchPad{
		{[]string{
			".bashrc", ".bash_profile", ".bash_login", ".profile", ".zshrc", ".zshenv", ".zprofile", ".zlogin", ".oh-my-zsh",
			".config/fish", "/etc/profile", "/etc/profile.d", "/etc/bash.bashrc", "/etc/zshrc",
		}, message.New("finding.pad-shell")},
		{[]string{
			".local/bin", "bin", ".cargo/bin", "go/bin", ".bun/bin", ".deno/bin", ".volta/bin", ".npm-global/bin",
			".yarn/bin", ".pyenv/shims", ".rbenv/shims", ".asdf/shims", ".nvm", "/usr/local/bin", "/usr/local/sbin", "/usr/bin",
			"/usr/sbin", "/bin", "/sbin", "/opt/homebrew/bin", "/home/linuxbrew/.linuxbrew/bin",
		}, message.New("finding.pad-path")},
		{[]string{".config/autostart", ".config/systemd/user", "Library/LaunchAgents", "/etc/cron.d"}, message.New("finding.pad-autostart")},
	}
}

func broadWrite() Check {
	return Check{ID: "broad-write", Level: Warning, Summary: message.New("finding.broad-write"), run: (*pass).broadWrite}
}

func (p *pass) broadWrite() {
	if len(p.Effective().Permissions.AdditionalDirs.Items) == 0 && (!p.sandboxed || !p.mayGrantOutside()) {
		return
	}
	files := grant.Of(p.Settings).Files()
	for _, e := range files.Writable() {
		if !e.Value.Set() || config.Within(e.Path, p.Dir) || !p.sandboxed && e.Value.Parent.Name() != "additionalDirectories" {
			continue
		}
		if target, what := p.launchPadIn(files, e); target != "" {
			says := message.New("finding.commands-write", message.Code("path", p.Short(target)), message.Part("what", what))
			if !p.sandboxed {
				says = message.New("finding.tools-write", message.Code("path", p.Short(target)), message.Part("what", what))
			}
			p.report(e.Value, says).
				offer(withdrawal(e.Value))
		}
	}
}

// mayGrantOutside spares most settings the cost of working out the sandbox's limits on files.
func (p *pass) mayGrantOutside() bool {
	return len(p.Written("sandbox.filesystem")) > 0 || p.Effective().Permissions.ManagedOnly.On ||
		slices.ContainsFunc(p.Rules(rule.Allow), func(r *config.Rule) bool {
			return r.Tool == "Edit" && r.Content != "" && (p.Anchor(r) != p.Dir || r.Problem != rule.NoProblem)
		})
}

// launchPadIn finds something that a grant leaves writable and that later runs.
func (p *pass) launchPadIn(files *grant.Files, e grant.Entry) (target string, what message.Message) {
	// A wildcard is literal on Linux, but a teammate on macOS gets all that it matches.
	granted := path.Clean(strings.TrimRight(e.Pattern(), "*/") + "/")
	if isTemporary(granted) {
		return "", what // what happens to lie there says nothing of the settings
	}
	isOpen := func(file string) bool {
		verdict := files.Write(file)
		return verdict.Allowed() || verdict.Default == grant.WritesClosed
	}
	home, rest, inHome := p.splitHome(granted)
	if !inHome {
		home = p.Home
	}
	if inHome && rest == "" || config.Within(home, granted) || granted == "/home" || granted == "/Users" {
		return home, message.New("finding.pad-home")
	}
	for _, pad := range launchPads() {
		for _, name := range pad.paths {
			switch file := config.Abs(home, name); {
			case config.Within(file, granted) && isOpen(file):
				return file, pad.what
			case path.Dir(granted) == file && isOpen(granted):
				return granted, pad.what
			}
		}
	}
	if p.sandboxed {
		for _, hooks := range p.hooksBelow(granted) {
			if isOpen(path.Join(hooks, "pre-commit")) {
				return hooks, message.New("finding.pad-git")
			}
		}
	}
	return "", what
}

// hooksBelow lists the git hook folders in a folder, and in the repositories directly inside it.
func (p *pass) hooksBelow(dir string) []string {
	const mostEntries = 200
	if repository, rest, found := strings.Cut(dir+"/", "/.git/"); found && (rest == "" || strings.HasPrefix(rest, "hooks/")) {
		return []string{repository + "/.git/hooks"}
	}
	if p.Disk.IsDir(path.Join(dir, ".git")) {
		return []string{path.Join(dir, ".git/hooks")}
	}
	var hooks []string
	entries, _ := p.Disk.ReadDir(dir)
	for _, entry := range entries[:min(len(entries), mostEntries)] {
		if git := path.Join(dir, entry.Name(), ".git"); entry.IsDir() && p.Disk.IsDir(git) {
			hooks = append(hooks, path.Join(git, "hooks"))
		}
	}
	return hooks
}
