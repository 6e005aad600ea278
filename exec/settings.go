package exec

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"sandline/policy"
	"sandline/policy/message"
	"sandline/watch"
)

// settleTime is how long changed files must stay as they are before they count.
// Many programs save by emptying or removing a file first, and a reading of that
// moment lacks the file's denials.
const settleTime = time.Second

const maxRecent = 16

// settings follows the settings files for one run.
type settings struct {
	input    policy.Input
	options  policy.SandboxOptions
	listings listings
	report   *reporter
	watcher  *watch.Watcher
	newest   atomic.Pointer[boundary]

	mu       sync.Mutex
	last     reading
	settling *time.Timer
	// recent are the last few whole readings since the one that settled.
	recent  []*policy.Sandbox
	stopped bool
}

func newSettings(o *Options, report *reporter) *settings {
	s := &settings{input: o.Settings, report: report}
	s.input.Buffers = nil // only what is saved can grant anything
	s.options = policy.SandboxOptions{Mode: o.Mode, AddDirs: o.AddDirs, Trusted: o.Trust, OnList: s.listings.add}
	if o.claude != nil {
		s.options.Claude = &o.claude.process
	}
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

func (s *settings) stop() {
	s.watcher.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stopped = true
}

func (s *settings) current() *boundary { return s.newest.Load() }

func (s *settings) read(snapshot *policy.Snapshot) reading {
	sandbox, err := snapshot.Sandbox(s.options)
	return reading{sandbox, snapshot.SandboxFiles(), err}
}

// load makes the first reading.
func (s *settings) load() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.refresh() && slices.ContainsFunc(s.last.files, isJustEmptied) {
		time.Sleep(settleTime / 10)
		s.last.files = nil
	}
	if s.last.err == nil {
		s.adopt(s.last)
	}
	return s.last.err
}

func isJustEmptied(file policy.File) bool {
	if !file.Exists || file.Text != "" || !strings.HasSuffix(file.Path, ".json") {
		return false
	}
	info, err := os.Stat(file.Path)
	return err == nil && info.Mode().IsRegular() && time.Since(info.ModTime()).Abs() < settleTime
}

// refresh reads the files, and tells whether they differ from the last reading.
func (s *settings) refresh() (changed bool) {
	input := s.input
	input.ClaudeVersion = "newest" // the boundary is the same for every release, so none is looked for
	snapshot := policy.Load(input)
	if s.watcher != nil {
		s.watcher.Set(snapshot.SandboxWatched())
	}
	if s.last.files != nil && slices.EqualFunc(snapshot.SandboxFiles(), s.last.files, sameFile) {
		return false
	}
	s.last = s.read(snapshot)
	return true
}

func (s *settings) reload() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current() != nil && s.refresh() {
		s.awaitSettling()
	}
}

func (s *settings) awaitSettling() {
	if s.last.err == nil {
		s.replace(&boundary{reading: s.current().reading, pending: s.last.Sandbox, unsettled: s.current().unsettled})
		if !lacksText(s.last.files, s.current().files) {
			s.recent = append(s.recent[max(0, len(s.recent)+1-maxRecent):], s.last.Sandbox)
		}
	}
	if s.settling != nil {
		s.settling.Stop()
	}
	var timer *time.Timer
	timer = time.AfterFunc(settleTime, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.settling == timer && !s.stopped {
			s.settle()
		}
	})
	s.settling = timer
}

// settle keeps the old boundary if a file is broken, since reading on without
// that file would drop its denials.
func (s *settings) settle() {
	old := s.current().reading
	switch {
	case s.refresh():
		s.awaitSettling()
	case s.last.err != nil:
		s.replace(&boundary{reading: old, unsettled: slices.Clone(s.recent)})
		s.report.note(message.New("run.settings-kept", message.Part("cause", message.Of(s.last.err))))
	case slices.EqualFunc(s.last.files, old.files, sameFile):
		s.keep(old)
	default:
		s.adopt(s.last)
	}
}

func (s *settings) adopt(r reading) {
	var said []string
	if old := s.current(); old != nil {
		said = old.Notes
	}
	s.keep(r)
	for _, note := range r.Notes {
		if !slices.Contains(said, note) {
			s.report.note(message.Verbatim(note))
		}
	}
}

func (s *settings) keep(r reading) {
	s.recent = nil
	s.replace(&boundary{reading: r})
}

func (s *settings) replace(b *boundary) {
	b.replaced = make(chan struct{})
	if old := s.newest.Swap(b); old != nil {
		close(old.replaced)
	}
}

// lacksText tells whether a file that had text is now empty or gone, as in mid-save.
func lacksText(now, before []policy.File) bool {
	return slices.ContainsFunc(before, func(was policy.File) bool {
		return was.Text != "" && !slices.ContainsFunc(now, func(file policy.File) bool { return file.Path == was.Path && file.Text != "" })
	})
}

// realHome is the home folder as a blocked write names it.
func (s *settings) realHome() string {
	if real, err := filepath.EvalSymlinks(s.input.Home); err == nil {
		return real
	}
	return s.input.Home
}

func sameFile(a, b policy.File) bool {
	return a.Path == b.Path && a.Exists == b.Exists && a.Text == b.Text
}
