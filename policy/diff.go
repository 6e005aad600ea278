package policy

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/diff"
	"sandline/policy/internal/reach"
	"sandline/policy/message"
)

// Diff is how the boundary differs from an earlier one. Its texts have their secrets masked.
type Diff struct {
	// Changes lists the widenings first.
	Changes []Change
	// Unread is what bears on the later side but could not be read, so that it was not compared.
	Unread []Unread
	// Notes are sentences about the comparison as a whole.
	Notes []string

	// dir and home are the folders from which Markdown spells paths.
	dir, home string
	language  message.Language
}

// Change is one difference in meaning.
type Change struct {
	// Direction is "widened", "narrowed" or, where it could be either, "changed".
	Direction string
	// Summary is a sentence without its full stop.
	Summary string
	// Source is the setting behind the change, if one can be named. It stands in the earlier file
	// if Removed is set.
	Source  Source
	Removed bool
	// Ignored is set if the setting is still written, but no longer counts.
	Ignored bool
	// Way is set if the change shows only under a skill, command or subagent.
	Way
	// Witness is a call that fares differently, with today's decision. It is nil for changes that
	// no call shows, such as a new hook.
	Witness       *Witness
	Before, After Outcome
	// Release is the release of Claude Code in which the witness does so, if another would differ.
	Release string

	// otherMode is set if the change shows only in a mode other than the settings' own.
	otherMode bool
	// projects is joined by NUL, so that a Change stays comparable.
	projects string
}

// Projects lists the start folders in which the change takes effect.
func (c Change) Projects() []string {
	return strings.FieldsFunc(c.projects, func(r rune) bool { return r == 0 })
}

// Outcome is what becomes of a change's witness.
type Outcome struct {
	// Text says it in words.
	Text      string
	Decision  string
	Sandboxed bool
	// Sandbox is the sandbox's own decision on what the command does, where that is what changed.
	Sandbox string
}

// Diff compares the snapshot with one in which files had other contents. Earlier holds those as
// they were stored, by path; an empty one stands for a file that did not exist.
func (s *Snapshot) Diff(earlier map[string]string) Diff {
	in := s.settings.Input
	in.Buffers = map[string]string{}
	maps.Copy(in.Buffers, s.settings.Buffers)
	for name, stored := range earlier {
		in.Buffers[name] = stored
		if f := s.settings.File(name); f != nil && stored == "" {
			in.Buffers[name] = blank(f.Kind)
		}
	}
	return s.DiffFrom(&Snapshot{config.Load(in)})
}

// DiffFrom compares the snapshot with an earlier one of the same folder.
func (s *Snapshot) DiffFrom(before *Snapshot) Diff {
	mask := func(text string) string { return before.Mask(s.Mask(text)) }
	printer := message.Printer{Language: s.settings.Language, Hide: mask}
	outcomeOf := func(o diff.Outcome) Outcome {
		return Outcome{printer.Text(o.Message()), string(o.Decision), o.Sandboxed, string(o.Sandbox)}
	}
	d := Diff{dir: s.settings.Dir, home: s.settings.Home, language: s.settings.Language, Unread: s.unseen(reach.Unread(s.settings))}
	if note := reach.ReleaseNote(s.settings); !note.IsZero() {
		d.Notes = []string{printer.Text(note)}
	}
	for _, c := range diff.Compare(before.settings, s.settings) {
		change := Change{
			Direction: string(c.Direction), Summary: printer.Text(c.Summary), Source: Source{mask(c.Subject), locate(c.At)},
			Removed: c.Removed, Ignored: c.Ignored, Way: s.way(c.Via, c.Gate), projects: s.settings.Dir,
		}
		if w := c.Witness; w != nil {
			change.Witness, change.Before, change.After = witnessOf(w.Call, w.Verdict, mask), outcomeOf(w.Before), outcomeOf(w.After)
			change.Release, change.otherMode = string(w.Release), w.Call.Mode != ""
		}
		d.Changes = append(d.Changes, change)
	}
	return d
}

// MergeDiffs joins the diffs of several projects at or below a folder. A change that projects share,
// through a file that they all read, is kept once.
func MergeDiffs(dir string, diffs []Diff) Diff {
	type identity struct {
		direction, summary string
		source             Source
		removed            bool
	}
	merged, index := Diff{dir: dir}, map[identity]int{}
	for _, d := range diffs {
		merged.home, merged.language = d.home, d.language
		own := map[identity]bool{}
		for _, c := range d.Changes {
			id := identity{c.Direction, c.Summary, c.Source, c.Removed}
			if i, found := index[id]; found && !own[id] {
				merged.Changes[i].projects += "\x00" + c.projects
			} else {
				index[id], merged.Changes = len(merged.Changes), append(merged.Changes, c)
			}
			own[id] = true
		}
		merged.Unread, merged.Notes = unite(merged.Unread, d.Unread), unite(merged.Notes, d.Notes)
	}
	slices.SortStableFunc(merged.Changes, func(a, b Change) int { return diff.Direction(a.Direction).Compare(diff.Direction(b.Direction)) })
	return merged
}

func unite[T comparable](all, more []T) []T {
	for _, item := range more {
		if !slices.Contains(all, item) {
			all = append(all, item)
		}
	}
	return all
}

// blank is a file that means the same as no file.
func blank(kind config.Kind) string {
	switch {
	case kind == config.MCPFile || kind == config.PluginServersFile:
		return `{"mcpServers": {}}`
	case (&config.File{Kind: kind}).IsJSON():
		return "{}"
	}
	return ""
}

// Markdown writes the changes as a comment for a pull request.
func (d Diff) Markdown(revision string) string {
	from := &config.Settings{Input: config.Input{Dir: d.dir, Home: d.home}}
	comment := diff.Comment{Revision: revision, Notes: d.Notes}
	for _, c := range d.Changes {
		line := diff.Line{Direction: diff.Direction(c.Direction), Summary: c.Summary, Subject: c.Source.Rule, Removed: c.Removed, Ignored: c.Ignored, Condition: c.Condition, Release: c.Release}
		if at := c.Source.Location; at.File != "" {
			line.Place = fmt.Sprintf("%s:%d", from.Short(at.File), at.Line)
		}
		if w := c.Witness; w != nil {
			line.Tool, line.Argument, line.Before, line.After = w.Tool, w.Argument(), c.Before.Text, c.After.Text
			if c.otherMode {
				line.Mode = w.Mode
			}
		}
		if !c.PlaceShowsProject(d.dir) {
			line.Projects = message.Each(c.Projects(), func(dir string) message.Message { return message.Quoted(from.Short(dir)) })
		}
		comment.Lines = append(comment.Lines, line)
	}
	for _, u := range d.Unread {
		comment.Unread = append(comment.Unread, u.Message)
	}
	return comment.Markdown(message.Printer{Language: d.language})
}

// PlaceShowsProject reports whether a reader in the folder can tell where the change takes effect
// without its Projects: in that folder, or in the one project that its file belongs to.
func (c Change) PlaceShowsProject(dir string) bool {
	all := c.Projects()
	return len(all) == 0 || all[0] == dir || len(all) == 1 && config.Within(c.Source.Location.File, all[0])
}
