package setup

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/amend"
	"sandline/policy/internal/config"
	"sandline/policy/internal/example"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/ownfile"
	"sandline/policy/message"
)

// withOwnEntries adds to the denial of a path what --show and --accept-history ask for.
func withOwnEntries(s *config.Settings, r Request, target string, denial amend.Change) (amend.Change, error) {
	parts := []amend.Change{denial}
	if r.Show != "" {
		shown, err := show(amend.After(s, denial.Edit), s, r, target)
		if err != nil {
			return amend.Change{}, err
		}
		parts = append(parts, shown)
	}
	if r.AcceptHistory != "" {
		accepted, err := acceptHistory(s, r, target)
		if err != nil {
			return amend.Change{}, err
		}
		parts = append(parts, accepted)
	}
	change := together(parts)
	change.ID, change.Title = denial.ID, denial.Title
	return change, nil
}

// sectionFor is the project's file for its own paths, unless a scope is given.
func sectionFor(s *config.Settings, scope string, paths ...string) (ownfile.Section, error) {
	if scope == "" && !slices.ContainsFunc(paths, func(p string) bool { return !config.Within(p, s.Dir) }) {
		scope = "project"
	}
	return ownSection(s, scope)
}

// ownSpelling writes a path for one of sandline's own files.
func ownSpelling(s *config.Settings, f *config.File, file string) string {
	return strings.TrimPrefix(amend.PlaceOf(s, f, file).Entry(), "./")
}

// show gives the entry that puts fake data in the hidden target's place. denied is s with the denial.
func show(denied, s *config.Settings, r Request, target string) (amend.Change, error) {
	from, folder, err := pathOf(s, r.Show)
	if err != nil {
		return amend.Change{}, err
	}
	section, err := sectionFor(s, r.Scope, target, from)
	if err != nil {
		return amend.Change{}, err
	}
	probe := from
	if folder {
		probe = path.Join(from, example.AnyFile)
	}
	why := ownfile.Show{Path: target, From: from}.Fault(section.File)
	switch {
	case !why.IsZero():
	case !s.Disk.Exists(from):
		why = message.New("setup.show-missing")
	case s.Disk.Exists(target) && s.Disk.IsDir(target) != folder:
		why = message.New("setup.show-other-kind")
	case !sandboxOf(denied, r.Trusted).Files().Read(probe).Allowed():
		why = message.New("setup.show-hidden")
	}
	if !why.IsZero() {
		return amend.Change{}, message.New("setup.cannot-show", message.Text("from", s.Short(from)), message.Text("path", s.Short(target)), message.Part("why", why)).Err()
	}
	entry := jsontree.Fields{{Name: "path", Value: ownSpelling(s, section.File, target)}, {Name: "from", Value: ownSpelling(s, section.File, from)}}
	shows := ownfile.Of(s).Shows
	earlier := slices.IndexFunc(shows, func(other ownfile.Show) bool { return other.Path == target && other.Source.File == section.File })
	return amend.Change{Edit: func(d *config.Draft) {
		if earlier < 0 {
			section.Append(d, "show", entry)
		} else if shows[earlier].From != from {
			d.Replace(shows[earlier].Source.At("from"), entry[1].Value)
		}
	}, Notes: []message.Message{message.New("own.shows", message.Code("from", s.Short(from)), message.Code("path", s.Short(target)))}}, nil
}

// neversOn lists the entries that forbid reading this very path.
func neversOn(s *config.Settings, target string) []ownfile.Never {
	return slices.DeleteFunc(slices.Clone(ownfile.Of(s).Nevers), func(n ownfile.Never) bool {
		file, _, _ := pathOf(s, n.Target)
		return n.Verb != "read" || file != target
	})
}

// acceptHistory records the reason on the target's "never" entries, and makes one if there is none.
func acceptHistory(s *config.Settings, r Request, target string) (amend.Change, error) {
	reason := strings.TrimSpace(r.AcceptHistory)
	if reason == "" {
		return amend.Change{}, message.New("setup.history-no-reason").Err()
	}
	section, err := ownSection(s, "project")
	if err != nil {
		return amend.Change{}, err
	}
	nevers, field := neversOn(s, target), jsontree.Field{Name: "acceptHistory", Value: reason}
	return amend.Change{Edit: func(d *config.Draft) {
		for _, never := range nevers {
			entry := config.Value{File: never.Source.File, Node: never.Source.Parent}
			if old := entry.At(field.Name); old.Set() {
				d.Replace(old, reason)
			} else {
				d.In(entry.File).Insert(entry.Node, field)
			}
		}
		if len(nevers) == 0 {
			section.Append(d, "never", jsontree.Fields{{Name: "read", Value: ownSpelling(s, section.File, target)}, field})
		}
	}, Notes: []message.Message{message.New("own.history-accepted", message.Code("target", s.Short(target)))}}, nil
}
