package check

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/program"
	"sandline/policy/internal/script"
	"sandline/policy/message"
)

// needsBash reports Bash's own syntax in code that sh reads, as it does every hook's command line.
func (p *pass) needsBash(h hook) {
	// Elsewhere sh is Bash by another name, but a teammate's may not be.
	isDash := p.actual.OS == "linux" && (p.RepoOnly || path.Base(p.Disk.Resolve("/bin/sh")) != "bash")
	if !isDash && !h.Line.File.Scope.InRepository() {
		return
	}
	for _, text := range h.texts {
		if text.shell == nil || text.Script != nil && (!script.RunsUnderSh(text.How, text.Source) || !h.names(text) || strings.Contains(text.Code, "BASH_VERSION")) {
			continue
		}
		if at := text.shell.Bashism(); at.Found() {
			f := p.reportSign(h.Command, text.Text, at, message.New("hookfault.needs-bash", message.Part("hook", titleOf(h.Command)), message.Code("code", text.Source[at.Start:at.End])))
			if f.alike().offer(h.underBash(text)); !isDash {
				f.as(Info)
			}
			return
		}
	}
}

// names reports whether it is the command line itself that runs a script.
func (h hook) names(text hookText) bool { return slices.Contains(h.Files, text.How) }

func (h hook) underBash(text hookText) Fix {
	const shebang = "#!/usr/bin/env bash"
	title, line := message.New("hookfault.use-bash"), h.texts[0]
	switch first, _, _ := strings.Cut(text.Source, "\n"); {
	case text.Script == nil:
		return replacement(h.Line, "bash -c "+message.ShellWord(line.Source)).titled(title)
	case text.How.Interpreter == "" && strings.HasPrefix(first, "#!"):
		return h.splice(text, script.Span{End: len(first)}, shebang, title)
	case text.How.Interpreter == "":
		return h.splice(text, script.Span{}, shebang+"\n", title)
	case program.Name(firstWord(h.Line.Str)) == text.How.Interpreter:
		return replacement(h.Line, "bash"+h.Line.Str[len(firstWord(h.Line.Str)):]).titled(title)
	}
	return Fix{}
}

// missingProgram reports a program that a hook cannot do without, and that this machine lacks.
func (p *pass) missingProgram(h hook) {
	searched, _ := p.Getenv("PATH")
	if searched == "" || p.RepoOnly || p.LooseFile != "" || p.actual.OS == "windows" || p.setsVariable("PATH") || h.mentions("PATH=") {
		return
	}
	isInstalled := func(name string) bool {
		return slices.ContainsFunc(strings.Split(searched, ":"), func(dir string) bool { return p.Disk.Exists(config.Abs(config.Abs(p.Dir, dir), name)) })
	}
	if !isInstalled("sh") {
		return // this is not the PATH that hooks run with
	}
	for _, text := range h.texts {
		for _, at := range h.programsOf(text) {
			if name := text.Source[at.Start:at.End]; !isInstalled(name) && !strings.Contains(h.texts[0].Source, "-v "+name) {
				f := p.reportSign(h.Command, text.Text, at, failing(h.Command, message.New("hookfault.not-installed", message.Part("hook", titleOf(h.Command)), message.Code("program", name))))
				// That a formatter or a sound is missing is no risk, and its failure shows.
				if f.causedBy(name); !guardsCalls(h.Name) {
					f.as(Info)
				}
				return
			}
		}
	}
}

func (h hook) programsOf(text hookText) (names []script.Span) {
	switch first := script.Shebang(text.Source); {
	case text.Script == nil && h.Argv != nil && !strings.ContainsAny(h.Argv[0], "/$"):
		return []script.Span{{End: len(h.Argv[0])}}
	case text.Script != nil && !h.names(text):
		return nil // it may be run only in some cases
	case text.Script != nil && text.How.Interpreter == "" && first != "":
		at := strings.Index(text.Source, first)
		names = append(names, script.Span{Start: at, End: at + len(first)})
	}
	if text.shell != nil {
		names = append(names, text.shell.Programs()...)
	}
	return names
}
