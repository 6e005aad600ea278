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
func (p *pass) sandboxMisanchoring(v config.Value) (why message.Message, fix Fix) {
	text, list := v.Text(), v.Parent.Name()
	name := firstName(strings.TrimPrefix(text, "./"))
	switch {
	case isRelative(text) && p.homeStore(text) != "":
		return message.New("finding.entry-misses-home", message.Code("path", "~/"+p.homeStore(text))), replacement(v, "~/"+p.homeStore(text))
	case isRelative(text) && v.File.Scope == config.User && !isConfigName(name) && (name == "." || name == "" || !p.Disk.Exists(path.Join(p.ConfigDir, name))):
		why = message.New("finding.relative-in-user", message.Code("path", p.Short(path.Join(p.ConfigDir, text))))
		if isDenial(list) {
			meant := map[string]string{"denyRead": "Read", "denyWrite": "Edit"}[list] + "(./" + strings.TrimPrefix(text, "./") + ")"
			fix = together("deny-instead", message.New("findingfix.replace-with-rule", message.Text("rule", shorten(meant))), p.newRules(v.File, rule.Deny, meant), removal(v))
		}
		return why, fix
	case strings.HasPrefix(text, "/") && !strings.HasPrefix(text, "//") && v.File.Scope.InRepository() && p.isOnlyInProject(name):
		return message.New("finding.slash-in-sandbox", message.Code("name", name)), replacement(v, "."+text)
	}
	return why, fix
}

func (p *pass) isOnlyInProject(name string) bool {
	if name == "" || isSystemFolder(name) || isSharedName(name) || strings.ContainsAny(name, wildcards) || p.Disk.Exists("/"+name) {
		return false
	}
	return strings.HasPrefix(name, ".env") || p.Disk.Exists(path.Join(p.Dir, name))
}
