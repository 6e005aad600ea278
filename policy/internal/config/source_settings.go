package config

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/schema"
	"sandline/policy/message"
)

// loadSettings reads every place that settings can be, highest precedence first.
func loadSettings(s *Settings) {
	if !s.RepoOnly || s.ManagedFile != "" {
		s.loadManaged()
		s.followConfigDir(s.Files)
	}
	s.loadHostPolicy()
	s.loadFlagSettings(s.Flags.Settings)
	const localName = ".claude/settings.local.json"
	if root := s.Repository.MainRoot; root != "" && root != s.Home && s.OS != "windows" && s.loads(Local) {
		s.add(path.Join(root, localName), SettingsFile, Local)
	}
	if s.loads(Local) {
		s.add(path.Join(s.Dir, localName), SettingsFile, Local)
	}
	userFile := path.Join(s.ConfigDir, "settings.json")
	if projectFile := path.Join(s.Dir, ".claude/settings.json"); projectFile != userFile && s.loads(Project) {
		s.add(projectFile, SettingsFile, Project)
	}
	if s.loads(User) {
		s.loadUser(userFile)
	}
	s.loadFlagSettings(s.Flags.ActionSettings) // the action writes them to the runner's user settings
}

// DropInDir is the folder whose files extend the managed settings.
func (s *Settings) DropInDir() string { return path.Join(s.ManagedDir, dropInName) }

const dropInName = "managed-settings.d"

func (s *Settings) loadManagedFolder(dir string) {
	entries, _ := s.Disk.ReadDir(path.Join(dir, dropInName)) // findInSettings reports a failure
	for _, entry := range slices.Backward(entries) {
		if name := entry.Name(); strings.HasSuffix(name, ".json") && !strings.HasPrefix(name, ".") && !entry.IsDir() {
			s.add(path.Join(dir, dropInName, name), SettingsFile, Managed)
		}
	}
	if s.ManagedFile == "" {
		s.add(path.Join(dir, "managed-settings.json"), SettingsFile, Managed)
	}
}

func (s *Settings) loadManaged() {
	if !s.RepoOnly {
		s.loadManagedChannels()
	}
	if s.ManagedFile != "" {
		s.add(s.ManagedFile, SettingsFile, Managed)
	}
	if !s.RepoOnly {
		s.add(path.Join(s.ManagedDir, "managed-mcp.json"), MCPFile, Managed)
	}

	// A policy that consists of nothing but an unreadable guard is not passed over.
	files := s.InForce(SettingsFile)
	if slices.ContainsFunc(files, func(f *File) bool { return f.Schema.HoldsAnything() }) {
		return
	}
	for _, f := range files {
		if fault := f.Schema.LostGuard(); fault != nil {
			fault.Loss, f.Status = schema.StopsStartup, Fatal
		}
	}
}

func (s *Settings) loadUser(file string) {
	if s.loaded(file) != nil {
		return
	}
	first := s.read(file, SettingsFile, User)
	if s.ConfigDir == s.startConfigDir && s.followConfigDir([]*File{first}) {
		first.superseded = true
		s.add(path.Join(s.ConfigDir, "settings.json"), SettingsFile, User)
	}
	s.Files = append(s.Files, first)
}

// followConfigDir moves the user's folder to where the "env" of one of the files says it is.
func (s *Settings) followConfigDir(files []*File) (moved bool) {
	for _, f := range files {
		if dir := f.Kept("env.CLAUDE_CONFIG_DIR").Text(); dir != "" && f.Kind == SettingsFile && f.Status == Loaded {
			s.ConfigDir = Abs(s.Dir, dir)
			break
		}
	}
	return s.ConfigDir != s.startConfigDir
}

// UserOwnFile is the .sandline.json that holds for every project of the user's.
func (s *Settings) UserOwnFile() string { return path.Join(s.ConfigDir, userOwnName) }

const userOwnName = "sandline.json"

func loadOwnFile(s *Settings) {
	if !s.NoOwnFile {
		s.add(path.Join(s.Dir, ".sandline.json"), OwnFile, Project)
	}
	if s.wholeMachine() {
		s.add(s.UserOwnFile(), OwnFile, User)
	}
}

func findInSettings(f *finder) {
	for _, events := range f.valuesOf("hooks") {
		f.addHooks(events, Origin{}, events.File.Scope)
	}
	add := func(key string, offWithHooks bool) {
		if v := f.winnerOf(key); v.Set() && (!offWithHooks || !f.hooksOff(v.File.Scope)) {
			f.helpers = append(f.helpers, &Helper{Name: key, Value: v})
		}
	}
	for _, key := range []string{"statusLine", "subagentStatusLine", "fileSuggestion"} {
		add(key, true)
	}
	for _, key := range []string{"apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "otelHeadersHelper",
		"proxyAuthHelper", "customHeadersHelper", "processWrapper", "policyHelper"} {
		add(key, false)
	}
	for _, definition := range f.membersOf("managedMcpServers") {
		f.servers = append(f.servers, &Server{Name: definition.Name(), Value: definition})
	}
	if helper := f.winnerOf("policyHelper"); helper.Set() {
		f.miss(helper, message.New("source.policy-helper"))
	}
	if f.wholeMachine() {
		f.list(f.DropInDir())
		f.findUnseenPolicy()
	}
}

// findParentSettings reads the settings between the start folder and the root of its checkout.
func findParentSettings(f *finder) {
	for dir := range Upward(path.Dir(f.Dir)) {
		if f.LooseFile != "" || !Within(dir, f.Top()) || dir == f.Home || dir == f.Dir {
			return
		}
		f.files = append(f.files, f.read(path.Join(dir, ".claude/settings.json"), ParentSettingsFile, Project))
	}
}

func findIgnoreFile(f *finder) {
	switch {
	case f.LooseFile == "":
		f.files = append(f.files, f.read(path.Join(f.Dir, ".claudeignore"), IgnoreFile, Project))
	case f.LooseKind == IgnoreFile:
		f.open(f.LooseFile, IgnoreFile, f.LooseScope)
	}
}

// Present lists the files of a kind that exist, whether or not Claude Code loads them.
func (s *Settings) Present(kind Kind) []*File {
	return slices.DeleteFunc(slices.Concat(s.Files, s.found(kind).files), func(f *File) bool { return f.Kind != kind || f.Status == Absent })
}
