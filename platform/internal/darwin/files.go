package darwin

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"sandline/platform/plan"
)

// effect is what a layer does. Among layers for one folder, a later effect wins.
type effect int

const (
	openWritable effect = iota // a writable folder, which a denial of that very folder still hides
	hide
	reopen
	hideMatches
)

// layer is one step in deciding what is hidden. In a profile the last match wins.
type layer struct {
	rule   plan.Path
	effect effect
}

func (l layer) hides() bool { return l.effect == hide || l.effect == hideMatches }

// readLayers orders the rules about reading so that the narrowest comes last.
func readLayers(s rules) []layer {
	var layers, opened []layer
	for _, rule := range s.writable() {
		opened = append(opened, layer{rule, openWritable})
	}
	for _, rule := range s.AllowRead {
		opened = append(opened, layer{rule, reopen})
	}
	opened = slices.DeleteFunc(opened, func(open layer) bool {
		return !slices.ContainsFunc(s.DenyRead, func(denial plan.Path) bool { return within(open.rule.Path, denial.Path) })
	})
	for _, denial := range s.DenyRead {
		glob := elements(denial.Glob)
		if len(glob) == 0 {
			layers = append(layers, layer{denial, hide})
			continue
		}
		layers = append(layers, layer{denial, hideMatches})
		// Matches below an opened folder are narrower than it, so they follow it.
		for _, open := range opened {
			if within(open.rule.Path, denial.Path) && depth(open.rule.Path) > depth(denial.Path) {
				for _, rest := range remainders(glob, names(open.rule.Path)[depth(denial.Path):]) {
					layers = append(layers, layer{plan.Path{Path: open.rule.Path, Glob: strings.Join(rest, "/"), Tag: denial.Tag}, hideMatches})
				}
			}
		}
	}
	layers = append(layers, opened...)
	slices.SortStableFunc(layers, func(a, b layer) int {
		return cmp.Or(depth(a.rule.Path)-depth(b.rule.Path), int(a.effect-b.effect))
	})
	return layers
}

func names(p string) []string { return strings.FieldsFunc(p, func(r rune) bool { return r == '/' }) }
func depth(p string) int      { return len(names(p)) }

func (p *profile) files(s rules) {
	if s.NoFileLimits {
		p.section("Files: no limits")
		p.allow("file-read* file-write*")
		return
	}
	p.section("Files: all can be read, and these written")
	p.allow("file-read*")
	for _, rule := range s.writable() {
		p.allow("file-write*", grantFilter(rule))
	}
	p.section("Hidden files, and what is reopened in them")
	for _, l := range readLayers(s) {
		if l.hides() {
			p.deny("file-read* file-write*", l.rule.Tag, denialFilters(l.rule)...)
			continue
		}
		p.allow("file-read*", grantFilter(l.rule))
		for _, writable := range overlapping(s.writable(), l.rule.Path) {
			p.allow("file-write*", "(require-all "+grantFilter(l.rule)+" "+grantFilter(writable)+")")
		}
	}
	p.section("Resolving a path, and loading a program, need these")
	p.allow("file-read-metadata", "(vnode-type DIRECTORY)")
	p.allow("file-read*", `(literal "/")`)
	p.section("Protected files")
	for _, rule := range s.DenyWrite {
		if overlapping(s.writable(), rule.Path) != nil {
			p.deny("file-write*", rule.Tag, denialFilters(rule)...)
		}
	}
	p.section("The folders and links that lead to denied files stay where they are")
	p.pins(s)
}

// pins stops a rename from carrying a file out from under its rule, or into its place.
func (p *profile) pins(s rules) {
	pinned := map[string]bool{}
	for _, rule := range slices.Concat(s.DenyWrite, s.DenyRead) {
		glob, way := elements(rule.Glob), path.Dir(rule.Path)
		if len(glob) > 0 {
			way = rule.Path
		}
		for _, name := range append([]string{way}, s.links[rule.Path]...) {
			for ; !pinned[name] && name != "/"; name = path.Dir(name) {
				pinned[name] = true
				if slices.ContainsFunc(s.writable(), func(root plan.Path) bool { return within(name, root.Path) }) {
					p.deny("file-write-unlink file-write-create", rule.Tag, regex(nameRegex(name)+"$"))
				}
			}
		}
		for i := 1; i < len(glob) && overlapping(s.writable(), rule.Path) != nil; i++ {
			if strings.Trim(glob[i-1], "*") != "" { // any new name would match as well
				p.deny("file-write-unlink", rule.Tag, regex(globRegex(rule.Path, glob[:i], true)+"$"))
			}
		}
	}
}

func overlapping(rules []plan.Path, dir string) []plan.Path {
	var found []plan.Path
	for _, rule := range rules {
		if within(dir, rule.Path) || within(rule.Path, dir) {
			found = append(found, rule)
		}
	}
	return found
}

const andBelow = "(/.*)?$"

func grantFilter(rule plan.Path) string {
	if glob := elements(rule.Glob); len(glob) > 0 {
		return regex(globRegex(rule.Path, glob, false) + andBelow)
	}
	return subpath(rule.Path)
}

func denialFilters(rule plan.Path) []string {
	if glob := elements(rule.Glob); len(glob) > 0 {
		return []string{regex(globRegex(rule.Path, glob, true) + andBelow)}
	}
	return []string{subpath(rule.Path), regex(nameRegex(rule.Path) + andBelow)}
}

func subpath(p string) string  { return "(subpath " + quote(p) + ")" }
func literal(p string) string  { return "(literal " + quote(p) + ")" }
func regex(text string) string { return "(regex " + quote(text) + ")" }
