package server

import (
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	"go.lsp.dev/protocol"

	"sandline/exec/display"
	"sandline/exec/editorlink"
	"sandline/exec/event"
	"sandline/policy"
	"sandline/policy/message"
	"sandline/server/internal/workspace"
)

const (
	maxBlocks = 100
	// maxOfferedBlocks is how many of the latest are offered as code actions.
	maxOfferedBlocks = 5
)

// A block is something that a sandbox of a project refused.
type block struct {
	editorlink.Report
	project workspace.Folder
}

// id is equal for blocks of the same thing.
func (b block) id() string {
	return fmt.Sprint("blocked ", b.project.Real, " ", b.Kind, " ", b.host(), b.Path, b.Name)
}

// host names the port too for this machine, where each is a service of its own.
func (b block) host() string {
	if isThisMachine(b.Host) {
		return net.JoinHostPort(b.Host, strconv.Itoa(b.Port))
	}
	return b.Host
}

func (b block) toUnblock() policy.Block {
	action, target := event.Event{Kind: b.Kind, Path: b.Path, Folder: b.Folder, Allow: b.Allow}.Block()
	return policy.Block{Action: action, Target: target}
}

// decision is one of the sandbox's, with the commands that would make a block a rule, or end it.
type decision struct {
	display.Line
	Actions []protocol.Command `json:"actions,omitzero"`
	Remedy  *protocol.Command  `json:"remedy,omitzero"`
}

func (s *session) decisionOf(b block, line display.Line) decision {
	d := decision{Line: line}
	if !line.Blocked || line.Harmless {
		return d
	}
	if d.Remedy = s.allowCommand(b); s.denyCommand(b) != nil {
		d.Actions = []protocol.Command{*s.denyCommand(b)}
	}
	return d
}

// allowCommand gives the narrowest grant that ends a block, or nil.
func (s *session) allowCommand(b block) *protocol.Command {
	title := message.New("server.allow-read", message.Part("path", s.fileName(b.Allow)))
	switch {
	case b.Allow == "":
		return nil
	case b.Kind == event.Secret:
		return s.passSecretCommand(b.project, b.Name, b.id())
	case b.Kind == event.Network:
		title = message.New("server.allow-connect", message.Text("host", b.Allow))
	case slices.Contains(policy.Toolchains(), b.Allow):
		title = message.New("server.allow-cache", message.Text("toolchain", b.Allow))
	case b.Kind == event.Write:
		title = message.New("server.allow-write", message.Part("path", s.fileName(b.Allow)))
	}
	wanted := b.toUnblock()
	return new(newCommand(s.show(title), commandUnblock, editArgs{place: placeOf(b.project), Action: wanted.Action, Target: wanted.Target, Row: b.id()}))
}

// passSecretCommand gives commands the real value of a variable. It is nil for a secret in a file.
func (s *session) passSecretCommand(project workspace.Folder, name, row string) *protocol.Command {
	if strings.ContainsAny(name, "~/") {
		return nil
	}
	title := s.show(message.New("server.allow-secret", message.Text("name", name)))
	return new(newCommand(title, commandAllow, editArgs{place: placeOf(project), Action: "secret", Target: name, Visible: true, Row: row}))
}

// denyCommand makes a block a rule. It is nil for a read or a Unix socket, which only a grant opens.
func (s *session) denyCommand(b block) *protocol.Command {
	args := editArgs{place: placeOf(b.project), Row: b.id()}
	switch {
	case b.Host != "" && b.Kind == event.Network:
		args.Host = b.host()
		return new(newCommand(s.show(message.New("server.deny-host", message.Text("host", args.Host))), commandDenyHost, args))
	case b.Kind == event.Write:
		args.Path, args.WriteOnly = b.Path, true
		return new(newCommand(s.say(message.New("server.deny-write")), commandDenyPath, args))
	}
	return nil
}

// takeReport follows what happens in any session of a project, ours or not.
func (s *session) takeReport(project workspace.Folder, report editorlink.Report) {
	if report.Kind == editorlink.Saved {
		s.expectHost(report.Host)
	}
	if latest := (block{report, project}); report.Blocked {
		s.mu.Lock()
		older := slices.DeleteFunc(s.blocks, func(b block) bool { return b.id() == latest.id() })
		s.blocks = append([]block{latest}, older[:min(len(older), maxBlocks-1)]...)
		s.mu.Unlock()
	}
	s.noteActivity()
}

// blocksIn lists a project's blocks, newest first.
func (s *session) blocksIn(project workspace.Folder) []block {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.blocks), func(b block) bool { return b.project.Real != project.Real })
}

func (s *session) forgetBlocks(settled func(block) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.blocks = slices.DeleteFunc(s.blocks, settled)
	s.noteActivity()
}

func (s *session) clearBlocks(at *place) (any, error) {
	project, err := s.projectArgument(*at)
	if err == nil {
		s.forgetBlocks(func(b block) bool { return b.project.Real == project.Real })
	}
	return nil, err
}

// blockProposals returns the ways to settle each of the project's latest blocks, newest first.
// A grant runs every check, so it is worked out only when the user asks.
func (s *session) blockProposals(project *workspace.Project, withGrants bool) (proposals []proposal) {
	blocks := s.blocksIn(project.Folder)
	for _, b := range blocks[:min(len(blocks), maxOfferedBlocks)] {
		switch b.Kind {
		case event.Network:
			denial, _ := denyHost(project, b.host()) // one that fails has no edits
			proposals = append(proposals, proposal{Proposal: denial.Proposal})
		case event.Write:
			proposals = append(proposals, proposalOf(project.DenyWrite(b.Path)))
		}
		if withGrants && b.Allow != "" && b.Kind != event.Secret {
			proposals = append(proposals, s.proposeUnblock(project, b.toUnblock()))
		}
	}
	return proposals
}
