package server

import (
	"context"
	"net"
	"os"
	"path"
	"strings"

	"sandline/policy"
	"sandline/policy/message"
	"sandline/server/internal/dispatch"
	"sandline/server/internal/workspace"
)

// editArgs is the argument of the commands that change settings.
type editArgs struct {
	place
	Path string `json:"path,omitzero"`
	Host string `json:"host,omitzero"`
	// WriteOnly leaves Path readable.
	WriteOnly bool `json:"writeOnly,omitzero"`
	// These are as on the command line.
	Action    string `json:"action,omitzero"`
	Target    string `json:"target,omitzero"`
	Scope     string `json:"scope,omitzero"`
	AutoAllow bool   `json:"autoAllow,omitzero"`
	Merge     bool   `json:"merge,omitzero"`
	Force     bool   `json:"force,omitzero"`
	Visible   bool   `json:"visible,omitzero"`
	// Row is the id of the row of the boundary, or of the notice, that offered the command.
	Row string `json:"row,omitzero"`

	Preview bool `json:"preview,omitzero"`
	// Reviewed, if set, is the id of the only change that may be applied.
	Reviewed string `json:"reviewed,omitzero"`
}

// A proposal is a change, and what follows once it is applied.
type proposal struct {
	policy.Proposal
	// denied is the path or host that it keeps from the agent, if any.
	denied string
}

func proposalOf(fix policy.Fix) proposal { return proposal{Proposal: policy.Proposal{Fix: fix}} }

func denialOf(fix policy.Fix, target string) proposal {
	return proposal{policy.Proposal{Fix: fix}, target}
}

func hidingOf(project *workspace.Project, target string) proposal {
	return proposal{policy.Proposal{Fix: project.DenyPath(target), Hides: target}, target}
}

func (s *session) denyPath(args *editArgs) (any, error) {
	target := s.pathArgument(args.Path)
	if args.Path == "" || target == "" {
		return nil, dispatch.Invalid("%s needs the path of a file or folder on this machine", commandDenyPath)
	}
	// A project cannot deny its own folder, so that falls to the one around it.
	if folder, found := s.workspace.ProjectOf(path.Dir(target)); found && args.Folder == "" {
		args.place = placeOf(folder)
	}
	return s.edit(args, func(project *workspace.Project) (proposal, error) {
		if located, inside := project.Folder.Locate(target); inside {
			target = located
		}
		if args.WriteOnly {
			return denialOf(project.DenyWrite(target), target), nil
		}
		return hidingOf(project, target), nil
	})
}

func (s *session) denyHost(args *editArgs) (any, error) {
	if args.Host == "" || strings.ContainsAny(args.Host, "/()@ \t\r\n") {
		return nil, dispatch.Invalid("%s needs a host such as example.com", commandDenyHost)
	}
	return s.edit(args, func(project *workspace.Project) (proposal, error) {
		return denyHost(project, args.Host)
	})
}

// denyHost keeps the denial of one of this machine's ports out of the shared settings.
func denyHost(project *workspace.Project, host string) (proposal, error) {
	if name, _, err := net.SplitHostPort(host); err == nil && isThisMachine(name) {
		p, err := project.Deny(policy.Request{Action: "connect", Target: host, Scope: "local"})
		return denialOf(p.Fix, host), err
	}
	return denialOf(project.DenyHost(host), host), nil
}

func isThisMachine(host string) bool {
	return host == "localhost" || strings.HasSuffix(host, ".localhost") || net.ParseIP(host).IsLoopback()
}

func (s *session) harden(args *editArgs) (any, error) {
	return s.edit(args, func(project *workspace.Project) (proposal, error) { return proposalOf(project.Harden()), nil })
}

func (s *session) edit(args *editArgs, propose func(*workspace.Project) (proposal, error)) (any, error) {
	folder, err := s.projectArgument(args.place)
	if err != nil {
		return nil, err
	}
	view, project := s.workspace.ViewWith(folder)
	return dispatch.Later(func(ctx context.Context) (any, error) {
		p, err := propose(project)
		if err != nil {
			return s.refusal(args, err)
		}
		edits := p.Edits()
		if len(edits) == 0 {
			p.Advice = append(p.Advice, s.unsavedOnly(project, propose)...)
		}
		switch err := s.checkEffect(project, edits); {
		case err != nil:
			return nil, err
		case args.Preview:
			return s.preview(view, project, p, edits), nil
		case args.Reviewed != "" && args.Reviewed != changeID(edits):
			return nil, s.outdated(p.Title)
		}
		result, err := s.carryOut(ctx, view, project, p, edits)
		if err == nil {
			s.forgetBlocks(func(b block) bool { return b.id() == args.Row })
		}
		return result, err
	}), nil
}

// unsavedOnly says so if a change is needless only because of text that Claude Code cannot see yet.
func (s *session) unsavedOnly(project *workspace.Project, propose func(*workspace.Project) (proposal, error)) []message.Message {
	if project.Saved == project {
		return nil
	}
	if p, err := propose(project.Saved); err != nil || len(p.Edits()) == 0 {
		return nil
	}
	return []message.Message{message.New("server.only-unsaved", message.ShortList("files", s.fileNames(project.Unsaved)))}
}

func (s *session) carryOut(ctx context.Context, view *workspace.View, project *workspace.Project, p proposal, edits []policy.FileEdit) (*editResult, error) {
	for _, folder := range p.Folders {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return nil, err
		}
	}
	if p.Executable != "" {
		if err := makeExecutable(p.Executable); err != nil {
			return nil, err
		}
		s.workspace.Reload()
	}
	result, err := s.apply(ctx, view, p.Title, edits)
	if err != nil {
		return nil, err
	}
	s.warnOfGitCopy(ctx, p.Hides)
	if result.Notes, result.Offers = s.adviceOf(project, p); p.denied != "" {
		s.qualifyDenial(project, p.denied)
	}
	return result, nil
}

// checkEffect refuses a change to a file that Claude Code would go on dropping.
func (s *session) checkEffect(project *workspace.Project, edits []policy.FileEdit) error {
	if len(edits) == 0 || !project.Summary().Broken {
		return nil
	}
	after := project.Apply(edits)
	for _, edit := range edits {
		if why := after.WhyDropped(edit.File); why != "" {
			return s.failure(message.New("server.dropped", message.Part("file", s.fileName(edit.File)), message.Text("why", why)))
		}
	}
	return nil
}
