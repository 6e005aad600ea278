package server

import (
	"slices"

	"go.lsp.dev/protocol"

	"sandline/exec"
	"sandline/policy"
	"sandline/server/internal/workspace"
)

// maxBlocks is how many of the latest blocks are offered as code actions.
const maxBlocks = 5

// A block is a host or a path that a run in folder was refused.
type block struct{ folder, host, path string }

// event is a decision of the sandbox, with the commands that would make a block a rule.
type event struct {
	exec.Event
	Actions []protocol.Command `json:"actions,omitzero"`
}

// record remembers a block for the code actions.
func (s *session) record(folder workspace.Folder, e exec.Event) event {
	if !e.Blocked {
		return event{Event: e}
	}
	latest := block{folder.Real, e.Host, e.Path}
	s.mu.Lock()
	defer s.mu.Unlock()
	older := slices.DeleteFunc(s.blocks, func(b block) bool { return b == latest })
	s.blocks = append([]block{latest}, older[:min(len(older), maxBlocks-1)]...)

	action := newCommand("Deny changes to this path in the settings", commandDenyPath, editArgs{Folder: folder.Given, Path: e.Path, WriteOnly: true})
	if e.Host != "" {
		action = newCommand("Deny this host in the settings", commandDenyHost, editArgs{Folder: folder.Given, Host: e.Host})
	}
	return event{e, []protocol.Command{action}}
}

// blockFixes returns a deny rule for each of the project's latest blocks, newest first.
func (s *session) blockFixes(project *workspace.Project) []policy.Fix {
	s.mu.Lock()
	blocks := slices.Clone(s.blocks)
	s.mu.Unlock()

	var fixes []policy.Fix
	for _, b := range blocks {
		switch {
		case b.folder != project.Folder.Real:
		case b.host != "":
			fixes = append(fixes, project.DenyHost(b.host))
		default:
			fixes = append(fixes, project.DenyWrite(b.path))
		}
	}
	return fixes
}
