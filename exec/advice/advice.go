// Package advice tells a session which changes to the settings are sound. It stands outside the
// trusted core, since it needs every check, and it can grant nothing that a person has not asked for.
package advice

import (
	"context"
	"net"
	"slices"
	"strconv"
	"strings"

	"sandline/exec/gitcopy"
	"sandline/platform"
	"sandline/policy"
	"sandline/policy/boundary"
	"sandline/policy/message"
)

// Adviser is an exec.Adviser for a session with these settings and this trust.
type Adviser struct {
	Settings policy.Input
	Trust    bool
}

// RemedyFor gives the narrowest grant that would end a block and earn no warning. Who names the
// hook, server or helper that was blocked, and is empty for a command.
// A grant by name is only given as a command, so that nothing opens its target to every command.
func (a Adviser) RemedyFor(settings boundary.Settings, action, target, who string) (allow, command string) {
	request, command := policy.Of(settings).Remedy(policy.Block{Action: action, Target: target, For: who}, a.Trust)
	if who != "" {
		return "", command
	}
	return request.Target, command
}

// AllowHost adds an entry to the local settings, and checks that it counts.
func (a Adviser) AllowHost(entry string) error {
	a.Settings.Buffers = nil
	if err := platform.Retry(func() error { return a.saveHost(entry) }); err != nil {
		return err
	}
	saved, err := policy.Load(a.Settings).Sandbox(policy.SandboxOptions{Trusted: a.Trust})
	if err != nil || saved.Host(split(entry)).Decision != boundary.Allow {
		return message.New("run.local-unchanged").Err()
	}
	return nil
}

func (a Adviser) saveHost(entry string) error {
	snapshot := policy.Load(a.Settings)
	if _, err := snapshot.Sandbox(policy.SandboxOptions{}); err != nil {
		return err
	}
	edits := snapshot.AllowHost(entry, a.Trust).Edits()
	isLocal := func(file policy.File) bool { return file.Scope == "local" && file.Path == edits[0].File }
	if len(edits) > 0 && !slices.ContainsFunc(snapshot.SandboxFiles(), isLocal) {
		return message.New("run.local-hosts-ignored").Err()
	}
	return Save(snapshot, edits...)
}

// AllowPush saves the grant for this project, in the user's own file.
func (a Adviser) AllowPush(branch string) error {
	a.Settings.Buffers = nil
	return platform.Retry(func() error {
		snapshot := policy.Load(a.Settings)
		proposal, err := snapshot.Allow(policy.Request{Action: "push", Target: branch})
		if err != nil {
			return err
		}
		return Save(snapshot, proposal.Edits()...)
	})
}

// Save writes all of a snapshot's edits or none, each in its file's own encoding. It fails with
// platform.ErrChanged if a file has changed since the snapshot read it.
func Save(s *policy.Snapshot, edits ...policy.FileEdit) error {
	stored := make([]platform.Edit, len(edits))
	for i, edit := range edits {
		stored[i].Path = edit.File
		stored[i].Before, stored[i].After = s.Stored(edit)
	}
	return platform.Save(stored...)
}

// OnGitCopy says that git has a copy of what a proposal hides, or that it could not be searched.
// It is zero if there is no copy. Name is the path as the user would type it.
func OnGitCopy(ctx context.Context, proposal policy.Proposal, name string) message.Message {
	if proposal.Hides == "" {
		return message.Message{}
	}
	found, err := gitcopy.Find(ctx, gitcopy.Search{Target: proposal.Hides})
	switch {
	case err != nil:
		return message.Of(err)
	case found == nil:
		return message.Message{}
	}
	return message.New("setup.git-copy", message.Text("path", name), message.Part("found", found.Message()), message.Text("argument", message.ShellWord(name)))
}

// split gives a port that the entry covers, if it names none.
func split(entry string) (host string, port int) {
	host, digits, err := net.SplitHostPort(entry)
	if err != nil {
		return strings.Trim(entry, "[]"), 443
	}
	port, _ = strconv.Atoi(digits) // the session wrote it
	return host, port
}
