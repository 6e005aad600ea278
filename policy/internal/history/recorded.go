package history

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/transcript"
	"sandline/policy/message"
	"sandline/policy/record"
)

// RecordFolder gives the record's folder on the snapshot's disk.
func RecordFolder(s *config.Settings) fs.FS {
	return folder{s.Disk, path.Join(s.StateDir(), record.Folder)}
}

type folder struct {
	disk config.Disk
	dir  string
}

func (f folder) Open(name string) (fs.File, error) { return f.disk.Open(path.Join(f.dir, name)) }

func (f folder) ReadDir(name string) ([]fs.DirEntry, error) {
	return f.disk.ReadDir(path.Join(f.dir, name))
}

// Activity sums up what the confined sessions did.
type Activity struct {
	Programs, Questions, Approvals int
	// Hosts were reached, and Blocked are the hosts and paths that were refused. Secrets are by name
	// and host, and LetOut are the commands that ran outside.
	Hosts, Blocked, Secrets, LetOut Tally
}

// A Tally counts texts.
type Tally struct{ counter[string] }

// Total counts repeats too.
func (t *Tally) Total() int { return t.total }

// Texts lists each text once, the commonest first.
func (t *Tally) Texts() []string {
	var texts []string
	for _, g := range t.sorted() {
		texts = append(texts, g.key)
	}
	return texts
}

// readRecord reads the project's confined sessions, and gives their conversations in order.
func (p *replay) readRecord(ctx context.Context, options Options) (conversations []string) {
	files, tops := RecordFolder(p.today), transcript.Tops(p.today)
	index, err := record.ReadIndex(files)
	if err != nil {
		p.Damage = append(p.Damage, message.New("record.unreadable", message.Text("file", record.IndexFile), message.Part("cause", message.Of(err))))
		return nil
	}
	p.Damage = index.Damage()
	for _, listed := range index.Sessions {
		switch {
		case ctx.Err() != nil || listed.Closed != nil && listed.Closed.Time < options.Since:
		case transcript.InProject(tops, listed.Dir):
			conversations = append(conversations, p.readSession(listed, options)...)
		default:
			p.others.listed = append(p.others.listed, listed)
		}
	}
	return conversations
}

func (p *replay) readSession(listed *record.Listed, options Options) (conversations []string) {
	// Asked first: one that ends while it is read then has its end in the file.
	running := listed.Closed == nil && options.Running != nil && options.Running(listed.ID)
	r := recorded{replay: p, since: options.Since, session: &Session{ID: listed.ID, Confined: true, Start: listed.Time, Dir: listed.Dir}}
	if damage := record.ReadSession(RecordFolder(p.today), listed, r.add); !damage.IsZero() {
		p.Damage = append(p.Damage, damage) // and it vouches for no call
	} else if r.admitted && (running || r.last >= options.Since) {
		r.finish(running)
	}
	return r.session.Conversations
}

// recorded is one session of the record, while it is read.
type recorded struct {
	*replay
	since   string
	session *Session
	// admitted is set once its "never" targets were checked. A session that was refused has no more.
	admitted bool
	last     string
	turns    []turn
}

// A turn is the moment at which a session was seen to hold another conversation.
type turn struct {
	conversation, time string
	// announced is set if Claude Code said so at once. With its hooks off, only a later command shows it.
	announced bool
}

func (r *recorded) add(e *record.Entry) {
	s := r.session
	switch r.last = e.Time; e.Kind {
	case record.SessionStart:
		s.User, s.Machine, s.Claude, s.Sandline = e.User, e.Machine, e.Claude, e.Sandline
	case record.SessionEnd:
		s.End = e.Time
	case record.Conversation:
		s.Claude = cmp.Or(s.Claude, e.Claude)
		if len(r.turns) == 0 || r.turns[len(r.turns)-1].conversation != e.ID {
			r.turns = append(r.turns, turn{conversation: e.ID, time: e.Time})
		}
		latest := &r.turns[len(r.turns)-1]
		latest.announced = latest.announced || e.Source != ""
	case record.Never:
		if !r.admitted {
			r.admitted, s.held = true, e.Targets
		}
		s.held = slices.DeleteFunc(slices.Clone(s.held), func(was record.Target) bool {
			return !slices.ContainsFunc(e.Targets, func(now record.Target) bool { return now.Verb == was.Verb && now.Name == was.Name })
		})
	default:
		if e.Kind == record.Start && e.Source == "command" {
			s.commands = append(s.commands, command{e.ID, e.Time, e.Outside})
		}
		if e.Time >= r.since {
			r.count(e)
		}
	}
}

func (r *recorded) count(e *record.Entry) {
	a := &r.Activity
	switch {
	case e.Harmless:
	case e.Kind == record.Start:
		if a.Programs++; e.Outside {
			line := label(r.today, e.Command)
			r.session.letOut = true
			a.LetOut.add(line, 0, nil)
			r.escapes.add(escape{line, true, transcript.Approved}, 1, nil)
		}
	case e.Kind == record.Question:
		if a.Questions++; e.Answer != "deny" && e.Answer != "none" {
			a.Approvals++
		}
	case e.Blocked:
		a.Blocked.add(cmp.Or(e.Host, r.today.Short(e.Path)), 0, nil)
	case e.Kind == record.Secret:
		a.Secrets.add(e.Name+" → "+e.Host, 0, nil)
	case e.Kind == record.Network:
		a.Hosts.add(e.Host, 0, nil)
	}
}

func (r *recorded) finish(running bool) {
	s := r.session
	if s.End == "" && !running {
		s.End, s.CutOff = r.last, true
	}
	before := s.Start
	for i, t := range r.turns {
		held := stint{session: s, from: before}
		if before = t.time; t.announced {
			held.from = t.time
		}
		if i+1 < len(r.turns) {
			held.to = r.turns[i+1].time
		}
		if r.stints[t.conversation] = append(r.stints[t.conversation], held); !slices.Contains(s.Conversations, t.conversation) {
			s.Conversations = append(s.Conversations, t.conversation)
		}
	}
	r.Sessions = append(r.Sessions, s)
}
