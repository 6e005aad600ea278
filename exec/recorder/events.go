package recorder

import (
	"cmp"
	"fmt"
	"os"
	"path"

	"sandline/exec/event"
	"sandline/platform/plan"
	"sandline/policy/boundary"
	"sandline/policy/record"
)

// An access is what makes a connection or a block differ from another of the same program.
type access struct {
	kind     event.Kind
	what     string
	port     int
	decision string
	blocked  bool
}

// maxSeen bounds the memory for one program. Past it, repeats are recorded again.
const maxSeen = 4096

// Write records an event. Notes are left out, and so is a connection or block that the same program
// has had before.
func (r *Recorder) Write(e event.Event) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if e.Kind == event.Note || r.isRepeat(e) {
		return r.err
	}
	return r.write(r.entryOf(e))
}

func (r *Recorder) isRepeat(e event.Event) bool {
	switch e.Kind {
	case event.Exit:
		delete(r.seen, e.Program)
	case event.Network, event.Write, event.Read:
		key := access{e.Kind, e.Host + e.Path, e.Port, string(e.Decision), e.Blocked}
		if r.seen[e.Program][key] {
			return true
		}
		if r.seen[e.Program] == nil || len(r.seen[e.Program]) == maxSeen {
			r.seen[e.Program] = map[access]bool{}
		}
		r.seen[e.Program][key] = true
	}
	return false
}

// entryOf copies field by field, so that nothing reaches the record by being added to an event.
func (r *Recorder) entryOf(e event.Event) record.Entry {
	entry := record.Entry{
		Header:  record.Header{Kind: string(e.Kind)},
		Program: e.Program, Source: r.text(e.Source), ID: r.text(e.ID), Dir: r.text(e.Dir), Outside: e.Outside,
		Host: r.text(e.Host), Port: e.Port, Path: r.text(e.Path), Name: r.text(e.Name),
		Decision: string(e.Decision), Blocked: e.Blocked, Harmless: e.Harmless,
	}
	if !e.Time.IsZero() {
		entry.Time = timeOf(e.Time)
	}
	entry.Command, entry.Omitted = record.Abridge(r.mask(e.Command))
	if e.File != "" {
		entry.Rule = fmt.Sprintf("%s:%d", e.File, e.Line)
	}
	switch e.Kind {
	case event.SessionStart:
		entry.User, entry.UID, entry.Sandline, entry.Claude = cmp.Or(os.Getenv("USER"), os.Getenv("LOGNAME")), new(os.Getuid()), r.Sandline, cmp.Or(e.Release, r.Claude)
		entry.Machine, _ = os.Hostname()
	case event.Conversation:
		entry.Claude = r.text(e.Release)
	case event.Exit, event.SessionEnd:
		entry.Code, entry.Signal = &e.Code, int(e.Signal)
	}
	if q := e.Question; q != nil {
		entry.About, entry.Subject, entry.Answer = string(q.Kind), r.text(q.Subject), cmp.Or(string(e.Answer), "none")
		entry.Source = cmp.Or(entry.Source, r.text(q.Source))
	}
	if e.Boundary != nil {
		entry.Limits = limitsOf(e.Boundary)
	}
	return entry
}

func limitsOf(box *boundary.Sandbox) *record.Limits {
	patterns := func(paths []plan.Path) []string {
		names := make([]string, 0, len(paths))
		for _, p := range paths {
			if !p.Copy {
				names = append(names, path.Join(p.Path, p.Glob))
			}
		}
		return names
	}
	p := box.Plan()
	limits := &record.Limits{
		Writable: p.Writable, ReadOnly: patterns(p.DenyWrite), Hidden: patterns(p.DenyRead), Reopened: patterns(p.AllowRead),
		Sockets: p.UnixSockets, AllSockets: p.AllUnixSockets, NoFileLimits: p.NoFileLimits,
	}
	limits.AllowedHosts, limits.DeniedHosts = box.Hosts()
	return limits
}

func (r *Recorder) mask(text string) string {
	if r.Mask == nil || text == "" {
		return text
	}
	return r.Mask(text)
}

// text is for whatever a program can choose, such as a path.
func (r *Recorder) text(text string) string {
	text, _ = record.Abridge(r.mask(text))
	return text
}
