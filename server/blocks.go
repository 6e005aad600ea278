package server

import (
	"slices"

	"go.lsp.dev/protocol"

	"sandline/exec/display"
	"sandline/policy"
	"sandline/policy/message"
	"sandline/server/internal/workspace"
)

// maxBlocks is how many of the latest blocks are offered as code actions.
const maxBlocks = 5

// A block is a host or a path that a run in folder was refused.
type block struct {
	policy.Block
	folder, host string
	openable     bool
}

// decision is one of the sandbox's, with the commands that would make a block a rule, or end it.
type decision struct {
	display.Line
	Actions []protocol.Command `json:"actions,omitzero"`
	Remedy  *protocol.Command  `json:"remedy,omitzero"`
}

// record remembers a block for the code actions.
func (s *session) record(folder workspace.Folder, e display.Line) decision {
	recorded := decision{Line: e}
	if !e.Blocked || e.Harmless {
		return recorded
	}
	latest, at, target := block{policy.Block{Action: string(e.Kind), Target: e.Path}, folder.Real, e.Host, e.Allow != ""}, placeOf(folder), s.fileName(e.Allow)
	allow := message.New("server.allow-read", message.Part("path", target))
	switch e.Kind {
	case "network":
		latest.Block, allow = policy.Block{Action: "connect", Target: e.Allow}, message.New("server.allow-connect", message.Text("host", e.Allow))
		recorded.Actions = []protocol.Command{newCommand(s.say(message.New("server.deny-host")), commandDenyHost, editArgs{place: at, Host: e.Host})}
	case "write":
		allow = message.New("server.allow-write", message.Part("path", target))
		recorded.Actions = []protocol.Command{newCommand(s.say(message.New("server.deny-write")), commandDenyPath, editArgs{place: at, Path: e.Path, WriteOnly: true})}
	}
	if e.Kind != "network" && slices.Contains(policy.Toolchains(), e.Allow) {
		allow = message.New("server.allow-cache", message.Text("toolchain", e.Allow))
	}
	if e.Allow != "" {
		recorded.Remedy = new(newCommand(s.show(allow), commandUnblock, editArgs{place: at, Action: latest.Action, Target: latest.Target}))
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	older := slices.DeleteFunc(s.blocks, func(b block) bool { return b == latest })
	s.blocks = append([]block{latest}, older[:min(len(older), maxBlocks-1)]...)
	return recorded
}

// blockProposals returns the ways to settle each of the project's latest blocks, newest first.
// A grant runs every check, so it is worked out only when the user asks.
func (s *session) blockProposals(project *workspace.Project, withGrants bool) (proposals []proposal) {
	s.mu.Lock()
	blocks := slices.Clone(s.blocks)
	s.mu.Unlock()

	for _, b := range blocks {
		switch {
		case b.folder != project.Folder.Real:
			continue
		case b.host != "":
			proposals = append(proposals, proposalOf(project.DenyHost(b.host)))
		case b.Action == "write":
			proposals = append(proposals, proposalOf(project.DenyWrite(b.Target)))
		}
		if withGrants && b.openable {
			proposals = append(proposals, s.proposeUnblock(project, b.Block))
		}
	}
	return proposals
}
