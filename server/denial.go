package server

import (
	"context"
	"path"
	"slices"

	"go.lsp.dev/protocol"

	"sandline/exec/advice"
	"sandline/policy"
	"sandline/policy/message"
	"sandline/server/internal/workspace"
)

// qualifyDenial says what still gets past the denial of a path or host, and offers the remedy.
func (s *session) qualifyDenial(project *workspace.Project, target string) {
	var (
		gaps     []message.Message
		remedies []option
	)
	name := s.workspace.NameOf(project.Folder)
	switch summary := project.Summary(); {
	case !summary.Sandboxed:
		gaps = append(gaps, message.New("server.denied-without-sandbox", message.Text("project", name)))
		remedies = s.remedy(project, "no-sandbox", message.New("server.turn-sandbox-on"))
	case summary.Open:
		gaps = append(gaps, message.New("server.denied-with-exit", message.Text("project", name)))
		remedies = s.remedy(project, "unsandboxed-retry", message.New("server.close-exit"))
	}
	if outer, nested := s.outerProject(project.Folder); nested && path.IsAbs(target) {
		_, around := s.workspace.ViewWith(outer)
		if _, inside := outer.Locate(target); inside && len(around.DenyPath(target).Edits()) > 0 {
			outerName := s.workspace.NameOf(outer)
			gaps = append(gaps, message.New("server.denied-when-started-here", message.Text("project", name), message.Text("outer", outerName)))
			remedies = append(remedies, s.fixOption(message.New("server.deny-there-too", message.Text("outer", outerName)), outer,
				func(p *workspace.Project) policy.Fix { return p.DenyPath(target) }))
		}
	}
	if len(gaps) > 0 {
		s.advise(message.Join(gaps...), remedies...)
	}
}

// warnOfGitCopy speaks if git has a copy of a path that is now hidden, since any command can read that.
func (s *session) warnOfGitCopy(ctx context.Context, hidden string) {
	if note := advice.OnGitCopy(ctx, policy.Proposal{Hides: hidden}, s.say(s.fileName(hidden))); !note.IsZero() {
		s.tell(protocol.MessageTypeWarning, note)
	}
}

func (s *session) outerProject(project workspace.Folder) (outer workspace.Folder, nested bool) {
	if holder, inside := s.workspace.FolderOf(project.Real); !inside || holder.Real == project.Real {
		return workspace.Folder{}, false
	}
	return s.workspace.ProjectOf(path.Dir(project.Real))
}

// remedy offers the best fix of a check, if it has one here.
func (s *session) remedy(project *workspace.Project, check string, title message.Message) []option {
	best := func(p *workspace.Project) policy.Fix {
		for _, finding := range slices.Concat(p.Findings(), p.Accepted()) {
			if finding.Check == check && len(finding.Fixes) > 0 {
				return finding.Fixes[0]
			}
		}
		return policy.Fix{}
	}
	if len(best(project).Edits()) == 0 {
		return nil
	}
	return []option{s.fixOption(title, project.Folder, best)}
}

// fixOption works its fix out when it is picked, against the files as they are then.
func (s *session) fixOption(title message.Message, folder workspace.Folder, find func(*workspace.Project) policy.Fix) option {
	return option{title, func(ctx context.Context) error {
		view, project := s.workspace.ViewWith(folder)
		fix := find(project)
		edits := fix.Edits()
		err := s.checkEffect(project, edits)
		if err == nil {
			_, err = s.apply(ctx, view, fix.Title, edits)
		}
		return err
	}}
}

// afterDenial is the command that follows the edit of a deny action.
func (s *session) afterDenial(args *editArgs) (any, error) {
	folder, err := s.projectArgument(args.place)
	if err == nil {
		_, project := s.workspace.ViewWith(folder)
		s.qualifyDenial(project, args.Path)
		s.background(func(ctx context.Context) { s.warnOfGitCopy(ctx, args.Path) })
	}
	return nil, err
}
