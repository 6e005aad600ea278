package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"sandline/cmd/sandline/internal/console"
	"sandline/exec"
	"sandline/exec/display"
	"sandline/exec/event"
	"sandline/policy"
	"sandline/policy/boundary"
	"sandline/policy/message"
)

const (
	// maxOffered keeps the diff short enough to review.
	maxOffered = 20
	// offerTime ends a question that nobody answers, as where a script has a terminal.
	offerTime = time.Minute
)

// runAndOfferGrants follows a shell, or a command that failed, with the grants that would end its blocks.
func (r *sandboxedRun) runAndOfferGrants(ctx context.Context, a *app, o exec.Options, p exec.Program) (exec.Result, error) {
	var blocks []policy.Block
	seen := map[string]bool{}
	o.OnEvent = display.All(o.OnEvent, func(e event.Event) {
		// A host that the user refused is an answer, and a hidden file is hidden on purpose.
		if e.Blocked && e.Allow != "" && e.Decision == boundary.Deny && e.Kind != event.Read && !seen[e.Allow] && len(blocks) < maxOffered {
			action, target := e.Block()
			seen[e.Allow], blocks = true, append(blocks, policy.Block{Action: action, Target: target})
		}
	})
	result, err := exec.Run(ctx, o, p)
	if err == nil && len(blocks) > 0 && r.interrupted.Load() == 0 && result.Signal == 0 && (r.shell || result.ExitCode != 0) {
		if err := r.offerGrants(ctx, a, blocks); err != nil {
			r.console.Note(a.printer().Text(message.Of(err)))
		}
	}
	return result, err
}

func (r *sandboxedRun) offerGrants(ctx context.Context, a *app, blocks []policy.Block) error {
	p := loadProject(r.options.Settings)
	proposal := p.Unblock(blocks, r.options.Trust)
	edits := proposal.Edits()
	if len(edits) == 0 {
		return nil
	}
	var diff strings.Builder
	fmt.Fprintln(&diff, "sandline:", a.text(message.New("setup.offer")))
	for _, edit := range edits {
		a.showEdit(&diff, p, edit, true)
	}
	showNotes(&diff, proposal.Notes)
	r.console.Show(diff.String())
	ctx, cancel := context.WithTimeout(ctx, offerTime)
	defer cancel()
	say := a.printer().Text
	choices := []console.Choice{{Key: "y", Label: say(message.New("setup.choice-save"))}, {Key: "n", Label: say(message.New("setup.choice-discard"))}}
	if r.console.Ask(ctx, say(message.New("setup.ask-save")), choices) != "y" {
		return nil
	}
	// The settings may have changed while the question waited.
	unblock := func(s *policy.Snapshot) (policy.Proposal, error) { return s.Unblock(blocks, r.options.Trust), nil }
	if _, err := save(r.options.Settings, unblock, false); err != nil {
		return err
	}
	r.console.Note(say(message.New("setup.saved")))
	return nil
}
