package toolchain

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
)

// pinned gives the release of a package manager that the folder's package.json asks for, or "".
func (f folder) pinned(s *config.Settings, manager string) string {
	if !f.files["package.json"] {
		return ""
	}
	name, version, _ := strings.Cut(manifest(s, f.path).Get("packageManager").Text(), "@")
	if name != manager {
		return ""
	}
	return version
}

func manifest(s *config.Settings, dir string) *jsontree.Node {
	text, _ := s.Disk.ReadFile(path.Join(dir, "package.json"))
	return jsontree.Parse(strings.TrimPrefix(text, "\ufeff")).Root
}

// majorOf gives the major release of a package manager that runs here: the one that the project pins,
// or else the one that npm installed on PATH. It is 0 if neither says.
func majorOf(s *config.Settings, manager string) int {
	version := ""
	if program := onPath(s, manager); program != "" {
		for _, dir := range []string{path.Dir(program), path.Dir(path.Dir(program))} {
			if installed := manifest(s, dir); installed.Get("bin", manager) != nil && installed.Get("name").Text() != "corepack" {
				version = installed.Get("version").Text()
			}
		}
	}
	if i := slices.IndexFunc(projectFolders(s), func(f folder) bool { return f.pinned(s, manager) != "" }); i >= 0 {
		version = projectFolders(s)[i].pinned(s, manager)
	}
	major, _, _ := strings.Cut(version, ".")
	number, _ := strconv.Atoi(major)
	return number
}

func oldPnpm(s *config.Settings) bool { return majorOf(s, "pnpm") < 11 }

func modernYarn(s *config.Settings) bool {
	return majorOf(s, "yarn") >= 2 || slices.ContainsFunc(projectFolders(s), func(f folder) bool { return f.files[".yarnrc.yml"] })
}

func classicYarn(s *config.Settings) bool { return !modernYarn(s) }
