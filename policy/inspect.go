package policy

import (
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/inspect"
	"sandline/policy/internal/outside"
	"sandline/policy/internal/reach"
	"sandline/policy/message"
)

// Inspection is what a repository runs or grants when Claude Code starts in it. Its texts have
// their secrets masked.
type Inspection struct {
	// Entries lists what is there before the folder is trusted, and then what trust adds.
	Entries []InspectionEntry
	// Findings are those about what the repository does to its reader, whatever its own file accepts.
	Findings []Finding
	Unread   []Unread
	// Notes are sentences about the inspection as a whole.
	Notes []string
}

// InspectionEntry is one thing that runs or is granted.
type InspectionEntry struct {
	// Kind is "hook", "helper", "mcp-server", "plugin", "variable", "grant", "setting", "inline",
	// "reference" or "workflow".
	Kind string
	// Name and Subjects are the repository's own words: an event and its command, or a key and its values.
	Name     string
	Subjects []string
	Location Location
	Way
	NeedsTrust bool
	// Outside is set for what runs outside the sandbox, or lets the agent run anything there. Unasked
	// is set if that takes no approval other than trust.
	Outside, Unasked bool
	Remark           string
	// Lines are those of its scripts that reach for the network or the home folder.
	Lines []Source
}

// Inspect reads a stranger's repository. Only its own files count, and its .sandline.json does not.
func Inspect(in Input) Inspection {
	in.RepoOnly = true
	stranger := Load(in).settings.Input
	stranger.NoOwnFile, stranger.Release = true, in.ClaudeVersion
	s := &Snapshot{config.Load(stranger)}
	printer := s.printer()
	found := Inspection{Unread: s.unseen(outside.Unread(s.settings))}
	for _, e := range inspect.List(s.settings) {
		entry := InspectionEntry{Kind: e.Kind, Name: s.Mask(e.Name), Location: locate(e.Source), Way: s.way(e.Via, e.Gate),
			NeedsTrust: e.NeedsTrust, Outside: e.Escapes, Unasked: e.Unasked(), Remark: printer.Text(e.Remark)}
		for _, subject := range e.Subjects {
			entry.Subjects = append(entry.Subjects, s.Mask(subject))
		}
		for _, line := range e.Lines {
			entry.Lines = append(entry.Lines, Source{s.Mask(line.File.Text[line.Start:line.End]), locateSpan(line.File, line.Start, line.End)})
		}
		found.Entries = append(found.Entries, entry)
	}
	found.Findings = slices.DeleteFunc(s.Findings(), func(f Finding) bool {
		return f.Severity == "info" || !slices.Contains([]string{"remote-code", "risky-env", "hook-approves", "unasked-read"}, f.Check)
	})
	for _, f := range s.settings.Files {
		// Another release may load what this one drops.
		if why, at := f.Fault(); !why.IsZero() {
			found.Unread = append(found.Unread, Unread{Location: locate(at), Message: printer.Text(message.New("inspect.dropped", message.Code("file", s.settings.Short(f.Path)), message.Part("fault", why)))})
		}
	}
	if note := inspect.OfferedPlugins(s.settings); !note.IsZero() {
		found.Notes = append(found.Notes, printer.Text(note))
	}
	if note := reach.ReleaseNote(s.settings); !note.IsZero() {
		found.Notes = append(found.Notes, printer.Text(note))
	}
	return found
}
