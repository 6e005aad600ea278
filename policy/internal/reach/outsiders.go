package reach

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/example"
	"sandline/policy/internal/gitconfig"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/outside"
)

// The kinds of Outsider besides those of package outside.
const (
	// UnknownCommand runs unasked with nothing in its way, and what its program can do is not known.
	UnknownCommand = "command"
	// GitCopy is git's copy of a tracked file, which no rule about the file's path covers.
	GitCopy = "git-copy"
	// GitHook is a place from which git runs code, and which sandboxed commands can write.
	GitHook = "git-hook"
	// Setting loosens the sandbox's isolation.
	Setting = "setting"
	// Workflow starts Claude Code in CI with flags that open a route.
	Workflow = "workflow"
)

// An Outsider could get to the target, although no route shows that it does.
type Outsider struct {
	Kind, Name, Runs string
	Source           config.Value
	// Via is the skill or subagent that brings it, and Gate what that takes.
	Via  *config.Extension
	Gate Gate
	// Confined is set for what runs in sandline's sandbox, which lets it through to this target.
	Confined bool
	// NamesTarget is set for a hook, helper or server whose command line spells out the target,
	// unless it is a hook that guards against calls.
	NamesTarget bool
}

// Outside lists what the routes do not account for.
func (a *Answer) Outside() []Outsider {
	f, s := a.finder, a.finder.settings
	var all []Outsider
	for _, item := range outside.Acting(s) {
		if o, reaches := f.outsider(item); reaches {
			all = append(all, o)
		}
	}
	seen := map[string]bool{}
	for _, r := range a.Unknown {
		if command := example.Subject(r.Call); !seen[command] {
			seen[command] = true
			all = append(all, Outsider{Kind: UnknownCommand, Name: r.Call.Tool, Runs: command, Source: r.Source, Via: r.Via, Gate: r.Gate})
		}
	}
	if command := a.GitCopy(s); command != "" {
		all = append(all, Outsider{Kind: GitCopy, Name: "Bash", Runs: command})
	}
	if f.sandboxOn || f.inside {
		access := CommandAccess(s, f.inside)
		for _, v := range access.Loosenings() {
			all = append(all, Outsider{Kind: Setting, Name: grant.Origin{Value: v}.Rule(), Source: v})
		}
		all = append(all, writableGitCode(s, access)...)
	}
	return append(all, a.workflows()...)
}

func (f *finder) outsider(item outside.Item) (o Outsider, reaches bool) {
	o = Outsider{Kind: string(item.Kind), Name: item.Name, Runs: item.Runs, Source: item.Value, Via: item.Extension, Gate: GateOf(f.settings, item.Extension, f.mode)}
	if access := Confinement(f.settings, item, f.inside); access != nil {
		verdict, _ := f.widestIn(access, f.answer.subjects)
		if o.Confined = true; !verdict.Allowed() {
			return o, false
		}
	}
	o.NamesTarget = f.namesTarget(item.Runs) && !isGuard(f.settings, item)
	// What a plugin runs is listed beside it, once it has been read.
	return o, o.Gate != Unusable && (item.Kind != outside.Plugin || item.Plugin == nil)
}

// isGuard reports whether a hook can refuse calls, and so may name the target only to protect it.
func isGuard(s *config.Settings, item outside.Item) bool {
	return item.Name == "PreToolUse" && slices.ContainsFunc(outside.Commands(s), func(c outside.Command) bool {
		return c.Value == item.Value && slices.ContainsFunc(c.Texts(), func(text outside.Text) bool { return text.Refuses })
	})
}

func (f *finder) namesTarget(command string) bool {
	s, target := f.settings, f.answer.Target
	if f.action == Connect {
		return f.names(command, f.answer.subjects[0])
	}
	command = strings.NewReplacer(`"`, "", "'", "", "${CLAUDE_PROJECT_DIR}", ".", "$CLAUDE_PROJECT_DIR", ".", "${HOME}", "~", "$HOME", "~").Replace(command)
	words := strings.FieldsFunc(command, func(c rune) bool { return strings.ContainsRune(" \t\n<>@=;|&()", c) })
	return slices.ContainsFunc(words[min(1, len(words)):], func(word string) bool {
		// Every relative word lies in the project, so the project as a whole is not named by one.
		return config.Within(s.Locate(s.Dir, word), target) && (config.IsAbs(word) || config.Within(word, "~") || !config.Within(s.Dir, target))
	})
}

func writableGitCode(s *config.Settings, access *grant.Access) (all []Outsider) {
	for _, t := range gitconfig.Of(s).Targets {
		file := t.Path
		if t.Hooks {
			file = path.Join(file, "pre-commit")
		}
		if o := (Outsider{Kind: GitHook, Name: t.Key, Runs: s.Short(t.Path)}); access.Files().Write(file).Allowed() && !slices.Contains(all, o) {
			all = append(all, o)
		}
	}
	return all
}

// workflows finds those whose flags open a route that is shut here. In CI only the project's own
// files, and hosts, are the same.
func (a *Answer) workflows() (all []Outsider) {
	s := a.finder.settings
	if len(a.Unprompted()) > 0 || a.question.Action != Connect && !config.Within(a.Target, s.Dir) {
		return nil
	}
	for _, w := range s.Workflows() {
		there, err := Ask(s.StartedWith(w.Flags), Question{Action: a.question.Action, Target: a.question.Target})
		if err == nil && len(there.Unprompted()) > 0 {
			call := there.Unprompted()[0].Call
			all = append(all, Outsider{Kind: Workflow, Name: w.Job.Name(), Runs: strings.TrimSpace(call.Tool + " " + example.Subject(call)), Source: w.At})
		}
	}
	return all
}
