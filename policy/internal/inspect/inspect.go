// Package inspect lists what a repository runs or grants when Claude Code starts in it, for someone
// who has yet to decide whether to trust it.
package inspect

import (
	"cmp"
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/environ"
	"sandline/policy/internal/outside"
	"sandline/policy/internal/reach"
	"sandline/policy/message"
)

// An Entry is one thing that runs or is granted.
type Entry struct {
	// Kind is that of an outside.Item, or one of those below.
	Kind string
	// Name and Subjects are the repository's own words: an event and its command, or a key and its values.
	Name     string
	Subjects []string
	Source   config.Value
	// NeedsTrust is set for what does nothing until the folder is trusted.
	NeedsTrust bool
	Via        *config.Extension
	Gate       reach.Gate
	// Escapes is set for what runs or reads outside the sandbox, or lets the agent run anything there, once Gate is passed.
	Escapes bool
	Remark  message.Message
	// Lines are those of its scripts that reach for the network or the home folder.
	Lines []Line
}

// Unasked reports whether the entry gets outside the sandbox with nobody's approval but trust.
func (e Entry) Unasked() bool { return e.Escapes && e.Gate == reach.NoPrompt }

// The further kinds of Entry.
const (
	Variable  = "variable"
	Grant     = "grant"
	Setting   = "setting"
	Inline    = "inline"
	Reference = "reference"
	Workflow  = "workflow"
)

// List gives what is there before trust, and then what trust adds.
func List(s *config.Settings) []Entry {
	view := s.View()
	view.Untrusted = true
	type identity struct {
		kind, file string
		offset     int
	}
	identityOf := func(e Entry) identity { return identity{e.Kind, e.Source.File.Path, e.Source.Start} }
	all, early := entries(s), map[identity]reach.Gate{}
	for _, e := range entries(s.Under(view)) {
		early[identityOf(e)] = e.Gate
	}
	for i, e := range all {
		gate, found := early[identityOf(e)]
		if all[i].NeedsTrust = !found || gate != e.Gate; found && gate != e.Gate {
			all[i].Remark = message.Join(e.Remark, message.New("inspect.once-trusted"))
		}
	}
	slices.SortStableFunc(all, func(a, b Entry) int { return cmp.Compare(a.rank(), b.rank()) })
	return all
}

func (e Entry) rank() (rank int) {
	if e.NeedsTrust {
		rank += 2
	}
	if !e.Unasked() {
		rank++
	}
	return rank
}

func entries(s *config.Settings) []Entry {
	all := slices.Concat(programs(s), variables(s), ruleGrants(s), settings(s), extensions(s), references(s), workflows(s))
	return slices.DeleteFunc(all, func(e Entry) bool { return e.Gate == reach.Unusable })
}

// programs counts a wrapped one too: the repository's own settings would shape that sandbox.
func programs(s *config.Settings) (all []Entry) {
	for _, item := range outside.Acting(s) {
		e := Entry{Kind: string(item.Kind), Name: item.Name, Source: item.Value, Via: item.Extension, Gate: reach.GateOf(s, item.Extension, "")}
		if item.Runs != "" {
			e.Subjects = []string{item.Runs}
		}
		// A remote server runs nothing here, but a remote hook is sent the session's data.
		e.Escapes = item.Kind == outside.Hook
		for _, command := range outside.Commands(s) {
			if command.Value == item.Value {
				if command.Line.Name() == "headersHelper" {
					e.Subjects = append(e.Subjects, command.Line.Str)
				}
				e.Escapes, e.Lines = true, append(e.Lines, tellingLines(command.Code())...)
			}
		}
		if item.NeedsApproval {
			e.Remark = message.New("inspect.server-asks")
		}
		all = append(all, e)
	}
	return all
}

func variables(s *config.Settings) (all []Entry) {
	for _, v := range environ.Risky(s) {
		runsCode := v.Effect == environ.LoadsCode || v.Effect == environ.ChoosesPrograms
		all = append(all, Entry{Kind: Variable, Name: v.Name(), Subjects: []string{v.Text()}, Source: v.Value, Escapes: runsCode})
	}
	return all
}

func references(s *config.Settings) (all []Entry) {
	for _, ref := range s.References() {
		if reach.ReadsUnasked(s, ref) {
			all = append(all, Entry{Kind: Reference, Subjects: []string{"@" + ref.Value.Str}, Source: ref.Value,
				Via: ref.Extension, Gate: reach.GateOf(s, ref.Extension, ""), Escapes: true, Remark: message.New("inspect.reference")})
		}
	}
	return all
}

func workflows(s *config.Settings) (all []Entry) {
	for _, w := range s.Workflows() {
		all = append(all, Entry{Kind: Workflow, Name: w.Job.Name(), Subjects: texts(w.Flags.AllowedTools), Source: w.At, Remark: message.New("inspect.workflow")})
	}
	return all
}

func texts(values []config.Value) []string {
	all := make([]string, len(values))
	for i, v := range values {
		all[i] = v.Text()
	}
	return all
}
