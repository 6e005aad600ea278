package check

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/example"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

func misanchoredPath() Check {
	return Check{ID: "misanchored-path", Level: Warning, Summary: message.New("finding.misanchored-path"), run: (*pass).misanchoredPath}
}

func (p *pass) misanchoredPath() {
	for _, effect := range []rule.Effect{rule.Deny, rule.Ask, rule.Allow} {
		for _, r := range p.Rules(effect) {
			if why, meant := p.misanchoring(r); !why.IsZero() {
				p.reportMisanchored(r, why, meant)
			} else if effect != rule.Allow {
				p.missesHome(r)
				p.movesWithStart(r)
			}
		}
	}
	for _, e := range p.Extensions() {
		for _, r := range slices.Concat(e.Deny, e.Allow) {
			if why, meant := p.misanchoring(r); !why.IsZero() && r.Text == r.Source.Str {
				p.reportMisanchored(r, why, meant)
			}
		}
	}
	for _, v := range p.sandboxPaths() {
		if why, fixes := p.sandboxMisanchoring(v); !why.IsZero() {
			p.report(v, why).alike().offer(fixes...)
		}
	}
}

// reportMisanchored spares a denial that stands beside the one that was meant, since it only denies more.
func (p *pass) reportMisanchored(r *config.Rule, why message.Message, meant string) {
	if r.Effect == rule.Allow || !p.isListed(r.Source, meant) {
		f := p.report(r.Source, why).alike().offer(ruleRepairs(r, []string{meant}, r.Effect != rule.Allow)...)
		if r.Effect == rule.Allow {
			f.costs(convenience)
		}
	}
}

// misanchoring says where a rule points instead of where it seems to, and gives the rule that was meant.
func (p *pass) misanchoring(r *config.Rule) (why message.Message, meant string) {
	if r.Kind != rule.OnPath || r.Path.Negated || r.Problem != rule.NoProblem {
		return why, ""
	}
	pattern := r.Path.Pattern
	covered := func() string { return p.fullPath(path.Join(p.Anchor(r), pattern)) }
	scoped := func(content string) string { return r.Tool + "(" + content + ")" }
	switch first := firstName(pattern); {
	case first == "~" && r.Path.Anchor != rule.AtHome && len(pattern) > 1:
		return message.New("finding.tilde-inside", message.Code("path", covered())), scoped(pattern)
	case r.Path.Anchor == rule.AtStart && config.IsAbs(pattern):
		return message.New("finding.drive-in-rule"), scoped(example.Rooted(pattern).Glob())
	case r.Path.Anchor != rule.AtSource || strings.ContainsAny(first, wildcards) && r.Source.File.Scope != config.User:
	case p.startsAtRoot(r, first):
		return message.New("finding.single-slash", message.Code("path", covered())), scoped("//" + pattern)
	case p.Anchor(r) == p.ConfigDir && r.Source.File.Scope == config.User && !isConfigName(first) && !p.Disk.Exists(path.Join(p.ConfigDir, first)):
		return message.New("finding.slash-in-user", message.Code("path", covered())), scoped("./" + pattern)
	}
	return why, ""
}

// fullPath shows a path without leaving out the project's folder.
func (p *pass) fullPath(file string) string {
	if shown := p.Short(file); !isRelative(shown) {
		return shown
	}
	return "<project>/" + p.Short(file)
}

// startsAtRoot reports whether "/first/..." was meant as an absolute path.
func (p *pass) startsAtRoot(r *config.Rule, first string) bool {
	isSystem := isSystemFolder(first)
	if isSharedName(first) {
		isSystem = !r.Source.File.Scope.InRepository() || p.systemFolderUsers()[r.Source.File]
	} else if !isSystem {
		isSystem = config.Within("/"+r.Path.Pattern, p.Dir) && p.Dir != "/"
	}
	return isSystem && !p.Disk.Exists(path.Join(p.Anchor(r), first))
}

func isSystemFolder(name string) bool {
	switch name {
	case "Users", "home", "root", "etc", "usr", "var", "tmp", "opt", "srv", "mnt", "proc", "sys", "boot", "sbin", "lib64",
		"System", "Library", "Applications", "Volumes", "Windows":
		return true
	}
	return false
}

// isSharedName reports whether both a system and many a project have a folder of this name.
func isSharedName(name string) bool {
	return name == "bin" || name == "lib" || name == "dev" || name == "private" || name == "media" || name == "run"
}

type systemFolderUsers map[*config.File]bool

// systemFolderUsers holds the files with a rule that plainly takes "/" for the root, as their other rules then do.
func (p *pass) systemFolderUsers() systemFolderUsers {
	return config.Derive(p.Settings, func(s *config.Settings) systemFolderUsers {
		files := systemFolderUsers{}
		for _, r := range slices.Concat(s.Rules(rule.Deny), s.Rules(rule.Ask), s.Rules(rule.Allow)) {
			if first := firstName(r.Path.Pattern); r.Path.Anchor == rule.AtSource && isSystemFolder(first) && first != "tmp" && first != "var" {
				files[r.Source.File] = true
			}
		}
		return files
	})
}

// isConfigName reports whether the folder of the user's settings usually holds something of this name.
func isConfigName(name string) bool {
	switch name {
	case "settings.json", "CLAUDE.md", ".credentials.json", "hooks", "skills", "agents", "commands", "rules", "plugins", "projects", "plans":
		return true
	}
	return false
}

// homeStore gives a relative pattern from its first name on, if that name belongs in a home folder.
func (p *pass) homeStore(pattern string) string {
	pattern = strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "**/")
	for _, store := range []string{".ssh", ".aws", ".gnupg", ".azure", ".kube", ".config/gcloud", ".config/gh", ".docker/config.json", ".netrc", ".git-credentials", ".bashrc", ".zshrc"} {
		if config.Within(pattern, store) && p.Dir != p.Home && !p.Disk.Exists(path.Join(p.Dir, store)) {
			return pattern
		}
	}
	return ""
}

// missesHome reports a rule such as Read(**/.ssh/**), which never leaves the project.
func (p *pass) missesHome(r *config.Rule) {
	if r.Kind != rule.OnPath || r.Path.Negated || r.Path.Anchor == rule.AtHome || r.Path.Anchor == rule.AtRoot {
		return
	}
	store := p.homeStore(r.Path.Pattern)
	if store == "" {
		return
	}
	if probe := path.Join(p.Home, example.Witness.Path(store)); p.engine.PathRule(rule.Deny, r.Tool, probe) == nil && p.engine.PathRule(r.Effect, r.Tool, probe) == nil {
		p.report(r.Source, message.New("finding.rule-misses-home", message.Code("path", "~/"+store))).alike().
			offer(p.newRules(r.Source.File, r.Effect, r.Tool+"(~/"+store+")").safeIf(true))
	}
}

// movesWithStart advises on a managed rule such as Read(/data/**), which anyone can step out of by
// starting Claude Code in another folder.
func (p *pass) movesWithStart(r *config.Rule) {
	isPinned := r.Path.Anchor == rule.AtSource || r.Path.Anchor == rule.AtStart && !r.Path.AnyDepth
	if r.Source.File.Scope != config.Managed || r.Kind != rule.OnPath || r.Problem != rule.NoProblem || r.Path.Negated || !isPinned ||
		strings.HasPrefix(r.Path.Pattern, "*") || p.homeStore(r.Path.Pattern) != "" {
		return
	}
	probe := path.Join("/", exampleName, example.Witness.Path(r.Path.Pattern))
	if p.engine.PathRule(rule.Deny, r.Tool, probe) != nil || p.engine.PathRule(r.Effect, r.Tool, probe) != nil {
		return
	}
	// It is added, since on Linux only the first rule binds the sandbox. Not safe: it covers other projects too.
	anywhere := r.Tool + "(//**/" + r.Path.Pattern + ")"
	p.report(r.Source, message.New("finding.moves-with-start", message.Code("rule", r.Text), message.Code("anywhere", anywhere))).
		as(Info).alike().offer(p.newRules(r.Source.File, r.Effect, anywhere))
}
