package server

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"syscall"
	"time"

	"sandline/exec/consent"
	"sandline/exec/editorlink"
	"sandline/exec/event"
	"sandline/policy/boundary"
	"sandline/policy/message"
	"sandline/server/internal/workspace"
)

// A linkedSession is a shell or a Claude Code that started outside this server.
type linkedSession struct {
	server *session
	about  editorlink.About
	// project is the zero Folder if the session is in no project of the workspace.
	project workspace.Folder
	secrets []editorlink.Report // guarded by the server's lock
}

// listen takes the sessions that start elsewhere, until the server stops.
func (s *session) listen(ctx context.Context) {
	if runtime.GOOS == "windows" {
		return // there is no sandbox, and so no session
	}
	listener, err := editorlink.Listen(boundary.Load(s.machine).StateDir())
	if err != nil {
		s.log(err)
		return
	}
	listener.Serve(ctx, func(about editorlink.About) editorlink.Session {
		l := &linkedSession{server: s, about: about}
		if _, inWorkspace := s.workspace.FolderOf(about.Dir); inWorkspace {
			l.project, _ = s.workspace.ProjectOf(about.Dir)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.linked = append(s.linked, l)
		s.noteActivity()
		return l
	})
}

func (l *linkedSession) isOurs() bool { return l.project != workspace.Folder{} }

func (l *linkedSession) Report(report editorlink.Report) {
	if !l.isOurs() {
		return
	}
	if report.Kind == event.Secret && !report.Blocked {
		l.server.mu.Lock()
		l.secrets = append(l.secrets, report)
		l.server.mu.Unlock()
	}
	l.server.takeReport(l.project, report)
}

func (l *linkedSession) End() {
	s := l.server
	s.mu.Lock()
	defer s.mu.Unlock()
	s.linked = slices.DeleteFunc(s.linked, func(other *linkedSession) bool { return other == l })
	s.noteActivity()
}

type sessionQuestion struct {
	Kind    consent.Kind        `json:"kind"`
	Message string              `json:"message"`
	Detail  string              `json:"detail,omitzero"`
	Answers []editorlink.Choice `json:"answers"`
	// Processes are as in a row. They are left out if the session has no terminal to ask on.
	Processes []int `json:"processes,omitzero"`
}

// Ask leaves a session's question to its terminal, unless the client can take a question away again.
func (l *linkedSession) Ask(ctx context.Context, q editorlink.Question) (picked consent.Answer) {
	s := l.server
	if !l.isOurs() || l.about.Terminal && !s.client.Sessions {
		return consent.None
	}
	who := kindOf(l.about)
	if q.Source != "" && q.Source != event.FromClaude && q.Source != event.FromCommand {
		who = message.New("server.session-part", message.Part("session", who), message.Text("source", q.Source))
	}
	text := message.New("server.ask-session", message.Part("session", who), message.Text("project", s.workspace.NameOf(l.project)), message.Text("question", q.Text))
	if s.client.Sessions {
		params := sessionQuestion{Kind: q.Kind, Message: message.EscapeForEditor(s.say(text)), Detail: q.Detail, Answers: q.Choices}
		if l.about.Terminal {
			params.Processes = l.processes()
		}
		_ = s.call(ctx, "sandline/askSession", params, &picked) // a failure is no answer
		return picked
	}
	asked := question{key: fmt.Sprint(l.about.PID, q), text: message.Join(text, message.Verbatim(q.Detail))}
	for _, choice := range q.Choices {
		asked.answers = append(asked.answers, answer{string(choice.Answer), message.Verbatim(choice.Title)})
	}
	id, _ := s.ask(ctx, asked, nil)
	return consent.Answer(id)
}

func (l *linkedSession) processes() []int { return []int{l.about.PID, l.about.Parent} }

func kindOf(about editorlink.About) message.Message {
	if kind := message.Keyed("sections", "session-"+about.Kind); kind.Known() {
		return kind
	}
	return message.Verbatim(about.Kind)
}

// A liveSession is anything that runs in a project's sandbox now.
type liveSession struct {
	id        string
	about     editorlink.About
	processes []int
	end       func() error
}

// sessionsIn lists a project's sessions, oldest first.
func (s *session) sessionsIn(project workspace.Folder) (live []liveSession) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, l := range s.linked {
		if l.project.Real == project.Real {
			live = append(live, liveSession{fmt.Sprint("session ", l.about.PID), l.about, l.processes(), l.terminate})
		}
	}
	for id, r := range s.runs {
		if r.project.Real == project.Real {
			live = append(live, liveSession{"run " + id, r.about, nil, func() error { r.terminate(endingTime); return nil }})
		}
	}
	slices.SortFunc(live, func(a, b liveSession) int { return a.about.Started.Compare(b.about.Started) })
	return live
}

// endingTime is how long a run that the user ends has to clean up.
const endingTime = 5 * time.Second

func (l *linkedSession) terminate() error {
	process, err := os.FindProcess(l.about.PID)
	if err != nil {
		return err
	}
	return process.Signal(syscall.SIGTERM)
}

func (s *session) sessionRows(project workspace.Folder) (rows []row) {
	for _, live := range s.sessionsIn(project) {
		r := row{ID: live.id, Kind: "sessions", Label: s.say(kindOf(live.about)), Processes: live.processes}
		r.Description = s.say(message.New("server.since", message.Text("time", live.about.Started.Local().Format("15:04"))))
		r.offer("end", new(newCommand(s.say(message.New("server.end-session")), commandEndSession, editArgs{place: placeOf(project), Row: live.id})))
		rows = append(rows, r)
	}
	return rows
}

func (s *session) endSession(args *editArgs) (any, error) {
	project, err := s.projectArgument(args.place)
	if err != nil {
		return nil, err
	}
	for _, live := range s.sessionsIn(project) {
		if live.id == args.Row {
			return nil, live.end()
		}
	}
	return nil, nil // it has ended by itself
}

// secretRows lists the secrets that running sessions have sent to their hosts.
func (s *session) secretRows(project workspace.Folder) (rows []row) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, l := range s.linked {
		for _, use := range l.secrets {
			r := row{ID: "used " + use.Name + " " + use.Host, Kind: "secrets", Label: use.Name, Location: lineOf(use.File, use.Line)}
			r.Description = s.say(message.New("server.secret-used", message.Text("host", use.Host)))
			if l.project.Real == project.Real && !slices.ContainsFunc(rows, func(other row) bool { return other.ID == r.ID }) {
				rows = append(rows, r)
			}
		}
	}
	return rows
}
