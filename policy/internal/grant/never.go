package grant

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/ownfile"
	"sandline/policy/message"
)

// A Never is a "never" entry with what it names on this machine.
type Never struct {
	ownfile.Never
	// Paths holds the target of "read" or "write", then its twins in the other checkouts, and
	// what the links in it lead to.
	Paths []Entry
	// Host is the target of "connect". Its Name is empty if the target is no host.
	Host HostPattern
}

// Nevers lists the entries that sandline's own sandbox holds. Claude Code's knows of none.
func (a *Access) Nevers() []Never { return a.nevers() }

// Covers reports whether a clean path is, or lies below, what the entry names. It follows no link.
func (e Entry) Covers(p string) bool {
	if inside := config.Within(p, e.Path); !inside || e.Glob == "" {
		return inside
	}
	return matchDepth(strings.Split(e.Glob, "/"), strings.Split(strings.TrimPrefix(p[len(e.Path):], "/"), "/")) > 0
}

// neverFiles adds the files of the further working directories, which may be other projects.
func (a *Access) neverFiles() []*config.File {
	files, dirs := slices.Clip(a.settings.NeverFiles()), slices.Clip(a.profile.AddDirs)
	for _, dir := range a.AdditionalDirectories() {
		dirs = append(dirs, dir.Path)
	}
	for _, dir := range dirs {
		for _, f := range a.settings.OwnFilesAbove(dir) {
			if !slices.Contains(files, f) {
				files = append(files, f)
			}
		}
	}
	return files
}

func (a *Access) findNevers() []Never {
	if !a.enforced() {
		return nil
	}
	var nevers []Never
	for _, f := range a.neverFiles() {
		for _, entry := range ownfile.OfFile(a.settings, f).Nevers {
			n := Never{Never: entry}
			if entry.Verb == "connect" {
				n.Host = neverHost(entry.Target)
			} else {
				n.Paths = a.neverPaths(entry)
			}
			nevers = append(nevers, n)
		}
	}
	return nevers
}

// neverHost reads a host, a pattern of hosts, or the host of a URL.
func neverHost(target string) HostPattern {
	if _, rest, isURL := strings.Cut(target, "://"); isURL {
		target, _, _ = strings.Cut(rest, "/")
	}
	if pattern, valid := ParseLenientHost(target); valid {
		return pattern
	}
	return HostPattern{}
}

// neverPaths takes a relative target from the folder of its file. The user's file has none, so its
// targets count from the start folder and from the top of the checkout.
func (a *Access) neverPaths(entry ownfile.Never) []Entry {
	s, file := a.settings, entry.Source.File
	paths := a.entries(a.spell(entry.Source, entry.Target, path.Dir(file.Path)))
	if file.Scope == config.User {
		paths = a.entries(a.spell(entry.Source, entry.Target, s.Dir))
		if root := s.Repository.Root; root != "" {
			paths = append(paths, a.entries(a.spell(entry.Source, entry.Target, root))...)
		}
		paths = slices.Compact(paths)
	}
	for _, e := range paths {
		paths = append(paths, a.twins(e)...)
		if entry.Verb == "read" {
			paths = append(paths, a.linkedFrom(e)...)
		}
	}
	return paths
}

// twins gives the same path in each other checkout of the repository that has it.
func (a *Access) twins(e Entry) []Entry {
	own, checkouts := "", a.settings.Checkouts()
	for _, top := range checkouts {
		if config.Within(e.Path, top) && len(top) > len(own) {
			own = top
		}
	}
	var twins []Entry
	for _, top := range checkouts {
		twin := Entry{Path: path.Join(top, e.Path[len(own):]), Glob: e.Glob, Origin: e.Origin}
		if own != "" && top != own && a.settings.Disk.Exists(twin.Path) {
			twins = append(twins, twin)
		}
	}
	return twins
}

func (a *Access) hasNeverPath() bool {
	return slices.ContainsFunc(a.Nevers(), func(n Never) bool { return len(n.Paths) > 0 })
}

// denyNevers comes before every other denial, so that a block names the "never" entry as its cause.
func (f *Files) denyNevers() {
	for _, n := range f.access.Nevers() {
		for _, e := range n.Paths {
			if n.Verb == "read" {
				f.put(e, f.neverRead, f.hidden, f.sealed)
			}
			// Linux denies writes by name alone, and what is hidden cannot be written anyway.
			if f.put(e, f.neverWritten); e.Glob == "" || !f.access.linux() {
				f.put(e, f.writeDenied)
			} else if n.Verb == "write" {
				f.denyMatches(e)
			}
		}
	}
	for _, file := range slices.Concat(f.access.neverFiles(), f.access.settings.InheritedSettings()) {
		if file.Status != config.Absent {
			f.putDefaults([]string{file.Path}, ProtectedPath, f.protected)
		}
	}
}

func (f *Files) denyMatches(e Entry) {
	for _, p := range f.expand(f.disk().Resolve(e.Path), strings.Split(e.Glob, "/")) {
		f.put(Entry{Path: p, Origin: e.Origin}, f.writeDenied)
	}
}

// holdNevers comes after every grant, and takes back those that lie inside a target. If the sandbox
// cannot do without one of them, the entry cannot be held.
func (f *Files) holdNevers() {
	if len(f.neverRead.entries) == 0 {
		return
	}
	for _, set := range []**pathSet{&f.writable, &f.reopened} {
		old := *set
		*set = f.access.newSet()
		for _, e := range old.entries {
			real := f.disk().Resolve(e.Path)
			switch never := f.neverRead.narrowest(real); {
			case !never.found():
				(*set).add(e, real)
			case f.unheld == nil && (e.Default == WorkingDirectory || e.Default == TempFolder || e.Default == SessionState):
				f.unheld = unheld(never.Value, message.New("never.needed", message.Code("path", f.short(e.Path)), message.Part("what", e.Message())))
			}
		}
	}
}

func (h *Hosts) denyNevers() {
	for _, n := range h.access.Nevers() {
		if n.Host.Name != "" {
			h.Denied = append(h.Denied, HostEntry{n.Host, Origin{Value: n.Source}})
		}
	}
	h.never = byName(h.Denied)
}

func refusedByNever(origin Origin) Verdict {
	return Verdict{Decision: Deny, Origin: origin, Remedy: message.New("never.stays")}
}

// Unheld gives an error if this boundary cannot hold some "never" entry. Nothing may run in it then.
func (a *Access) Unheld() error {
	if !a.enforced() {
		return nil
	}
	for _, f := range a.neverFiles() {
		if err := a.unreadNever(f); err != nil {
			return err
		}
	}
	for _, n := range a.Nevers() {
		if n.Verb != "connect" {
			continue
		}
		if n.Host.Name == "" {
			return unheld(n.Source, message.New("never.no-host"))
		}
		if own := a.Hosts().OwnProxy(); own.Set() {
			return unheld(n.Source, message.New("never.own-proxy", message.Text("place", place(own))))
		}
	}
	return a.Files().unheld
}

// unreadNever refuses a file in which a "never" entry may have been lost to a fault.
func (a *Access) unreadNever(f *config.File) error {
	if f.Status == config.Absent || f.ReadError == nil && !strings.Contains(strings.ToLower(f.Text), "never") {
		return nil
	}
	cause, at := f.Fault()
	for _, problem := range ownfile.OfFile(a.settings, f).Problems {
		if cause.IsZero() && losesNever(problem.At) {
			cause, at = problem.Message, problem.At
		}
	}
	if cause.IsZero() {
		return nil
	}
	return message.New("never.unread", message.Text("place", place(at)), message.Part("cause", cause)).Err()
}

// losesNever reports whether a problem at a value may cost an entry: the file is of a later version,
// or the fault is in the list, or the list's key is misspelt.
func losesNever(at config.Value) bool {
	list, version := at.File.Value("never"), at.File.Value("version")
	return list.Set() && list.Start <= at.Start && at.End <= list.End ||
		at.Node == version.Node && at.Num > ownfile.Version ||
		strings.Contains(strings.ToLower(at.Text()), "never") && !list.Set()
}

func unheld(entry config.Value, why message.Message) error {
	return message.New("never.unheld", message.Text("place", place(entry)), message.Code("target", entry.Text()), message.Part("why", why)).Err()
}
