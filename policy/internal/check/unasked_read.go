package check

import (
	"path"
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/example"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

func unaskedRead() Check {
	return Check{ID: "unasked-read", Level: Warning, Summary: message.New("finding.unasked-read"), run: (*pass).unaskedRead}
}

func (p *pass) unaskedRead() {
	for _, ref := range p.References() {
		exists, target := p.Disk.Exists(ref.Path), p.Disk.Resolve(ref.Path)
		// A key that this machine lacks may be on the next one that the skill is used on.
		isCredential := p.isStoredCredential(ref.Path) || exists && (isCredentialName(path.Base(ref.Path)) || p.isStoredCredential(target))
		isOwnPage := path.Ext(ref.Path) == ".md" && config.Within(ref.Path, p.ConfigDir)
		isHidden := exists && !isOwnPage && p.sandboxed && !grant.Of(p.Settings).Files().Read(ref.Path).Allowed()
		if !isCredential && !isHidden || ref.ObeysDeny && p.engine.Denies("Read", ref.Path) {
			continue
		}
		says := message.New("finding.reference-to-hidden", message.Code("file", p.Short(ref.Path)))
		if isCredential {
			says = message.New("finding.reference-to-credential", message.Code("file", p.Short(ref.Path)))
		}
		if !ref.ObeysDeny {
			says = message.Join(says, message.New("finding.reference-beats-deny"))
		}
		at := ref.Value
		f := p.report(at, says).causedBy(ref.Path)
		if f.Value = at.Str; ref.ObeysDeny && p.settingsNear(at.File) != nil {
			denial := example.PlaceOf(p.Settings, p.settingsNear(at.File), ref.Path).Rule("Read", p.Disk.IsDir(ref.Path))
			f.offer(p.newRules(at.File, rule.Deny, denial))
		}
		f.offer(editing(at.File, Fix{ID: "unreference", Title: message.New("findingfix.unreference"), Change: func(d *config.Draft) {
			d.Splice(at.File, at.Start-1, at.Start, "")
		}}))
	}
}

// isStoredCredential reports whether a file is, or lies in, one of the places where tools keep the user's.
func (p *pass) isStoredCredential(file string) bool {
	return config.Within(file, p.Home) && !isPublicInStore(path.Base(file)) &&
		slices.ContainsFunc(grant.CredentialFiles(p.Settings), func(place string) bool { return config.Within(file, place) })
}
