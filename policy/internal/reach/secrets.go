package reach

import (
	"slices"
	"strings"

	"sandline/policy/credential"
	"sandline/policy/internal/config"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/ownfile"
	"sandline/policy/message"
)

// CommandGrants lists the grants that let one command through to the target under "sandline claude".
// The agent can run that command, and can often rewrite what it runs.
func (a *Answer) CommandGrants() (all []Outsider) {
	f := a.finder
	for _, g := range ownfile.Grants(f.settings) {
		if !f.inside || !strings.HasPrefix(g.For, "command:") {
			continue
		}
		granted := accessFor(f.settings, grant.Profile{Subject: grant.ClaudeChild, Names: []string{g.For}})
		for _, at := range a.subjects {
			verdict := f.verdictOf(granted, at, "")
			own := slices.Contains(slices.Concat(g.Read, g.Write, g.Connect), verdict.Value)
			listed := slices.ContainsFunc(all, func(o Outsider) bool { return o.Source == verdict.Value })
			if verdict.Allowed() && own && !listed && !f.sandboxVerdict(at).Allowed() {
				all = append(all, Outsider{Kind: Setting, Name: string(f.action) + " " + verdict.Value.Text() + " for " + g.For, Source: verdict.Value})
			}
		}
	}
	return all
}

// SecretCaveats say what commands can do with the target's secrets under "sandline claude", although
// they cannot see them.
func (a *Answer) SecretCaveats() (caveats []message.Message) {
	f := a.finder
	if !f.inside {
		return nil
	}
	access := CommandAccess(f.settings, true)
	switch f.action {
	case Read:
		if len(a.CommandGrants()) > 0 {
			caveats = append(caveats, message.New("secrets.redaction-limit"))
		}
		for _, c := range access.Copies() {
			if config.Within(c.Path, a.Target) {
				caveats = append(caveats, Sentence(DescribeCopy(f.settings, c)))
			}
		}
	case Connect:
		for _, s := range access.Usable() {
			if slices.ContainsFunc(s.Hosts, func(h credential.Host) bool { return h.Matches(a.subjects[0].host) }) {
				caveats = append(caveats, Sentence(DescribeUse(s)))
			}
		}
	case Write:
	}
	return caveats
}

// Sentence makes one of a clause.
func Sentence(clause message.Message) message.Message {
	return message.New("reach.sentence", message.Part("clause", clause))
}

// DescribeCopy says what is found in place of a file.
func DescribeCopy(s *config.Settings, c grant.Copy) message.Message {
	return message.New("secrets.copy-shown", message.Code("file", s.Short(c.Path)))
}

// DescribeUse says what commands can do with a secret that they cannot see.
func DescribeUse(s credential.Secret) message.Message {
	hosts := message.Each(s.Hosts, func(h credential.Host) message.Message {
		return message.Quoted(grant.HostPattern{Name: h.Name, Port: h.Port}.String())
	})
	if s.Service == credential.AnyService {
		return message.New("secrets.usable", message.Code("name", s.Name), message.List("hosts", hosts))
	}
	return message.New("secrets.usable-to-read", message.Code("name", s.Name), message.List("hosts", hosts))
}
