package server

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"sandline/exec/event"
	"sandline/policy"
	"sandline/policy/message"
	"sandline/server/internal/dispatch"
	"sandline/server/internal/workspace"
)

type boundaryResult struct {
	Name string `json:"name"`
	// Note says where the limits do not hold, if that is anywhere but the usual.
	Note     string `json:"note,omitzero"`
	Sections []row  `json:"sections"`
}

// A row is one line of the boundary. A section is a row whose id is its kind.
type row struct {
	ID          string `json:"id"`
	Kind        string `json:"kind"`
	Label       string `json:"label"`
	Description string `json:"description,omitzero"`
	Detail      string `json:"detail,omitzero"`
	// Location is the line of the setting behind it.
	Location *protocol.Location `json:"location,omitzero"`
	// Actions are by what they do: "allow", "deny", "remove", "confine", "end" or "clear".
	Actions map[string]*protocol.Command `json:"actions,omitzero"`
	Rows    []row                        `json:"rows,omitzero"`
	// Processes are those of a session, by which a client can find its terminal.
	Processes []int `json:"processes,omitzero"`
	// Checkpoint and Path name what a checkpoint's row, or one of its files, stands for.
	Checkpoint string `json:"checkpoint,omitzero"`
	Path       string `json:"path,omitzero"`
}

func (r *row) offer(action string, command *protocol.Command) {
	if command == nil {
		return
	}
	if r.Actions == nil {
		r.Actions = map[string]*protocol.Command{}
	}
	r.Actions[action] = command
}

func lineOf(file string, line int) *protocol.Location {
	if file == "" {
		return nil
	}
	start := protocol.Position{Line: uint32(max(line-1, 0))}
	return &protocol.Location{URI: workspace.URIOf(file), Range: protocol.Range{Start: start, End: start}}
}

// boundary lists a project's saved boundary, and what has happened inside it.
func (s *session) boundary(at *place) (any, error) {
	folder, err := s.projectArgument(*at)
	if err != nil {
		return nil, err
	}
	return dispatch.Later(func(ctx context.Context) (any, error) {
		saved := s.loadSaved(folder)
		result := boundaryResult{Name: s.workspace.NameOf(folder)}
		if summary := saved.Summary(); summary.Broken {
			result.Note = s.say(message.New("server.boundary-broken"))
		} else if !summary.Sandboxed {
			result.Note = s.say(message.New("server.boundary-off"))
		}
		add := func(kind string, rows []row) *row {
			result.Sections = append(result.Sections, row{ID: kind, Kind: kind, Label: s.say(message.Keyed("sections", kind)), Rows: rows})
			return &result.Sections[len(result.Sections)-1]
		}
		if blocked := add("blocked", s.blockRows(folder)); len(blocked.Rows) > 0 {
			blocked.offer("clear", new(newCommand(s.say(message.New("server.clear-blocks")), commandClearBlocks, placeOf(folder))))
		}
		add("sessions", s.sessionRows(folder))
		for _, list := range listsOf(saved.Overview(s.trusts(folder))) {
			var rows []row
			if list.kind == "secrets" {
				rows = s.secretRows(folder)
			}
			add(list.kind, append(rows, s.entryRows(folder, list)...))
		}
		add("checkpoints", s.checkpointRows(ctx, folder))
		return result, nil
	}), nil
}

// An entryList is one section's worth of settings and defaults.
type entryList struct {
	kind    string
	entries []policy.OverviewEntry
}

func listsOf(o policy.Overview) []entryList {
	return []entryList{{"hidden", o.Hidden}, {"read-only", o.ReadOnly}, {"writable", o.Writable}, {"hosts", o.Hosts}, {"secrets", o.Secrets}, {"outside", o.Outside}}
}

// idOf stays the same while the setting moves within its file.
func (l entryList) idOf(e policy.OverviewEntry) string {
	return fmt.Sprint(l.kind, " ", e.Subjects[0], " ", e.Source.Rule, " ", e.Source.Location.File)
}

func (s *session) entryRows(folder workspace.Folder, list entryList) (rows []row) {
	for _, e := range list.entries {
		at := e.Source.Location
		r := row{ID: list.idOf(e), Kind: list.kind, Label: e.Subjects[0], Description: e.Remark, Detail: s.quote(e.Source.Rule), Location: lineOf(at.File, at.Line)}
		if e.Exception {
			r.Kind += "-exception"
		}
		if at.File != "" {
			r.Detail = strings.TrimSpace(fmt.Sprint(r.Detail, "\n", s.say(s.fileName(at.File)), ":", at.Line))
		} else if len(e.Subjects) > 1 {
			r.Label, r.Rows = e.Source.Rule, s.defaultRows(folder, r, e.Subjects)
		} else {
			r.Description, r.Actions = cmp.Or(e.Remark, e.Source.Rule), s.defaultRows(folder, r, e.Subjects)[0].Actions
		}
		if action := "remove"; e.Fix.ID != "" {
			if e.Fix.ID != action {
				action = "confine"
			}
			r.offer(action, new(newCommand(s.quote(e.Fix.Title), commandFixRow, editArgs{place: placeOf(folder), Row: r.ID})))
		}
		if !slices.ContainsFunc(rows, func(other row) bool { return other.ID == r.ID }) {
			rows = append(rows, r)
		}
	}
	return rows
}

// defaultRows lists what one default covers. No setting can be removed there, but a path or secret can be opened.
func (s *session) defaultRows(folder workspace.Folder, parent row, subjects []string) (rows []row) {
	for _, subject := range slices.Compact(slices.Sorted(slices.Values(subjects))) {
		r := row{ID: parent.ID + " " + subject, Kind: parent.Kind, Label: subject, Detail: parent.Detail}
		if parent.Kind == "hidden" && !strings.Contains(subject, "*") {
			title := s.show(message.New("server.allow-read", message.Text("path", subject)))
			r.offer("allow", new(newCommand(title, commandAllow, editArgs{place: placeOf(folder), Action: "read", Target: subject})))
		} else if parent.Kind == "secrets-exception" {
			r.offer("allow", s.passSecretCommand(folder, subject, ""))
		}
		rows = append(rows, r)
	}
	return rows
}

// fixRow finds a row's setting again, in the text as it is now.
func (s *session) fixRow(args *editArgs) (any, error) {
	return s.edit(args, func(project *workspace.Project) (proposal, error) {
		for _, list := range listsOf(project.Overview(s.trusts(project.Folder))) {
			if i := slices.IndexFunc(list.entries, func(e policy.OverviewEntry) bool { return list.idOf(e) == args.Row }); i >= 0 {
				return proposalOf(list.entries[i].Fix), nil
			}
		}
		return proposal{}, message.New("server.row-gone").Err()
	})
}

func (s *session) blockRows(folder workspace.Folder) (rows []row) {
	for _, b := range s.blocksIn(folder) {
		r := row{
			ID: b.id(), Kind: "blocked", Label: cmp.Or(b.Name, b.host(), s.say(s.fileName(b.Path))),
			Detail: s.quote(message.EscapeForEditor(b.Text)), Location: lineOf(b.File, b.Line),
		}
		if kind := message.Keyed("sections", "blocked-"+string(b.Kind)); kind.Known() {
			r.Description = s.say(kind)
		}
		if b.Source != "" && b.Source != event.FromCommand {
			r.Description += " · " + b.Source
		}
		r.offer("allow", s.allowCommand(b))
		// A path stays blocked without a rule, but a host would be asked about again.
		if b.Kind == event.Network && b.File == "" {
			r.offer("deny", s.denyCommand(b))
		}
		rows = append(rows, r)
	}
	return rows
}
