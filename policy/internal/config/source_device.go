package config

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"howett.net/plist"

	"sandline/policy/message"
)

// Managed settings also arrive through macOS's managed preferences and Windows's registry, which
// the Disk shows as drives. None of this has been recorded: it follows Claude Code's docs.
const (
	preferencesDir  = "/Library/Managed Preferences"
	preferencesName = "com.anthropic.claudecode.plist"
	registryValue   = ":/SOFTWARE/Policies/ClaudeCode/Settings"
	windowsDirInWSL = "/mnt/c/Program Files/ClaudeCode"
)

func isDevicePolicy(file string) bool {
	return strings.HasSuffix(file, ".plist") || strings.HasSuffix(file, registryValue)
}

// loadManagedChannels reads each way in which a policy can be delivered, the strongest first. The
// OS's own channels count only beside its own managed folder, so that naming another shuts them out.
func (s *Settings) loadManagedChannels() {
	file := func(name string) func() { return func() { s.add(name, SettingsFile, Managed) } }
	channels := []func(){func() { s.loadManagedFolder(s.ManagedDir) }}
	switch {
	case s.ManagedFile != "":
	case s.ManagedDir == "/Library/Application Support/ClaudeCode":
		user, _ := s.Getenv("USER")
		channels = slices.Insert(channels, 0, file(path.Join(preferencesDir, user, preferencesName)), file(path.Join(preferencesDir, preferencesName)))
	case s.ManagedDir == "C:/Program Files/ClaudeCode":
		channels = []func(){file("HKLM" + registryValue), channels[0], file("HKCU" + registryValue)}
	case s.ManagedDir == "/etc/claude-code" && s.windowsInheritance().Set():
		channels = slices.Insert(channels, 0, func() { s.loadManagedFolder(windowsDirInWSL) })
	}
	for _, load := range channels {
		stronger := slices.IndexFunc(s.Files, func(f *File) bool { return f.Status == Loaded && f.Schema.HoldsAnything() })
		before := len(s.Files)
		load()
		for _, f := range s.Files[before:] {
			if stronger >= 0 && (s.Files[stronger].Kept("managedSourcesBehavior").Text() != "merge" || strings.HasPrefix(f.Path, "HKCU")) {
				s.outranking[f] = s.Files[stronger]
			}
		}
	}
}

// windowsInheritance gives the value that applies Windows's policy inside WSL, if there is one.
func (s *Settings) windowsInheritance() Value {
	if s.platformName() != "wsl" {
		return Value{}
	}
	windows := s.fork()
	windows.Files = nil
	windows.loadManagedFolder(windowsDirInWSL)
	for _, f := range windows.Files {
		if v := f.Kept("wslInheritsWindowsSettings"); v.Set() && v.Bool {
			return v
		}
	}
	return Value{}
}

// fromEveryChannel lists the keys that count even in a policy that a stronger one outranks.
var fromEveryChannel = [...]string{
	"env", "allowManagedMcpServersOnly", "sandbox.network.allowManagedDomainsOnly", "sandbox.network.strictAllowlist",
	"sandbox.filesystem.allowManagedReadPathsOnly", "sandbox.filesystem.disabled", "sandbox.bwrapPath", "sandbox.socatPath",
}

// outranked says why a key of a managed file does not count, if a stronger channel holds a policy.
func (s *Settings) outranked(key string, f *File) Exclusion {
	stronger := s.outranking[f]
	if stronger == nil || !strings.HasPrefix(f.Path, "HKCU") && slices.ContainsFunc(fromEveryChannel[:], func(kept string) bool {
		return strings.HasPrefix(key+".", kept+".") || strings.HasPrefix(kept, key+".")
	}) {
		return Exclusion{}
	}
	return exclude(message.New("scope.outranked", message.Code("file", stronger.Path)), Value{stronger, stronger.Tree.Root}, 0)
}

// findUnseenPolicy names the policies that are known to exist and cannot be read from a file.
func (f *finder) findUnseenPolicy() {
	// Claude Code keeps a copy of what its server sent, but asks again at each start.
	if kept := f.open(path.Join(f.ConfigDir, "remote-settings.json"), PluginDataFile, User); len(kept.Tree.Root.Children) > 0 {
		f.miss(Value{kept, kept.Tree.Root}, message.New("source.server-policy"))
	}
	if by := f.windowsInheritance(); by.Set() && f.ManagedDir == "/etc/claude-code" {
		f.miss(by, message.New("source.registry-from-wsl"))
	} else if f.platformName() == "wsl" && f.ManagedDir == "/etc/claude-code" {
		f.miss(Value{}, message.New("source.windows-registry"))
	}
}

// preferencesAsJSON converts a property list, XML or binary, into the text of a settings file.
func preferencesAsJSON(stored string) (string, error) {
	var settings map[string]any
	if _, err := plist.Unmarshal([]byte(stored), &settings); err != nil {
		return "", err
	}
	text, err := json.MarshalIndent(settings, "", "  ")
	return string(text), err
}
