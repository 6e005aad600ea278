package grant

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"sandline/platform/plan"
	"sandline/policy/internal/config"
)

// Plan gives the boundary as an enforcer takes it. It reads the first levels of the working
// directory, so it is for starting a sandbox only.
func (a *Access) Plan(tags *Tags) plan.Plan {
	files, on := a.Files().lists(), a.Switches()
	p := plan.Plan{
		DenyWrite: tags.Paths(files.WriteDenied), DenyRead: tags.Paths(files.ReadDenied), AllowRead: tags.Paths(files.ReadAllowed),
		NoFileLimits: a.Files().Unlimited.Set(), AllUnixSockets: on.AllUnixSockets.Set(),
		Linux: plan.Linux{
			Bwrap: a.effective.Sandbox.BwrapPath.Text(), HostProc: on.HostProc.Set(), NestedUserNamespaces: on.NestedUserNamespaces.Set(),
		},
		MacOS: plan.MacOS{LocalBinding: on.LocalBinding.Set(), Trustd: on.Trustd.Set(), AppleEvents: on.AppleEvents.Set()},
	}
	p.Nested = a.Files().nested()
	p.Nested.Tag = tags.Paths([]Entry{{Origin: Origin{Default: ProtectedPath}}})[0].Tag
	for _, show := range a.Files().Shows() {
		hidden := tags.Paths([]Entry{{Path: show.Path, Origin: show.Denial}})[0]
		hidden.Shows = a.settings.Disk.Resolve(show.From)
		p.DenyRead = append(p.DenyRead, hidden)
	}
	for _, e := range files.Writable {
		if e.Glob == "" {
			p.Writable = append(p.Writable, e.Path)
		} else {
			p.MacOS.WritableGlobs = append(p.MacOS.WritableGlobs, plan.Path{Path: e.Path, Glob: e.Glob})
		}
	}
	for _, socket := range on.UnixSockets {
		p.UnixSockets = append(p.UnixSockets, socket.Path)
	}
	for _, service := range on.MachLookup {
		p.MacOS.MachLookup = append(p.MacOS.MachLookup, service.Text())
	}
	for _, port := range on.LocalPorts {
		p.MacOS.LocalPorts = append(p.MacOS.LocalPorts, int(port.Num))
	}
	return p
}

// fileLists is Files under the enforcer's few rules: a write denial always wins; of read denials and
// reopenings the narrower wins, and the reopening wins a tie; a writable folder strictly below a
// hidden one is open.
type fileLists struct {
	Writable, WriteDenied, ReadDenied, ReadAllowed []Entry
}

func (f *Files) lists() fileLists {
	if f.Unlimited.Set() {
		return fileLists{}
	}
	var lists fileLists
	for _, e := range f.Writable() {
		real := f.disk().Resolve(e.Path)
		if denial := f.hidden.narrowest(real); denial.at == f.hidden.key(real) {
			if !f.writableWithin(real, denial).found() {
				continue
			}
			lists.ReadAllowed = append(lists.ReadAllowed, e)
		}
		lists.Writable = append(lists.Writable, e)
	}
	lists.WriteDenied = slices.Concat(f.WriteDenied(), f.ProtectedInReach(), f.findNested())
	for _, e := range f.Hidden() {
		real := f.disk().Resolve(e.Path)
		if e.Glob != "" || !f.cancelled(real) {
			lists.ReadDenied = append(lists.ReadDenied, e)
		}
	}
	for _, e := range f.Reopened() {
		if e.Glob == "" || !f.access.linux() {
			f.planReopening(&lists, e)
			continue
		}
		// Each match is judged by itself, since some may lie where this entry cannot reopen.
		for _, p := range f.expand(f.disk().Resolve(e.Path), strings.Split(e.Glob, "/")) {
			if denial := f.hidden.narrowest(p); denial.found() && f.opening(p, denial).found() {
				f.planReopening(&lists, Entry{Path: p, Origin: e.Origin})
			}
		}
	}
	return lists
}

// expand lists what a glob's elements match below a folder. It follows no link.
func (f *Files) expand(dir string, elements []string) []string {
	if len(elements) == 0 || len(elements) == 1 && elements[0] == "**" {
		return []string{dir}
	}
	var matches []string
	if elements[0] == "**" {
		matches = f.expand(dir, elements[1:])
	}
	children, _ := f.disk().ReadDir(dir)
	for _, child := range children {
		switch p := path.Join(dir, child.Name()); {
		case child.Type()&fs.ModeSymlink != 0:
		case elements[0] == "**" && child.IsDir():
			matches = append(matches, f.expand(p, elements)...)
		case elements[0] != "**" && matchName(elements[0], child.Name()) && (child.IsDir() || len(elements) == 1):
			matches = append(matches, f.expand(p, elements[1:])...)
		}
	}
	return matches
}

// cancelled reports whether a grant of the very same path undoes a read denial entirely.
func (f *Files) cancelled(real string) bool {
	denial := f.hidden.narrowest(real)
	return f.writableWithin(real, denial).found() || f.opening(real, denial).found() && !f.disk().IsDir(real) && f.disk().Exists(real)
}

func (f *Files) planReopening(lists *fileLists, e Entry) {
	real := f.disk().Resolve(e.Path)
	// A glob ending in "**" denies each file by name, which is narrower than any folder.
	if strings.HasSuffix(f.hidden.narrowest(real).Glob, "**") && f.disk().IsDir(real) {
		return
	}
	lists.ReadAllowed = append(lists.ReadAllowed, e)
	if denial := f.readDenialStoppingWrite(real, real); denial.found() && f.writable.covers(real) {
		lists.WriteDenied = append(lists.WriteDenied, f.readOnly(Entry{Path: real, Glob: e.Glob, Origin: denial.Origin})...)
	}
}

// readOnly denies writes to a reopened path, going round the write grants inside it.
func (f *Files) readOnly(e Entry) []Entry {
	if e.Glob != "" || !f.writable.reachesInto(e.Path) {
		return []Entry{e}
	}
	var denials []Entry
	children, _ := f.disk().ReadDir(e.Path)
	for _, child := range children {
		if p := path.Join(e.Path, child.Name()); child.Type()&fs.ModeSymlink == 0 && !f.Write(p).Allowed() {
			denials = append(denials, f.readOnly(Entry{Path: p, Origin: e.Origin})...)
		}
	}
	return denials
}

// ProtectedInReach lists the built-in write denials that a grant would otherwise cover, less
// those that only a search of the disk finds.
func (f *Files) ProtectedInReach() []Entry {
	return slices.DeleteFunc(slices.Clone(f.protected.entries), func(e Entry) bool {
		real := f.disk().Resolve(e.Path)
		if f.writable.covers(real) || f.writable.reachesInto(real) {
			return false
		}
		// A link on the way could be replaced, if the folder that holds it is writable.
		for dir := range config.Upward(path.Dir(e.Path)) {
			if real != e.Path && f.writable.covers(f.disk().Resolve(dir)) {
				return false
			}
		}
		return true
	})
}
