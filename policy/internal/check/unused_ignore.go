package check

import (
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/ownfile"
)

// unusedIgnore marks the findings that .sandline.json accepts, and reports the entries left over.
func unusedIgnore(p *pass) {
	ignores := ownfile.Of(p.actual).Ignores
	if len(ignores) == 0 {
		return
	}
	type subject struct{ check, value string }
	hidden := Secrets(p.actual)
	reasons := map[subject]string{}
	for _, ignore := range ignores {
		reasons[subject{ignore.Check, hidden.Mask(ignore.Value)}] = ignore.Reason
	}
	used := map[subject]bool{}
	for _, f := range p.findings {
		for _, s := range []subject{{f.Check, ""}, {f.Check, hidden.Mask(f.Value)}} {
			if reason, ok := reasons[s]; ok && canIgnore(f) {
				f.Reason, used[s] = reason, true
			}
		}
	}
	for _, ignore := range ignores {
		if !used[subject{ignore.Check, hidden.Mask(ignore.Value)}] {
			p.leftOver(ignore)
		}
	}
}

func (p *pass) leftOver(ignore ownfile.Ignore) {
	remove := removal(ignore.Source, "Remove the entry")
	switch {
	case !slices.ContainsFunc(All(), func(c Check) bool { return c.ID == ignore.Check }):
		p.report(ignore.Source.At("check"), "There is no check named %s, so this entry accepts nothing. `sandline checks` lists them.", quote(ignore.Check)).offer(remove)
	case p.LooseFile != "": // no settings were read
	case p.RepoOnly || ignore.Check == "readable-credentials" || ignore.Check == "protection-overridden":
		p.report(ignore.Source, "No %s finding matches this entry here. It may on a machine with other user settings or files.", ignore.Check).as(Info).offer(remove)
	default:
		p.report(ignore.Source, "No %s finding matches this entry, so all it can do is hide a future one.", ignore.Check).offer(remove)
	}
}

// canIgnore leaves out the findings on .sandline.json itself, which would otherwise vouch for itself.
func canIgnore(f *Finding) bool { return f.File.Kind != config.OwnFile }

// Ignore gives the change that accepts a finding. It is zero if none can.
func Ignore(s *config.Settings, f *Finding) Fix {
	own := s.Main(config.OwnFile, config.Project)
	if !takesKeys(own) || !canIgnore(f) || f.Reason != "" {
		return Fix{}
	}
	return Fix{Title: "Accept this " + f.Check + " finding in .sandline.json", Change: func(d *config.Draft) {
		ownfile.AddIgnore(d, own, f.Check, f.Value, "TODO: say why this is acceptable")
	}}
}
