package grant

import (
	"path"
	"regexp"
	"strings"
	"sync"

	"sandline/policy/internal/config"
)

// Entry names a path and everything below it.
type Entry struct {
	Path string
	// Glob, if set, narrows the entry to its matches below Path. "**" stands for any number of
	// folders, and every other element is as in path.Match.
	Glob string
	// Except is as in plan.Path.
	Except string
	// NoPlaceholder marks a protected name that git would trip over if something stood in for it.
	NoPlaceholder bool
	// Copy marks a pattern for an editor's copies of a hidden file, which lists for people leave out.
	Copy bool
	Origin
}

// Pattern is the path with its glob, if any.
func (e Entry) Pattern() string { return path.Join(e.Path, e.Glob) }

// A spelling is a path as a setting writes it, with the folder that it hangs off.
type spelling struct {
	anchor, text string
	value        config.Value
}

// fileAnchor is what a file's own relative paths start from.
func (a *Access) fileAnchor(f *config.File) string {
	if f.Scope == config.User {
		return a.settings.ConfigDir
	}
	return a.settings.Dir
}

func (a *Access) spell(v config.Value, text, anchor string) spelling {
	switch text = strings.TrimSpace(text); {
	case text == "~" || strings.HasPrefix(text, "~/"):
		return spelling{a.settings.Home, text[1:], v}
	case config.IsAbs(text):
		root, rest, _ := strings.Cut(text, "/")
		return spelling{root + "/", rest, v}
	}
	return spelling{anchor, text, v}
}

// listed reads a list of paths under "sandbox", whose items are strings or have a "path".
func (a *Access) listed(values []config.Value) []spelling {
	var paths []spelling
	for _, v := range values {
		if text := textOr(v, "path"); strings.TrimSpace(text) != "" {
			paths = append(paths, a.spell(v, text, a.fileAnchor(v.File)))
		}
	}
	return paths
}

func textOr(v config.Value, member string) string { return v.Text() + v.Get(member).Text() }

// written unites a list over every file, whatever the locks say.
func (a *Access) written(key string) []config.Value {
	var items []config.Value
	for _, f := range a.settings.InForce(config.SettingsFile) {
		for _, item := range f.Kept(key).Items() {
			items = append(items, config.Value{File: f, Node: item})
		}
	}
	return items
}

// eachRule visits the content of a tool's rules in one list. The sandbox takes them from every
// file, even under allowManagedPermissionRulesOnly.
func (a *Access) eachRule(list, tool string, visit func(v config.Value, content string)) {
	visitRules(a.written("permissions."+list), tool, visit)
}

func visitRules(rules []config.Value, tool string, visit func(v config.Value, content string)) {
	prefix := tool + "("
	for _, v := range rules {
		rest, named := strings.CutPrefix(v.Text(), prefix)
		if content, closed := strings.CutSuffix(rest, ")"); named && closed && content != "" {
			visit(v, unescapeRule(content))
		}
	}
}

func unescapeRule(content string) string {
	for _, escaped := range []string{`\(`, `\)`, `\\`} {
		content = strings.ReplaceAll(content, escaped, escaped[1:])
	}
	return content
}

// rulePaths reads Read or Edit rules as the sandbox does, which is not as the tools do: a bare
// name means the top level only, and "!" negates nothing.
func (a *Access) rulePaths(list, tool string) []spelling {
	var paths []spelling
	a.eachRule(list, tool, func(v config.Value, content string) {
		paths = append(paths, a.rulePath(v, content, a.fileAnchor(v.File), a.settings.Dir))
	})
	return paths
}

// rulePath takes "/x" from fileAnchor, and "x" from dir.
func (a *Access) rulePath(v config.Value, content, fileAnchor, dir string) spelling {
	if content = unescapePath(content); strings.HasPrefix(content, "/") && !strings.HasPrefix(content, "//") {
		return spelling{fileAnchor, content, v}
	}
	return a.spell(v, content, dir)
}

var pathEscape = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)\\.|\[[^]!^\\/\x{10000}-\x{10FFFF}]\]`)
})

// unescapePath reads "\x" and "[x]" as x. The escapes of wildcards and brackets stay as they are,
// so their backslashes become part of the name.
func unescapePath(text string) string {
	if !strings.ContainsAny(text, `\[`) {
		return text
	}
	return pathEscape().ReplaceAllStringFunc(text, func(escape string) string {
		character := strings.TrimSuffix(escape[1:], "]")
		if character == "" || strings.Contains(wildcards, character) {
			return escape
		}
		return character
	})
}

const wildcards = "*?["

// literal takes the spelling as a plain path, less a final "/**".
func (p spelling) literal() Entry {
	text := strings.TrimSuffix(strings.TrimRight(p.text, "/"), "/**")
	return Entry{Path: path.Join(p.anchor, text), Origin: Origin{Value: p.value}}
}

// entries takes wildcards as wildcards. Brackets may be part of a name, so they count both ways.
func (a *Access) entries(p spelling) []Entry {
	literal := p.literal()
	text := strings.TrimRight(p.text, "/")
	if !strings.ContainsAny(strings.TrimSuffix(text, "/**"), wildcards) {
		return []Entry{literal}
	}
	var entries []Entry
	if strings.Contains(text, "[") {
		entries = append(entries, literal)
	}
	for _, split := range globStarts(text) {
		base := path.Join(p.anchor, text[:split])
		if base == "/" && a.linux() {
			continue // Claude Code does not search the whole disk.
		}
		for _, glob := range translateGlob(path.Clean(text[split:])) {
			entries = append(entries, Entry{Path: base, Glob: glob, Origin: literal.Origin})
		}
	}
	return entries
}

// writeEntries is entries for the write lists, where Linux takes wildcards literally.
func (a *Access) writeEntries(p spelling) []Entry {
	if a.linux() {
		return []Entry{p.literal()}
	}
	return a.entries(p)
}
