package config

import (
	"io/fs"
	"maps"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"

	"sandline/policy/internal/jsontree"
)

const (
	managed = "/etc/claude-code/managed-settings.json"
	local   = "/home/u/app/.claude/settings.local.json"
	project = "/home/u/app/.claude/settings.json"
	user    = "/home/u/.claude/settings.json"
)

type files map[string]string

func (all files) disk() fstest.MapFS {
	disk := fstest.MapFS{"home/u/app/.git/HEAD": {}}
	for name, text := range all {
		disk[name[1:]] = &fstest.MapFile{Data: []byte(text)}
	}
	return disk
}

func machine(disk fs.FS) Input {
	return Input{Dir: "/home/u/app", Home: "/home/u", ManagedDir: "/etc/claude-code", OS: "linux", Disk: NewDisk(disk)}
}

func (all files) load() *Settings { return Load(machine(all.disk())) }

func shown(values []Value) string {
	var words []string
	for _, v := range values {
		words = append(words, v.File.Scope.String()+":"+jsontree.Format(v.Node))
	}
	return strings.Join(words, " ")
}

// setting writes a file that has one dotted key.
func setting(key, json string) string {
	for _, name := range slices.Backward(strings.Split(key, ".")) {
		json = `{"` + name + `": ` + json + `}`
	}
	return json
}

func TestLocksAndScopes(t *testing.T) {
	required := files{managed: setting("sandbox.allowUnsandboxedCommands", "false")}
	strict := files{user: setting("sandbox.network.strictAllowlist", "true")}
	for _, c := range []struct {
		others          files
		file, key, json string
		why             string // "" if the value counts
	}{
		{nil, project, "sandbox.network.strictAllowlist", "true", "only managed or user settings"},
		{nil, user, "sandbox.bwrapPath", `"/x"`, "only managed settings"},
		{nil, project, "sandbox.ripgrep", `{"command": "x"}`, "only managed or user settings"},
		{nil, project, "sandbox.allowNestedUserNamespaces", "false", ""},
		{nil, project, "sandbox.allowNestedUserNamespaces", "true", "only managed or user settings"},
		{nil, managed, "permissions.blockReadsExemptPaths", "[]", "only the --settings option"},
		{nil, local, "permissions.defaultMode", `"auto"`, "a repository cannot choose"},
		{required, project, "sandbox.filesystem.allowWrite", `["/x"]`, "allowUnsandboxedCommands in managed settings keeps a repository"},
		{required, user, "sandbox.filesystem.allowWrite", `["/x"]`, ""},
		{required, project, "sandbox.network.allowAllUnixSockets", "true", "allowUnsandboxedCommands in managed"},
		{required, project, "sandbox.network.allowAllUnixSockets", "false", ""},
		{required, project, "sandbox.enabled", "false", ""},
		{strict, local, "sandbox.network.allowedDomains", `["a"]`, "strictAllowlist in user settings"},
		{strict, local, "sandbox.network.httpProxyPort", "1", "strictAllowlist in user settings"},
		{files{managed: setting("permissions.deny", `["WebFetch(domain:a)"]`)}, local, "sandbox.network.socksProxyPort", "1", "deny in managed settings"},
		{files{managed: setting("allowManagedHooksOnly", "true")}, user, "hooks", "{}", "allowManagedHooksOnly in managed"},
		{files{user: setting("allowManagedHooksOnly", "true")}, project, "hooks", "{}", ""},
		{files{managed: setting("strictPluginOnlyCustomization", `["hooks"]`)}, user, "hooks", "{}", "strictPluginOnlyCustomization"},
		{files{managed: setting("sandbox.filesystem.denyRead", `["/x"]`)}, user, "sandbox.filesystem.disabled", "true", "filesystem in managed"},
		{files{local: setting("permissions.blockReadsOutsideWorkingDirectories", "true")}, project, "sandbox.filesystem.allowRead", `["/x"]`, "blockReadsOutside"},
	} {
		all := files{c.file: setting(c.key, c.json)}
		maps.Copy(all, c.others)
		s := all.load()
		v := s.File(c.file).Value(c.key)
		why, ignored := s.WhyIgnored(v).Reason.String(), s.IgnoredIn(v.File)
		counts := slices.Contains(s.valuesOf(c.key), v)
		if !strings.HasPrefix(why, c.why) || counts != (c.why == "") || counts != (why == "") || counts != (len(ignored) == 0) {
			t.Errorf("%s in %s: counts %v, why %q, listed %d times; want %q", c.key, c.file, counts, why, len(ignored), c.why)
		}
	}
}

func TestRepositorySetsUpItsOwnSandboxOnMacOS(t *testing.T) {
	const own = `{"sandbox": {"enabled": true, "limits": "network", "network": {"covers": "everything"}}}`
	for _, c := range []struct {
		os     string
		files  files
		counts bool
	}{
		{"macos", files{project: own}, true},
		{"linux", files{project: own}, false},
		{"macos", files{project: own, user: setting("sandbox.enabled", "true")}, false},
	} {
		in := machine(c.files.disk())
		in.OS = c.os
		if got := Load(in).winnerOf("sandbox.limits").Set(); got != c.counts {
			t.Errorf("%s with %d files: counts is %v", c.os, len(c.files), got)
		}
	}
}

func TestMerging(t *testing.T) {
	s := files{
		local: `{"model": "a", "env": {"A": "1", "HOME": "/x"}, "permissions": {"blockWritesOutsideWorkingDirectories": false},
			"sandbox": {"credentials": {"envVars": [{"name": "A", "mode": "mask"}, {"name": "B", "mode": "deny"}]}}}`,
		project:                 `{"model": 5, "permissions": {"deny": ["Read"]}}`,
		user:                    `{"model": "c", "env": {"A": "2", "HOME": "/y"}, "permissions": {"deny": ["Edit"], "blockWritesOutsideWorkingDirectories": true}}`,
		"/home/u/app/.mcp.json": `{"mcpServers": {"a": {"command": "near"}, "b": {}}}`,
		"/home/u/.mcp.json":     `{"mcpServers": {"a": {"command": "far"}, "b": {"command": "far"}}}`,
	}.load()
	for want, values := range map[string][]Value{
		`local:"a"`:                           {s.winnerOf("model")},
		`user:true`:                           {s.winnerOf("permissions.blockWritesOutsideWorkingDirectories")},
		`local:"1" user:"/y"`:                 s.membersOf("env"),
		`local:{"name": "B", "mode": "deny"}`: s.itemsOf("sandbox.credentials.envVars"),
		`user:"Edit"`:                         s.itemsOf("permissions.deny"),
		`project:"Read" user:"Edit"`:          s.Repaired().itemsOf("permissions.deny"),
		`project:{"command": "near"} project:{"command": "far"}`: definitions(s),
	} {
		if got := shown(values); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// faulty is a disk on which one file gives an error.
type faulty struct {
	fs.FS
	path string
	err  error
}

func (f faulty) Open(name string) (fs.File, error) {
	if "/"+name == f.path {
		return nil, &fs.PathError{Op: "open", Path: name, Err: f.err}
	}
	return f.FS.Open(name)
}

func TestFilesThatCannotBeUsed(t *testing.T) {
	padded := func(size int) string { return "{}" + strings.Repeat(" ", size-2) }
	for _, c := range []struct {
		disk   fs.FS
		path   string
		status Status
		cause  string
	}{
		{files{project: padded(2 << 20)}.disk(), project, Loaded, ""},
		{files{project: padded(2<<20 + 1)}.disk(), project, Dropped, "larger than the 2 MiB"},
		{files{project: padded(8<<20 + 1)}.disk(), project, Dropped, "larger than 8 MiB"},
		{files{project: `{"a": ` + strings.Repeat("[", 200)}.disk(), project, Dropped, "more than 200 deep"},
		{files{project: "[]"}.disk(), project, Dropped, "must hold an object, not a list"},
		{files{project: string(jsontree.UTF16BE.Encode("{}"))}.disk(), project, Dropped, "UTF-16"},
		{files{"/home/u/.mcp.json": string(jsontree.UTF16LE.Encode(`{"mcpServers": {}}`))}.disk(), "/home/u/.mcp.json", Dropped, "UTF-16"},
		{files{project + "/x": ""}.disk(), project, Dropped, "not a regular file"},
		{fstest.MapFS{project[1:]: {Mode: fs.ModeNamedPipe}}, project, Dropped, "not a regular file"},
		{fstest.MapFS{project[1:]: {Mode: fs.ModeDir}}, project, Absent, ""},
		{fstest.MapFS{managed[1:]: {Mode: fs.ModeDir}}, managed, Fatal, "not a regular file"},
		{faulty{fstest.MapFS{}, project, syscall.ELOOP}, project, Dropped, syscall.ELOOP.Error()},
		{faulty{fstest.MapFS{}, managed, syscall.ELOOP}, managed, Fatal, syscall.ELOOP.Error()},
		{faulty{fstest.MapFS{}, managed, fs.ErrPermission}, managed, Dropped, "cannot be read: permission denied"},
		{files{managed: `{"hooks": {"PreToolUse": 1}}`}.disk(), managed, Fatal, "hooks.PreToolUse must be a list"},
	} {
		f := Load(machine(c.disk)).File(c.path)
		why, _ := f.Fault()
		if cause := strings.ReplaceAll(why.String(), "`", ""); f.Status != c.status || !strings.Contains(cause, c.cause) {
			t.Errorf("%s: got status %d for %q, want %d for %q", c.path, f.Status, cause, c.status, c.cause)
		}
	}
}

func TestOversizedBufferIsRefusedAndNeverEdited(t *testing.T) {
	in := machine(files{}.disk())
	in.Buffers = map[string]string{project: strings.Repeat(" ", maxFileSize+1)}
	f := Load(in).File(project)
	var draft Draft
	draft.Set(f, "model", "x")
	if f.Status != Dropped || draft.Edits() != nil {
		t.Errorf("status %d with %d edits", f.Status, len(draft.Edits()))
	}
}

func TestUserSettingsCanMoveThemselves(t *testing.T) {
	s := files{user: `{"model": "old", "env": {"CLAUDE_CONFIG_DIR": "/cfg"}}`, "/cfg/settings.json": `{"model": "new"}`}.load()
	for _, view := range []*Settings{s, s.With(nil)} {
		old := view.File(user).Value("model")
		if got := shown(view.Written("model")); got != `user:"new"` || !view.WhyIgnored(old).Applies() || view.ConfigDir != "/cfg" {
			t.Errorf("got %s in %s", got, view.ConfigDir)
		}
	}
}

func definitions(s *Settings) (values []Value) {
	for _, server := range s.MCPServers() {
		values = append(values, server.Value)
	}
	return values
}
