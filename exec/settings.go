package exec

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"sandline/policy"
	"sandline/watch"
)

// boundary is one reading of the settings.
type boundary struct {
	*policy.Sandbox
	// replaced is closed once the settings have changed.
	replaced chan struct{}
}

// settings keeps the newest boundary that could be read whole.
type settings struct {
	input   policy.Input
	options policy.SandboxOptions
	report  *reporter
	watcher *watch.Watcher
	newest  atomic.Pointer[boundary]

	loading sync.Mutex
	files   []policy.File // as last read, broken or not
}

func newSettings(o *Options, report *reporter) *settings {
	s := &settings{input: o.Settings, report: report}
	s.input.Buffers = nil // only what is saved can grant anything
	s.options = policy.SandboxOptions{Mode: o.Mode, AddDirs: o.AddDirs, Trusted: o.Trust}
	return s
}

// start reads the settings, and follows them until stop.
func (s *settings) start() error {
	s.watcher = watch.New(s.reload)
	err := s.load()
	if err != nil {
		s.stop()
	}
	return err
}

func (s *settings) stop() { s.watcher.Close() }

func (s *settings) current() *boundary { return s.newest.Load() }

func (s *settings) reload() {
	if err := s.load(); err != nil {
		s.report.note("keeping the settings as they were: " + err.Error())
	}
}

// load keeps the old boundary if a file is broken, since reading on without
// that file would drop its denials.
func (s *settings) load() error {
	s.loading.Lock()
	defer s.loading.Unlock()
	snapshot := policy.Load(s.input)
	s.watcher.Set(snapshot.Watched())
	files := snapshot.Files()
	if s.files != nil && slices.EqualFunc(files, s.files, sameFile) {
		return nil
	}
	s.files = files
	sandbox, err := snapshot.Sandbox(s.options)
	if err != nil {
		return err
	}
	var said []string
	if old := s.newest.Swap(&boundary{sandbox, make(chan struct{})}); old != nil {
		close(old.replaced)
		said = old.Notes
	}
	for _, note := range sandbox.Notes {
		if !slices.Contains(said, note) {
			s.report.note(note)
		}
	}
	return nil
}

func sameFile(a, b policy.File) bool {
	return a.Path == b.Path && a.Exists == b.Exists && a.Text == b.Text
}

// fitsSandboxOf tells whether a sandbox built for other can enforce b: that is,
// whether they differ at most in hosts.
func (b *boundary) fitsSandboxOf(other *boundary) bool { return b.fixedPart() == other.fixedPart() }

func (b *boundary) fixedPart() string {
	return fmt.Sprintf("%q %v", [][]string{
		outline(b.Writable), outline(b.WriteDenied), outline(b.ReadDenied), outline(b.ReadAllowed),
		b.SetEnv, b.UnsetEnv, b.UnixSockets, b.MachLookup, {b.BwrapPath},
	}, []any{
		b.NoFileLimits, b.HTTPProxyPort, b.SOCKSProxyPort, b.AllUnixSockets, b.HostProc, b.NestedUserNamespaces,
		b.LocalPorts, b.LocalBinding, b.Trustd, b.AppleEvents, b.allowsAllOfLoopback(),
	})
}

// outline lists what settings ask for. A default is listed by its description,
// because its paths come and go with the files on disk.
func outline(paths []policy.SandboxPath) []string {
	names := make([]string, len(paths))
	for i, p := range paths {
		if names[i] = p.Source.Rule; p.Source.Location.File != "" {
			names[i] = p.Path + "/" + p.Glob
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
