package grant

import (
	"path"
	"strings"

	"sandline/policy/internal/config"
)

// On a start in a subfolder, sandline's sandbox keeps the denials of the settings above it. Their
// paths count from the folder that each file configures. Of what those files allow, only the
// exceptions to their own read denials are kept.

func (a *Access) inherited() []*config.File {
	if !a.enforced() {
		return nil
	}
	return a.settings.InheritedSettings()
}

// inheritedPaths gives the paths of a tool's deny rules, if a tool is named, and of some lists.
func (a *Access) inheritedPaths(tool string, lists ...string) []spelling {
	return a.deniedIn(a.inherited(), tool, lists...)
}

func (a *Access) deniedIn(files []*config.File, tool string, lists ...string) []spelling {
	var paths []spelling
	for _, f := range files {
		dir := path.Dir(path.Dir(f.Path))
		for _, list := range lists {
			for _, v := range f.Kept("sandbox." + list).List() {
				if text := textOr(v, "path"); strings.TrimSpace(text) != "" && v.Get("mode").Text() != "mask" &&
					(tool != "Read" || v.Get("access").Text() != "write") {
					paths = append(paths, a.spell(v, text, dir))
				}
			}
		}
		if tool != "" {
			visitRules(f.Kept("permissions.deny").List(), tool, func(v config.Value, content string) {
				paths = append(paths, a.rulePath(v, content, dir, dir))
			})
		}
	}
	return paths
}

func (f *Files) inheritDenials() {
	a := f.access
	f.hide(a.inheritedPaths("", "credentials.files"), f.sealed)
	f.hide(a.inheritedPaths("Read", "filesystem.denyRead", "filesystem.deny"))
	for _, p := range a.inheritedPaths("Edit", "filesystem.denyWrite", "filesystem.deny") {
		for _, e := range a.writeEntries(p) {
			f.put(e, f.writeDenied)
		}
	}
}

func (f *Files) inheritExceptions() {
	for _, p := range f.access.inheritedPaths("", "filesystem.allowRead") {
		e := p.literal()
		real := f.disk().Resolve(e.Path)
		if denial := f.hidden.narrowest(real); denial.Value.File == e.Value.File && f.mayGrant(e, real) {
			f.reopened.add(e, real)
		}
	}
}

func (h *Hosts) inheritDenials() {
	for _, f := range h.access.inherited() {
		for _, v := range f.Kept("sandbox.network.deniedDomains").List() {
			h.deny(v, v.Text())
		}
		visitRules(f.Kept("permissions.deny").List(), "WebFetch", func(v config.Value, content string) {
			if text, found := strings.CutPrefix(content, "domain:"); found {
				h.deny(v, text)
			}
		})
	}
}
