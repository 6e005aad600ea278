package grant

import (
	"sync"

	"sandline/platform/plan"
)

// Tags names the rules of a plan, and finds the origin behind a name that the sandbox reports.
// It is safe for concurrent use.
type Tags struct{ origins sync.Map }

// Paths gives entries as a plan holds them.
func (t *Tags) Paths(entries []Entry) []plan.Path {
	paths := make([]plan.Path, len(entries))
	tag := ""
	for i, e := range entries {
		if i == 0 || e.Origin != entries[i-1].Origin {
			if tag = e.Rule(); e.Value.Set() {
				tag += " at " + place(e.Value)
			}
			t.origins.Store(tag, e.Origin)
		}
		paths[i] = plan.Path{Path: e.Path, Glob: e.Glob, Except: e.Except, Tag: tag, NoPlaceholder: e.NoPlaceholder, Copy: e.Copy}
	}
	return paths
}

// Origin is the zero Origin for a tag that Paths did not make.
func (t *Tags) Origin(tag string) Origin {
	stored, _ := t.origins.Load(tag)
	origin, _ := stored.(Origin)
	return origin
}

func (t *Tags) defaults(paths []string, reason Default) []plan.Path {
	entries := make([]Entry, len(paths))
	for i, p := range paths {
		entries[i] = Entry{Path: p, Origin: Origin{Default: reason}}
	}
	return t.Paths(entries)
}
