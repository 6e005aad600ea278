package workspace

import (
	"path"
	"path/filepath"
	"strings"

	"go.lsp.dev/uri"

	"sandline/server/internal/diskcache"
)

// PathOf returns the path that a file URI names, in the policy's form, or "".
func PathOf(location uri.URI) string {
	if !location.IsFile() || !filepath.IsAbs(location.FsPath()) {
		return ""
	}
	return filepath.ToSlash(filepath.Clean(location.FsPath()))
}

// URIOf is the reverse of PathOf.
func URIOf(file string) uri.URI { return uri.File(filepath.FromSlash(file)) }

// below returns the part of file that follows folder, which is "" for folder itself.
func below(folder, file string) (rest string, ok bool) {
	if file == folder {
		return "", true
	}
	return strings.CutPrefix(file, strings.TrimSuffix(folder, "/")+"/")
}

// A Folder is a folder that Claude Code might start in.
type Folder struct {
	// Given is the path that the editor uses, and Real the one without links.
	Given, Real string
}

// NewFolder returns the Folder at a path.
func NewFolder(given string) Folder { return Folder{given, diskcache.RealPath(given)} }

// Locate returns the path of file by way of the folder's real path, if it lies in the folder.
func (f Folder) Locate(file string) (located string, ok bool) {
	rest, ok := below(f.Given, file)
	if !ok {
		rest, ok = below(f.Real, diskcache.RealPath(file))
	}
	return path.Join(f.Real, rest), ok
}

// spell is the reverse of Locate: it gives a real path as the editor would write it.
func (f Folder) spell(file string) (given string, ok bool) {
	rest, ok := below(f.Real, file)
	return path.Join(f.Given, rest), ok
}

// projectNamedBy returns the folder that file would configure, going by its name alone, or "".
func projectNamedBy(file string) string {
	parent := path.Dir(file)
	switch path.Base(file) {
	case ".mcp.json", ".sandline.json":
		return parent
	case "settings.json", "settings.local.json":
		if path.Base(parent) == ".claude" {
			return path.Dir(parent)
		}
	}
	return ""
}

func namedLikeManaged(file string) bool {
	name := path.Base(file)
	return name == "managed-settings.json" || name == "managed-mcp.json" ||
		path.Base(path.Dir(file)) == "managed-settings.d" && path.Ext(name) == ".json"
}

func namedLikeSource(file string) bool { return projectNamedBy(file) != "" || namedLikeManaged(file) }

// holdsSettingsOf is projectNamedBy for settings files alone.
func holdsSettingsOf(file string) string {
	if path.Base(path.Dir(file)) != ".claude" {
		return ""
	}
	return projectNamedBy(file)
}
