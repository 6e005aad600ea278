package grant

import (
	"path"
	"sync"

	"sandline/policy/credential"
	"sandline/policy/internal/config"
	"sandline/policy/internal/release"
	"sandline/policy/message"
)

// Files are a sandbox's limits on reading and writing.
type Files struct {
	// Unlimited is the setting that lifts every limit, if one does.
	Unlimited config.Value

	access *Access
	// dir is the working directory with links resolved.
	dir string

	writable, writeDenied, protected *pathSet
	hidden, reopened                 *pathSet
	// missing holds write grants that are void because their path does not exist.
	missing *pathSet

	// These three hold the read denials that some grants cannot get past: any grant at all, a
	// write grant, and a repository's grant.
	sealed, shut, shielded *pathSet
	// neverRead and neverWritten hold the targets of "never" entries, and unheld why one cannot be held.
	neverRead, neverWritten *pathSet
	unheld                  error
	// locked is set when managed settings shield every denial made outside the repository.
	locked bool
	// blockOutside is the setting that hides what lies outside the working directories.
	blockOutside config.Value
	unloaded     []string

	shows    func() []Show
	surveyed sync.Once
	secrets  *credential.Inventory
}

func (a *Access) buildFiles() *Files {
	f := &Files{
		access: a, dir: a.settings.Disk.Resolve(a.settings.Dir), Unlimited: a.unlimited(),
		writable: a.newSet(), writeDenied: a.newSet(), protected: a.newSet(), missing: a.newSet(),
		hidden: a.newSet(), reopened: a.newSet(), sealed: a.newSet(), shut: a.newSet(), shielded: a.newSet(),
		neverRead: a.newSet(), neverWritten: a.newSet(),
		blockOutside: a.effective.Permissions.BlockReads.When(true),
	}
	if !f.Unlimited.Set() {
		if a.enforced() {
			f.denyNevers()
			f.hideOwnState()
		}
		f.denyReads()
		f.inheritDenials()
		f.hideInOuterCheckouts()
		f.hideLinked()
		f.grantWrites()
		f.reopenReads()
		f.inheritExceptions()
		f.hideTwins()
		f.denyWrites()
		f.protect()
	}
	if a.inSession() {
		f.hideConfiguration()
		f.openWhatLoads()
		f.grantNamedPaths()
		f.openSession()
	} else {
		f.grantNamedPaths()
	}
	f.holdNevers()
	if f.shows = sync.OnceValue(f.findShows); a.enforced() {
		f.shows() // for its notes
	}
	return f
}

func (a *Access) unlimited() config.Value {
	if v := a.loosening(a.effective.Sandbox.Filesystem.Disabled); v.Set() && !a.settings.Scrubbed() {
		switch {
		case a.inSession():
			a.note(v, message.New("grant.limits-needed"))
		case a.hasNeverPath():
			a.note(v, message.New("never.limits-needed"))
		default:
			return v
		}
	}
	if v := a.effective.Sandbox.Limits.Value; v.Text() == "network" && !a.linux() {
		if !a.enforced() {
			return v
		}
		a.note(v, message.New("grant.limits-unsupported"))
	}
	return config.Value{}
}

func (f *Files) disk() config.Disk { return f.access.settings.Disk }

// put adds an entry to sets, following links so that it covers what they lead to.
func (f *Files) put(e Entry, sets ...*pathSet) {
	real := f.disk().Resolve(e.Path)
	for _, set := range sets {
		set.add(e, real)
	}
}

// Writable lists what may be changed, unless a denial says otherwise.
func (f *Files) Writable() []Entry { return f.writable.entries }

// WriteDenied lists the write denials that settings make.
func (f *Files) WriteDenied() []Entry { return f.writeDenied.entries }

// Hidden lists the read denials.
func (f *Files) Hidden() []Entry { return f.hidden.entries }

// Reopened lists the exceptions to read denials.
func (f *Files) Reopened() []Entry { return f.reopened.entries }

// Read says whether a command may read the file at an absolute path.
func (f *Files) Read(p string) Verdict { return f.ReadAt(p, f.disk().Resolve(p)) }

// ReadAt is Read for a path that is known to lead to real.
func (f *Files) ReadAt(p, real string) Verdict {
	if f.Unlimited.Set() {
		return Verdict{Decision: Allow, Origin: Origin{Value: f.Unlimited}}
	}
	if never := f.neverRead.narrowest(real); never.found() {
		return refusedByNever(never.Origin)
	}
	denial := f.readDenial(p, real)
	if !denial.found() {
		return Verdict{Decision: Allow, Origin: Origin{Default: ReadsOpen}}
	}
	if opening := f.opening(real, denial); opening.found() {
		return Verdict{Decision: Allow, Origin: opening.Origin}
	}
	if denial.Default == OwnState {
		return Verdict{Decision: Deny, Origin: denial.Origin, Remedy: message.New("grant.read-outside")}
	}
	return f.sparingNevers(f.refuseRead(real, denial))
}

func (f *Files) readDenial(p, real string) match {
	denial := f.hidden.narrowest(real)
	if !denial.found() && p != real {
		// A glob hides whatever its matches lead to.
		if linked := f.hidden.narrowest(p); linked.Glob != "" {
			return match{linked.Entry, real}
		}
	}
	return denial
}

// opening finds the grant that gets past a read denial: one at least as narrow.
func (f *Files) opening(real string, denial match) match {
	if root := f.writableWithin(real, denial); root.found() {
		return root
	}
	opening := f.reopened.narrowest(real)
	if len(opening.at) < len(denial.at) || f.sealed.covers(real) || opening.inRepository() && f.shielded.covers(real) {
		return match{}
	}
	return opening
}

// writableWithin finds the write grant that is put back inside a hidden folder.
func (f *Files) writableWithin(real string, denial match) match {
	root := f.writable.narrowest(real)
	if len(root.at) > len(denial.at) || len(root.at) == len(denial.at) && f.disk().IsDir(root.Path) {
		return root
	}
	return match{}
}

// Write says whether a command may create or change the file at an absolute path.
func (f *Files) Write(p string) Verdict { return f.WriteAt(p, f.disk().Resolve(p)) }

// WriteAt is Write for a path that is known to lead to real.
func (f *Files) WriteAt(p, real string) Verdict {
	if f.Unlimited.Set() {
		return Verdict{Decision: Allow, Origin: Origin{Value: f.Unlimited}}
	}
	if never := f.neverWritten.narrowest(real); never.found() {
		return refusedByNever(never.Origin)
	}
	if protection := f.protection(real); protection != "" {
		return Verdict{Decision: Deny, Origin: Origin{Default: protection}, Remedy: message.New("grant.change-outside")}
	}
	root := f.writable.narrowest(real)
	if denial := f.writeDenied.narrowest(real); denial.found() && (f.access.settings.Has(release.DenyWriteBeatsAllow) || len(root.at) <= len(denial.at)) {
		return f.sparingNevers(Verdict{Decision: Deny, Origin: denial.Origin, Remedy: message.New("grant.remove-entry")})
	}
	if !root.found() {
		return f.refuseWrite(real)
	}
	if denial := f.readDenialStoppingWrite(p, real); denial.found() {
		return f.sparingNevers(Verdict{Decision: Deny, Origin: denial.Origin, Remedy: message.New("grant.narrow-denial")})
	}
	return Verdict{Decision: Allow, Origin: root.Origin}
}

// readDenialStoppingWrite looks past a denial that is undone, since a wider one may still hold.
func (f *Files) readDenialStoppingWrite(p, real string) match {
	for denial := f.readDenial(p, real); denial.found(); denial = f.hidden.narrowest(path.Dir(denial.at)) {
		if f.stopsWrite(real, denial) {
			return denial
		}
		if denial.at == "/" {
			break
		}
	}
	return match{}
}

// stopsWrite reports whether a read denial also keeps a path in a writable folder from changing.
// A reopened part of a hidden folder is read-only, and on Linux only what exists can be hidden.
func (f *Files) stopsWrite(real string, denial match) bool {
	if f.writableWithin(real, denial).found() {
		return false
	}
	if !f.access.linux() {
		return !f.opening(real, denial).found()
	}
	info, err := f.disk().Stat(denial.at)
	return err == nil && (info.IsDir() || !f.opening(real, denial).found())
}
