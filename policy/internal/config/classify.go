package config

import (
	"path"
	"slices"
	"strings"
)

// A Place is what a file's path says about it.
type Place struct {
	Kind  Kind
	Scope Scope
	// Project is the folder that the file configures, or "" if it is no project's own.
	Project string
}

// Classify tells a file's kind and scope from its path alone. Known is false if nothing in the path
// says so; the Place is then a guess.
func (in *Input) Classify(file string) (place Place, known bool) {
	userDir := in.ConfigDir
	if userDir == "" {
		userDir = path.Join(in.Home, ".claude")
	}
	if rest, below := strings.CutPrefix(file, userDir+"/"); rest == userOwnName && below {
		return Place{OwnFile, User, ""}, true
	} else if below {
		if place, known = placeOf("/.claude/" + rest); known && place.Project == "/" && place.Scope != Local {
			return Place{place.Kind, User, ""}, true
		}
	}
	place, known = placeOf(file)
	switch {
	case !known:
		return guessPlace(file)
	case place.Kind == StateFile:
		return Place{StateFile, User, ""}, true
	case place.Project == in.ManagedDir:
		return Place{place.Kind, Managed, ""}, true
	case place.Kind >= PluginFile && place.Kind <= PluginDataFile:
		place.Project = ""
	}
	return place, true
}

// placeOf takes the pattern that explains the most of the path: a command may be named CLAUDE.md.
func placeOf(file string) (place Place, known bool) {
	names := strings.Split(file, "/")
	for start := 1; start < len(names); start++ {
		for kind := range kindCount {
			if slices.ContainsFunc(kind.source().patterns, func(p string) bool { return matchNames(strings.Split(p, "/"), names[start:]) }) {
				place = Place{kind, Project, path.Clean(strings.Join(names[:start], "/") + "/")}
				if strings.Contains(path.Base(file), ".local.") {
					place.Scope = Local
				}
				return place, true
			}
		}
	}
	return Place{}, false
}

func matchNames(pattern, names []string) bool {
	switch {
	case len(pattern) == 0 || len(names) == 0:
		return len(pattern) == len(names)
	case pattern[0] == "**":
		return matchNames(pattern[1:], names) || matchNames(pattern, names[1:])
	}
	matched, _ := path.Match(pattern[0], names[0]) // the patterns are ours
	return matched && matchNames(pattern[1:], names[1:])
}

// guessPlace is for a file away from its usual place: a draft of a policy, or a skill in a plugin.
func guessPlace(file string) (place Place, known bool) {
	dir, name := path.Split(file)
	place.Scope = Project
	switch {
	case strings.Contains(name, "managed-") || path.Base(dir) == "managed-settings.d":
		place.Scope = Managed
	case strings.HasSuffix(name, ".local.json"):
		place.Scope = Local
	}
	switch extension := path.Ext(name); {
	case strings.HasSuffix(name, "mcp.json"):
		place.Kind = MCPFile
	case strings.HasSuffix(name, ".sandline.json"):
		place.Kind = OwnFile
	case strings.HasSuffix(name, "claude.json"):
		return Place{StateFile, User, ""}, false
	case name == "hooks.json":
		place.Kind = PluginHooksFile
	case name == "SKILL.md":
		return Place{SkillFile, Project, ""}, true
	case extension == ".md" && strings.Contains(dir, "/agents/"):
		return Place{AgentFile, Project, ""}, false
	case extension == ".md":
		return Place{CommandFile, Project, ""}, false
	case extension == ".yml" || extension == ".yaml":
		return Place{WorkflowFile, Project, ""}, false
	}
	return place, place.Scope == Managed && path.Ext(name) == ".json"
}
