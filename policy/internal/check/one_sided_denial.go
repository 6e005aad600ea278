package check

import (
	"path"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/example"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

func oneSidedDenial() Check {
	return Check{ID: "one-sided-denial", Level: Warning, Summary: message.New("finding.one-sided-denial"), run: (*pass).oneSidedDenial}
}

func (p *pass) oneSidedDenial() {
	if !p.sandboxed {
		return
	}
	if len(p.Written("sandbox.filesystem"))+len(p.Written("sandbox.credentials.files"))+len(p.Written("sandbox.limits")) > 0 {
		files := grant.Of(p.Settings).Files()
		if files.Unlimited.Set() {
			return
		}
		p.openToTool("Read", files.Hidden(), files.Read)
		p.openToTool("Edit", files.WriteDenied(), files.Write)
	}
	p.openToCommands()
}

var literalBrackets = strings.NewReplacer("[", `\[`, "]", `\]`)

// openToTool reports the sandbox's own denials that the Read or Edit tool does not share.
func (p *pass) openToTool(tool string, denials []grant.Entry, sandbox func(string) grant.Verdict) {
	seen := map[config.Value]bool{}
	for _, e := range denials {
		// An ask entry is meant to open after a yes.
		if !e.Value.Set() || seen[e.Value] || e.Value.Path()[0] != "sandbox" || e.Value.Parent.Name() == "ask" || p.isMisanchored(e.Value) {
			continue
		}
		seen[e.Value] = true
		fixed, glob := p.splitGlob(tool, e.Pattern())
		probe, isFolder := p.probeOf(e, fixed, glob)
		t := p.try(fileCall(tool, probe, p.promptMode()))
		if t.Decision == decide.Deny || sandbox(probe).Allowed() && !strings.ContainsAny(e.Path, wildcards) {
			continue
		}
		// A closed home folder is meant to leave the tools their prompt: a Read rule would shut the project too.
		if !t.allowed() && e.Glob == "" && config.Within(p.Dir, e.Path) {
			continue
		}
		pattern := literalBrackets.Replace(strings.TrimSuffix(p.rulePath(e.Value.File, e.Pattern()), glob)) + glob
		if isFolder {
			pattern = strings.TrimSuffix(pattern, "/**") + "/**"
		}
		use := useOf(tool, p.Short(e.Pattern()))
		var f *Finding
		if t.allowed() {
			f = p.report(e.Value, message.New("finding.open-to-tool", message.Part("use", use))).alike()
			if t.Rule() != nil {
				f.see(t.Rule().Source, message.New("finding.see-approval"))
			}
		} else {
			f = p.report(e.Value, message.New("finding.open-to-tool-asked", message.Part("use", use))).alike().as(Info)
		}
		p.prove(f, t)
		// A Read rule would also shut what allowRead reopens, this project perhaps.
		f.offer(p.newRules(e.Value.File, rule.Deny, tool+"("+pattern+")").safeIf(!config.Within(p.Dir, e.Path) || e.Glob != ""))
	}
}

func useOf(tool, file string) message.Message {
	if tool == "Read" {
		return message.New("finding.tool-can-read", message.Code("path", file))
	}
	return message.New("finding.tool-can-edit", message.Code("path", file))
}

// probeOf gives a file that an entry covers, and whether the entry names a folder.
func (p *pass) probeOf(e grant.Entry, fixed, glob string) (file string, isFolder bool) {
	if glob != "" {
		return path.Join(fixed, example.Witness.Path(glob)), false
	}
	info, err := p.Disk.Stat(e.Path)
	if err == nil && info.IsDir() || err != nil && p.readsAsFolder(e) {
		return path.Join(e.Path, exampleName+".txt"), true
	}
	return e.Path, false
}

// splitGlob cuts a pattern before its wildcards. Brackets are part of a name, as in app/[id], if
// that name exists or a deny rule for the tool covers it as written.
func (p *pass) splitGlob(tool, pattern string) (fixed, glob string) {
	isName := func(file string) bool {
		if strings.ContainsAny(file, "*?") {
			return false
		}
		_, err := p.Disk.Stat(file)
		return err == nil || p.engine.PathRule(rule.Deny, tool, file) != nil
	}
	for fixed = pattern; strings.ContainsAny(fixed, wildcards) && !isName(fixed); {
		fixed = path.Dir(fixed)
	}
	if rest := pattern[len(fixed):]; strings.ContainsAny(rest, wildcards) {
		return fixed, rest
	}
	return pattern, ""
}

// readsAsFolder guesses at a path that does not exist here.
func (p *pass) readsAsFolder(e grant.Entry) bool {
	text := e.Value.Text() + e.Value.Get("path").Text()
	inside := path.Join(e.Path, exampleName+".txt")
	return strings.HasSuffix(text, "/") || strings.HasSuffix(text, "/**") ||
		p.engine.PathRule(rule.Deny, "Read", inside) != nil && p.engine.PathRule(rule.Deny, "Read", e.Path) == nil
}
