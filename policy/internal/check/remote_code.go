package check

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/outside"
	"sandline/policy/internal/script"
	"sandline/policy/message"
)

func remoteCode() Check {
	return Check{ID: "remote-code", Level: Error, Summary: message.New("finding.remote-code"), run: (*pass).remoteCode}
}

func (p *pass) remoteCode() {
	for _, c := range outside.Commands(p.Settings) {
		remove := removal(c.Value)
		download := message.New("finding.runs-download", message.Part("helper", titleOf(c)))
		if c.RunsDownload {
			p.reportCommand(c, wordWith(c, "://"), download).offer(remove)
		} else if code, found := downloadIn(c.Code()); found {
			p.reportSign(c, outside.Text{Script: code.File}, lineFrom(code.File, code.DownloadAt), download).offer(remove)
		} else {
			p.runsPulled(c)
		}
		for _, pkg := range unpinnedIn(c.Facts, c.Code()) {
			if c.Kind != outside.Server { // a server's are mcp-unpinned's
				f := p.reportCommand(c, wordWith(c, pkg.Spec), message.New("finding.runs-newest", message.Part("helper", titleOf(c)), message.Code("package", pkg.Name), message.Code("pin", pkg.Pin)))
				f.as(Warning).costs(latent).causedBy(pkg.Name).seePackage(pkg).offer(remove)
			}
		}
	}
	for _, e := range p.Extensions() {
		for _, line := range e.Commands {
			p.remoteCodeInline(e, line)
		}
	}
}

// runsPulled is milder than a download, since the remote is often the team's own.
func (p *pass) runsPulled(c outside.Command) {
	says := message.New("misread.runs-pulled", message.Part("helper", titleOf(c)))
	if i := slices.IndexFunc(c.Code(), func(s outside.Script) bool { return s.RunsPulled }); c.RunsPulled {
		p.reportCommand(c, partWith(c, "git "), says).as(Warning).offer(removal(c.Value))
	} else if i >= 0 {
		code := c.Code()[i]
		p.reportSign(c, outside.Text{Script: code.File}, lineFrom(code.File, code.PulledAt), says).as(Warning).offer(removal(c.Value))
	}
}

// remoteCodeInline judges a command in the body of a skill, which runs as Bash would if it is allowed.
func (p *pass) remoteCodeInline(e *config.Extension, line config.Value) {
	facts, scripts := outside.Inline(p.Settings, e, line)
	code, inScript := downloadIn(scripts)
	if !facts.RunsDownload && !inScript {
		return
	}
	f := p.report(line, message.New("finding.inline-download", message.Code("name", e.Name)))
	if f.Value = line.Str; inScript {
		f.seeScript(code.File, lineFrom(code.File, code.DownloadAt))
	}
	if p.sandboxed {
		f.as(Warning)
	}
}

func downloadIn(scripts []outside.Script) (outside.Script, bool) {
	if i := slices.IndexFunc(scripts, func(s outside.Script) bool { return s.RunsDownload }); i >= 0 {
		return scripts[i], true
	}
	return outside.Script{}, false
}

func lineFrom(file *config.File, at int) script.Span {
	return script.Span{Start: at, End: at + strings.IndexAny(file.Text[at:]+"\n", "\r\n")}
}

// A fetchedPackage is one that a command line fetches or, if in is set, that one of its scripts does.
type fetchedPackage struct {
	script.Package
	in *config.File
}

// unpinnedIn lists, each once, the packages that are fetched anew whatever the project has installed.
func unpinnedIn(line script.Facts, scripts []outside.Script) (all []fetchedPackage) {
	for _, code := range append([]outside.Script{{Facts: line}}, scripts...) {
		for _, pkg := range code.Packages {
			if !pkg.Pinned && !pkg.MayBeLocal && !slices.ContainsFunc(all, func(other fetchedPackage) bool { return other.Name == pkg.Name }) {
				all = append(all, fetchedPackage{pkg, code.File})
			}
		}
	}
	return all
}

func (f *Finding) seePackage(pkg fetchedPackage) *Finding {
	if pkg.in == nil {
		return f
	}
	return f.seeScript(pkg.in, lineFrom(pkg.in, max(0, strings.Index(pkg.in.Text, pkg.Spec))))
}
