// Package advice tells a session which changes to the settings are sound. It stands outside the
// trusted core, since it needs every check, and it can grant nothing that a person has not asked for.
package advice

import (
	"net"
	"slices"
	"strconv"
	"strings"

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

// Remedy gives the narrowest grant that would end a block and earn no warning.
func (a Adviser) Remedy(settings boundary.Settings, action, target string) (allow, command string) {
	request, command := policy.Of(settings).Remedy(policy.Block{Action: action, Target: target}, a.Trust)
	return request.Target, command
}

// AllowHost adds an entry to the local settings, and checks that it counts.
func (a Adviser) AllowHost(entry string) error {
	a.Settings.Buffers = nil
	snapshot := policy.Load(a.Settings)
	if _, err := snapshot.Sandbox(policy.SandboxOptions{}); err != nil {
		return err
	}
	files := snapshot.SandboxFiles()
	for _, edit := range snapshot.AllowHost(entry, a.Trust).Edits() {
		i := slices.IndexFunc(files, func(file policy.File) bool { return file.Path == edit.File })
		if i < 0 || files[i].Scope != "local" {
			return message.New("run.local-hosts-ignored").Err()
		}
		var before []byte
		if !edit.Create {
			before = files[i].Encode(files[i].Text)
		}
		if err := platform.WriteFile(edit.File, before, files[i].Encode(edit.Text)); err != nil {
			return err
		}
	}
	saved, err := policy.Load(a.Settings).Sandbox(policy.SandboxOptions{Trusted: a.Trust})
	if err != nil || saved.Host(split(entry)).Decision != boundary.Allow {
		return message.New("run.local-unchanged").Err()
	}
	return nil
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
