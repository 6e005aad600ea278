package setup

import (
	"slices"

	"sandline/policy/internal/amend"
	"sandline/policy/internal/check"
	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/toolchain"
	"sandline/policy/message"
)

// risksOf says what speaks against a grant: the warnings that it would earn, and what this machine
// shows beyond the settings. file is "" for a host.
func risksOf(s *config.Settings, action, file string, edit func(*config.Draft)) []message.Message {
	after := amend.After(s, edit)
	findings := slices.DeleteFunc(check.Introduced(s, after), isSandboxOff)
	if len(findings) == 0 && !decide.For(s).SandboxOn() {
		// "sandline run" honours the grant even so.
		findings = check.Introduced(withSandboxOn(s), withSandboxOn(after))
	}
	var risks []message.Message
	for _, f := range findings {
		if !slices.ContainsFunc(risks, func(m message.Message) bool { return m.String() == f.Message.String() }) {
			risks = append(risks, f.Message)
		}
	}
	if len(risks) > 0 || file == "" || config.Within(file, s.Dir) {
		return risks
	}
	overlaps := func(other string) bool {
		a, b := s.Disk.Resolve(file), s.Disk.Resolve(other)
		return config.Within(a, b) || config.Within(b, a)
	}
	if dirs := toolchain.SearchPath(s); action == "write" {
		if i := slices.IndexFunc(dirs, func(dir string) bool { return overlaps(dir) && !config.Within(dir, s.Dir) }); i >= 0 {
			return []message.Message{message.New("setup.on-path", message.Text("folder", s.Short(dirs[i])))}
		}
	}
	if t, cache := toolchain.UsualCacheOverlapping(s, s.Disk.Resolve(file)); action == "write" && cache != "" {
		return []message.Message{message.New("setup.usual-cache", message.Text("folder", s.Short(cache)), message.Text("name", t.Name))}
	}
	if action == "write" && grant.IsSharedTemp(s.Disk.Resolve(file)) {
		return []message.Message{message.New("setup.shared-temp", message.Text("folder", file))}
	}
	if action == "write" && overlaps(s.ConfigDir) {
		return []message.Message{message.New("setup.claudes-folder", message.Text("folder", s.Short(s.ConfigDir)))}
	}
	for _, credential := range grant.CredentialFiles(s) {
		if overlaps(credential) && (config.Within(file, credential) || s.Disk.Exists(credential)) {
			return []message.Message{message.New("setup.credentials", message.Text("path", s.Short(credential)))}
		}
	}
	return nil
}

func isSandboxOff(f *check.Finding) bool { return f.Check == "sandbox-not-enabled" }

// needsSandbox reports whether a change would be the first to configure a sandbox that nothing turns on.
func needsSandbox(s *config.Settings, change amend.Change) bool {
	return !decide.For(s).SandboxOn() && slices.ContainsFunc(check.Introduced(s, amend.After(s, change.Edit)), isSandboxOff)
}
