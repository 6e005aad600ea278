// Package folders is the one table of the folder names that tools make in a project. It is
// importable so that every part of sandline passes over the same folders, and promises nothing.
package folders

// A Kind says who fills a folder.
type Kind uint8

const (
	// Own is any other folder: the project's own work.
	Own Kind = iota
	// Installed holds dependencies or a cache, which a tool can make again.
	Installed
	// Vendored holds other people's code too, but is often committed, and may have been patched.
	Vendored
	// Built usually holds a build's output. The names are common words, so some projects keep sources there.
	Built
	// VersionControl is a repository's own data.
	VersionControl
)

// KindOf judges a folder by its name alone.
func KindOf(name string) Kind {
	switch name {
	case "node_modules", "bower_components", ".pnpm-store", ".turbo", ".parcel-cache", ".cache", ".gradle", ".terraform", ".dart_tool",
		".venv", "venv", "site-packages", "__pycache__", "__pypackages__", ".tox", ".nox", ".mypy_cache", ".pytest_cache", ".ruff_cache":
		return Installed
	case "vendor", "third_party", "Pods", ".yarn":
		return Vendored
	case "dist", "build", "out", "target", ".next", ".nuxt", ".svelte-kit":
		return Built
	case ".git", ".hg", ".svn", ".jj":
		return VersionControl
	}
	return Own
}

// IsForeign reports whether a search for the project's own files should pass over a folder.
func IsForeign(name string) bool {
	kind := KindOf(name)
	return kind != Own && kind != Built
}
