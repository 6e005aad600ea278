package decide

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/shell"
)

type workingDir struct {
	target
	source config.Value
}

func (dir workingDir) holds(p string) bool {
	return config.Within(p, dir.named) || config.Within(p, dir.resolved)
}

func (e *Engine) findWorkingDirs() []workingDir {
	dirs := []workingDir{{target: e.locate("/", e.settings.Dir)}}
	for _, v := range e.settings.Effective().Permissions.AdditionalDirs.Items {
		if dir := e.locate(e.settings.Dir, v.Str); v.Str != "" && e.settings.Disk.IsDir(dir.named) {
			dirs = append(dirs, workingDir{dir, v})
		}
	}
	return dirs
}

// workingDirOf finds the working directory that holds an absolute path, or nil.
func (e *Engine) workingDirOf(p string) *workingDir {
	dirs := e.workingDirs()
	for i, dir := range dirs {
		if dir.holds(p) {
			return &dirs[i]
		}
	}
	return nil
}

// holder finds the working directory that holds a target, wherever its links lead.
func (e *Engine) holder(file target) *workingDir {
	if e.workingDirOf(file.resolved) == nil {
		return nil
	}
	return e.workingDirOf(file.named)
}

// beyondBlock reports whether a target is outside the working directories, as the two settings that
// block access there count them: without those that shared settings add.
func (e *Engine) beyondBlock(file target) bool {
	inside := func(p string) bool {
		return slices.ContainsFunc(e.workingDirs(), func(dir workingDir) bool {
			return dir.holds(p) && (!dir.source.Set() || !e.settings.Shared(dir.source.File))
		})
	}
	return !inside(file.named) || !inside(file.resolved)
}

// readIsBlocked spares the user's own instructions to Claude.
func (e *Engine) readIsBlocked(file target) bool {
	if !e.blockToolReads.Set() || !e.beyondBlock(file) {
		return false
	}
	below, inConfig := strings.CutPrefix(file.resolved, e.settings.ConfigDir+"/")
	name, _, _ := strings.Cut(below, "/")
	return !inConfig || !shell.OneOf(name, "CLAUDE.md", "skills", "plugins", "rules", "agents", "commands")
}
