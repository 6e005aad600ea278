package redundant

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"sandline/policy/internal/config"
	"sandline/policy/internal/example"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

// absence knows what is no longer on this machine.
type absence struct {
	*config.Settings
	// servers holds the rule for each server that is defined, on or off. It is nil if there may be more.
	servers func() map[string]bool
	ignored func() string
}

func newAbsence(s *config.Settings) absence {
	return absence{s, sync.OnceValue(func() map[string]bool { return definedServers(s) }), sync.OnceValue(func() string {
		text, _ := s.Disk.ReadFile(path.Join(s.Dir, ".gitignore"))
		return text
	})}
}

func definedServers(s *config.Settings) map[string]bool {
	broken := func(f *config.File) bool { return f.Status != config.Absent && f.Status != config.Loaded }
	if slices.ContainsFunc(s.Files, broken) || len(s.Unread()) > 0 {
		return nil
	}
	defined := map[string]bool{}
	for _, server := range s.WrittenServers() {
		defined[server.Tools()] = true
	}
	for _, f := range s.Files {
		for _, server := range f.Value("mcpServers").Members() { // one with a fault is not gone
			defined[example.ServerRule(server.Name())] = true
		}
	}
	return defined
}

// why says what a rule names that is gone, or nothing.
func (a absence) why(r *config.Rule) message.Message {
	switch {
	case a.RepoOnly || a.LooseFile != "": // the rest of the machine is out of sight
	case r.Source.File.Scope == config.Project: // a teammate may have it
	case r.Kind == rule.WholeTool && rule.IsMCP(r.Tool) && a.serverIsGone(r):
		return message.New("tidy.server-gone", message.Code("server", strings.TrimPrefix(family(r.Tool), "mcp__")))
	case r.Kind == rule.OnPath:
		// In the user's settings a relative path is about every project.
		if folder, _ := fixedFolder(a.Settings, r); (r.Source.File.Scope.InRepository() || r.Path.Anchor != rule.AtStart) && a.isGone(folder) {
			return message.New("tidy.path-gone", message.Code("path", a.Short(folder)))
		}
	case r.Kind == rule.OnCommand && r.Tool == "Bash":
		if program, _, _ := strings.Cut(r.Command.Text, " "); path.IsAbs(program) && !strings.ContainsAny(program, `*$\"'`) && a.isGone(program) {
			return message.New("tidy.path-gone", message.Code("path", a.Short(program)))
		}
	}
	return message.Message{}
}

func (a absence) serverIsGone(r *config.Rule) bool {
	// These come from an account, a plugin, an editor or Claude Code itself.
	builtIn := slices.ContainsFunc([]string{"mcp__claude", "mcp__plugin_", "mcp__ide__", "mcp__computer-use", "mcp__workspace"}, func(prefix string) bool {
		return strings.HasPrefix(strings.ToLower(r.Tool)+"__", prefix)
	})
	// The user's rule may be for another project's server.
	if builtIn || !r.Source.File.Scope.InRepository() || a.servers() == nil {
		return false
	}
	for server := range a.servers() {
		if strings.HasPrefix(r.Tool+"__", server+"__") {
			return false
		}
	}
	return true
}

// isGone is false for what comes and goes: temporary files, removable disks, and the output of builds.
func (a absence) isGone(p string) bool {
	if _, err := a.Disk.Stat(p); p == "" || a.OS == "windows" || !errors.Is(err, fs.ErrNotExist) {
		return false
	}
	if rest, inProject := strings.CutPrefix(p, a.Dir+"/"); inProject {
		return !slices.ContainsFunc(strings.Fields(a.ignored()), func(line string) bool {
			return slices.Contains(strings.Split(rest, "/"), strings.Trim(line, "/*"))
		})
	}
	return config.Within(p, a.Home) || !slices.ContainsFunc([]string{"/tmp", "/private", "/var", "/run", "/mnt", "/media", "/Volumes"}, func(dir string) bool {
		return config.Within(p, dir)
	})
}
