package server

import (
	"sandline/policy"
	"sandline/policy/message"
	"sandline/server/internal/workspace"
)

// These commands are those of the command line, on the same code.

func (s *session) init(args *editArgs) (any, error) {
	return s.edit(args, func(project *workspace.Project) (proposal, error) { return s.proposeInit(project, args) })
}

func (s *session) proposeInit(project *workspace.Project, args *editArgs) (proposal, error) {
	p, err := project.Init(policy.InitOptions{Scope: args.Scope, AutoAllow: args.AutoAllow, Trusted: s.trusts(project.Folder)})
	return proposal{Proposal: p}, err
}

func (s *session) request(project *workspace.Project, args *editArgs) policy.Request {
	return policy.Request{Action: args.Action, Target: args.Target, Scope: args.Scope, Force: args.Force, Host: args.Host, Visible: args.Visible, Trusted: s.trusts(project.Folder)}
}

func (s *session) allow(args *editArgs) (any, error) {
	return s.edit(args, func(project *workspace.Project) (proposal, error) {
		p, err := project.Allow(s.request(project, args))
		return proposal{Proposal: p}, err
	})
}

func (s *session) deny(args *editArgs) (any, error) {
	return s.edit(args, func(project *workspace.Project) (proposal, error) {
		p, err := project.Deny(s.request(project, args))
		return proposal{p, args.Target}, err
	})
}

func (s *session) unblock(args *editArgs) (any, error) {
	return s.edit(args, func(project *workspace.Project) (proposal, error) {
		return s.proposeUnblock(project, policy.Block{Action: args.Action, Target: args.Target}), nil
	})
}

func (s *session) proposeUnblock(project *workspace.Project, b policy.Block) proposal {
	return proposal{Proposal: project.Unblock([]policy.Block{b}, s.trusts(project.Folder))}
}

func (s *session) tidy(args *editArgs) (any, error) {
	return s.edit(args, func(project *workspace.Project) (proposal, error) {
		tidying, err := project.Tidy(policy.TidyOptions{Merge: args.Merge})
		p := proposalOf(tidying.Fix)
		if tidying.After < tidying.Before {
			p.Advice = []message.Message{message.New("server.tidied", message.Number("before", tidying.Before), message.Number("after", tidying.After))}
		}
		return p, err
	})
}
