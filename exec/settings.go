package exec

import (
	"slices"
	"sync"
	"sync/atomic"

	"sandline/policy"
	"sandline/watch"
)

// boundary is one reading of the settings.
type boundary struct {
	*policy.Sandbox
	files []policy.File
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
	if old := s.newest.Swap(&boundary{sandbox, files, make(chan struct{})}); old != nil {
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
