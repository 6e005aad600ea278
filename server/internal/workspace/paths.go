package workspace

import (
	"path"
	"path/filepath"
	"strings"

	"go.lsp.dev/uri"

	"sandline/platform"
)

// PathOf returns the path that a file URI names, in the policy's form, or "".
func PathOf(location uri.URI) string {
	if !location.IsFile() || !filepath.IsAbs(location.FsPath()) {
		return ""
	}
	return platform.ToSlash(filepath.Clean(location.FsPath()))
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
func NewFolder(given string) Folder { return Folder{given, platform.RealPath(given)} }

// Locate returns the path of file by way of the folder's real path, if it lies in the folder.
func (f Folder) Locate(file string) (located string, ok bool) {
	rest, ok := below(f.Given, file)
	if !ok {
		rest, ok = below(f.Real, platform.RealPath(file))
	}
	return path.Join(f.Real, rest), ok
}

// spell is the reverse of Locate: it gives a real path as the editor would write it.
func (f Folder) spell(file string) (given string, ok bool) {
	rest, ok := below(f.Real, file)
	return path.Join(f.Given, rest), ok
}
