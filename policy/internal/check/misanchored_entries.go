package check

import (
	"path"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

func (p *pass) isMisanchored(v config.Value) bool {
	why, _ := p.sandboxMisanchoring(v)
	flaw, _ := p.sandboxPathFlaw(v.Text())
	return !why.IsZero() || !flaw.IsZero()
}

// sandboxMisanchoring is misanchoring for the lists under sandbox.filesystem, whose anchors are not those of rules.
func (p *pass) sandboxMisanchoring(v config.Value) (why message.Message, fixes []Fix) {
	text, list := v.Text(), v.Parent.Name()
	name := firstName(strings.TrimPrefix(text, "./"))
	var meant string
	switch {
	case isRelative(text) && p.homeStore(text) != "":
		meant = "~/" + p.homeStore(text)
		why = message.New("finding.entry-misses-home", message.Code("path", meant))
	case isRelative(text) && v.File.Scope == config.User && !isConfigName(name) && (name == "." || name == "" || !p.Disk.Exists(path.Join(p.ConfigDir, name))):
		return p.relativeInUser(v)
	case strings.HasPrefix(text, "/") && !strings.HasPrefix(text, "//") && v.File.Scope.InRepository() && p.isOnlyInProject(name):
		why, meant = message.New("finding.slash-in-sandbox", message.Code("name", name)), "."+text
	}
	if meant == "" || isDenial(list) && p.isListed(v, meant) {
		return message.Message{}, nil
	}
	return why, entryRepairs(v, []string{meant})
}

// entryRepairs is ruleRepairs for the same lists. Even a mistaken denial denies some path.
func entryRepairs(v config.Value, meant []string) []Fix {
	if isDenial(v.Parent.Name()) {
		return []Fix{rewrite(v, meant), addBeside(v, meant).safeIf(true)}
	}
	return []Fix{rewrite(v, meant)}
}

// relativeInUser covers a relative path in the user's settings, where it starts in their own folder.
func (p *pass) relativeInUser(v config.Value) (why message.Message, fixes []Fix) {
	why = message.New("finding.relative-in-user", message.Code("path", p.Short(path.Join(p.ConfigDir, v.Str))))
	tool := map[string]string{"denyRead": "Read", "denyWrite": "Edit"}[v.Parent.Name()]
	meant := tool + "(./" + strings.TrimPrefix(v.Str, "./") + ")"
	switch {
	case tool == "":
		return why, nil
	case textsOf(p.Rules(rule.Deny))[ruleInFile{v.File, meant}]:
		return message.Message{}, nil
	}
	denial := p.newRules(v.File, rule.Deny, meant)
	return why, []Fix{together("deny-instead", message.New("findingfix.replace-with-rule", message.Text("rule", shorten(meant))), denial, removal(v)), denial.safeIf(true)}
}

func (p *pass) isOnlyInProject(name string) bool {
	if name == "" || isSystemFolder(name) || isSharedName(name) || strings.ContainsAny(name, wildcards) || p.Disk.Exists("/"+name) {
		return false
	}
	return strings.HasPrefix(name, ".env") || p.Disk.Exists(path.Join(p.Dir, name))
}
