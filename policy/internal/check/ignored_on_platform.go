package check

import (
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/schema"
)

func ignoredOnPlatform(p *pass) {
	if p.actual.OS == "windows" && p.sandboxed {
		p.report(p.switchedBy, "Native Windows has no sandbox, so nothing under \"sandbox\" applies here. It does under WSL 2.")
	}
	for _, block := range p.Written("sandbox") {
		p.platformKeys(block)
	}
	for _, list := range pathLists() {
		for _, v := range p.List("sandbox.filesystem." + list) {
			text := strings.TrimSuffix(strings.TrimRight(v.Text(), "/"), "/**")
			switch {
			case p.platformsOf(v.File)&schema.Linux == 0:
			case strings.HasSuffix(list, "Write") && strings.ContainsAny(text, "*?"):
				p.report(v, "On Linux a wildcard in %s is taken literally, so this entry works on macOS only.", list)
			case strings.HasPrefix(text, "/") && strings.ContainsAny(firstName(text), "*?"):
				p.report(v, "On Linux a wildcard cannot start at the root, so this entry works on macOS only.")
			}
		}
	}
}

func firstName(file string) string {
	name, _, _ := strings.Cut(strings.TrimLeft(file, "/"), "/")
	return name
}

// platformsOf gives the systems with a sandbox on which a file is used: all of them, if it is a repository's.
func (p *pass) platformsOf(f *config.File) schema.Platforms {
	switch {
	case f.Scope.InRepository():
		return schema.Linux | schema.MacOS
	case p.OS == "macos":
		return schema.MacOS
	}
	return schema.Linux
}

func (p *pass) platformKeys(object config.Value) {
	for _, member := range object.Members() {
		v, key := within(object, member), schema.Lookup(member.Path()...)
		if key == nil || v.Value() == false || v.Is(jsontree.Array) && len(v.Children) == 0 {
			continue
		}
		if missing := p.platformsOf(v.File) &^ key.Platforms(); missing == 0 {
			p.platformKeys(v)
		} else if !p.WhyIgnored(v).Applies() {
			p.reportAt(keySpan(v), "%s has no effect on %s: it is for %s.", quote(v.Name()), missing, key.Platforms()).Value = dotted(v)
		}
	}
}
