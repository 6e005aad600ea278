package check

import (
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/schema"
	"sandline/policy/internal/script"
	"sandline/policy/message"
)

func ignoredOnPlatform() Check {
	return Check{ID: "ignored-on-platform", Level: Info, Summary: message.New("finding.ignored-on-platform"), run: (*pass).ignoredOnPlatform}
}

func (p *pass) ignoredOnPlatform() {
	if p.actual.OS == "windows" && p.sandboxed {
		if required := p.sandbox.FailIfUnavailable.When(true); required.Set() {
			p.report(required, message.New("finding.windows-refuses")).as(Warning)
		} else {
			p.report(p.switchedBy, message.New("finding.windows-no-sandbox"))
		}
	}
	for _, block := range p.Written("sandbox") {
		p.platformKeys(block)
	}
	for _, v := range p.sandbox.Network.AllowedDomains.Items {
		if host, valid := grant.ParseHostPattern(v.Text()); valid && script.IsLoopback(host.Name) && p.platformsOf(v.File)&schema.Linux != 0 {
			p.report(v, message.New("loopback.does-nothing", message.Code("entry", v.Str))).alike()
		}
	}
	for _, v := range p.sandboxPaths() {
		list := v.Parent.Name()
		text := strings.TrimSuffix(strings.TrimRight(v.Text(), "/"), "/**")
		switch {
		case p.platformsOf(v.File)&schema.Linux == 0:
		case strings.HasSuffix(list, "Write") && strings.ContainsAny(text, "*?"):
			p.report(v, message.New("finding.linux-literal-wildcard", message.Text("list", list))).alike()
		case strings.HasPrefix(text, "/") && strings.ContainsAny(firstName(text), "*?"):
			p.report(v, message.New("finding.linux-root-wildcard"))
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
			text := message.New("finding.key-for-other-os", message.Code("key", v.Name()), message.Part("missing", missing.Message()), message.Part("platforms", key.Platforms().Message()))
			if v.Name() == "allowUnixSockets" {
				text = message.New("socket.only-sandline", message.Code("key", v.Name()))
			}
			p.reportAt(keySpan(v), text).causedBy(missing.Message().String()).Value = dotted(v)
		}
	}
}
