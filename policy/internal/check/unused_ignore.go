package check

import (
	"slices"

	"sandline/policy/internal/outside"
	"sandline/policy/internal/ownfile"
	"sandline/policy/message"
)

func unusedIgnore() Check {
	return Check{ID: "unused-ignore", Level: Warning, Summary: message.New("finding.unused-ignore"), reviewIgnores: (*pass).unusedIgnore}
}

func (p *pass) unusedIgnore(unused []ownfile.Ignore) {
	for _, ignore := range unused {
		p.leftOver(ignore)
	}
}

func (p *pass) leftOver(ignore ownfile.Ignore) {
	remove := removal(ignore.Source).titled(message.New("findingfix.remove-entry"))
	switch {
	case ignore.Check == outside.UnreadCheck: // what one machine lacks, another has
	case !slices.ContainsFunc(All(), func(c Check) bool { return c.ID == ignore.Check }):
		p.report(ignore.Source.At("check"), message.New("finding.no-such-check", message.Code("check", ignore.Check))).offer(remove)
	case p.LooseFile != "": // no settings were read
	case p.RepoOnly || ignore.Check == "readable-credentials" || ignore.Check == "open-secrets" || ignore.Check == "protection-overridden":
		p.report(ignore.Source, message.New("finding.ignore-unused-here", message.Text("check", ignore.Check))).as(Info).offer(remove)
	default:
		p.report(ignore.Source, message.New("finding.ignore-unused", message.Text("check", ignore.Check))).offer(remove)
	}
}
