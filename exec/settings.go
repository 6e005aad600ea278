package exec

import (
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"sandline/policy/boundary"
	"sandline/policy/message"
	"sandline/watch"
)

// settleTime is how long changed files must stay as they are before they count.
// Many programs save by emptying or removing a file first, and a reading of that
// moment lacks the file's denials.
const settleTime = time.Second

const maxRecent = 16

// settings follows the settings files for one session.
type settings struct {
	input    boundary.Input
	wanted   boundary.Options
	note     func(message.Message)
	onChange func(*boundary.Sandbox)
	watcher  *watch.Watcher
	newest   atomic.Pointer[state]

	mu       sync.Mutex
	last     reading
	settling *time.Timer
	// recent are the last few whole readings since the one that settled.
	recent  []*boundary.Sandbox
	stopped bool
}

func newSettings(o Options, note func(message.Message), onChange func(*boundary.Sandbox)) *settings {
	s := &settings{input: o.Settings, note: note, onChange: onChange}
	s.input.ClaudeVersion = "newest" // the boundary is the same for every release, so none is looked for
	s.wanted = boundary.Options{Mode: o.Mode, AddDirs: o.AddDirs, Trusted: o.Trust}
	return s
}

// start reads the settings, and follows them until stop.
func (s *settings) start() error {
	s.watcher = watch.New(s.reload)
	return s.load()
}

func (s *settings) stop() {
	s.watcher.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stopped = true
}

func (s *settings) current() *state { return s.newest.Load() }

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

// refresh reads the files, and tells whether they differ from the last reading.
func (s *settings) refresh() (changed bool) { return s.take(boundary.Load(s.input)) }

func (s *settings) take(loaded boundary.Settings) (changed bool) {
	if s.watcher != nil {
		s.watcher.Set(loaded.Watched())
	}
	files, trusted := loaded.Files(), loaded.TrustRecorded()
	if s.last.files != nil && trusted == s.last.trusted && slices.EqualFunc(files, s.last.files, sameFile) {
		return false
	}
	sandbox, err := loaded.Sandbox(s.wanted)
	s.last = reading{sandbox, files, trusted, err}
	return true
}

func (s *settings) reload() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current() != nil && !s.stopped && s.refresh() {
		s.awaitSettling()
	}
}

// now gives the settings over the disk as it is now. While a file is broken or in mid-save it
// gives the settled ones, so that no program loses a denial, and no hook fails to start.
func (s *settings) now() boundary.Settings {
	s.mu.Lock()
	defer s.mu.Unlock()
	loaded, settled := boundary.Load(s.input), s.current()
	if s.take(loaded) {
		s.awaitSettling()
	}
	if s.last.err != nil || lacksText(s.last.files, settled.files) {
		return replay(s.input, settled.files, s.last.files)
	}
	return loaded
}

func (s *settings) awaitSettling() {
	if s.last.err == nil {
		s.replace(&state{reading: s.current().reading, pending: s.last.Sandbox, unsettled: s.current().unsettled})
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
		s.replace(&state{reading: old, unsettled: slices.Clone(s.recent)})
		s.note(message.New("run.settings-kept", message.Part("cause", message.Of(s.last.err))))
	case s.last.trusted == old.trusted && slices.EqualFunc(s.last.files, old.files, sameFile):
		s.keep(old)
	default:
		s.adopt(s.last)
	}
}

func (s *settings) adopt(r reading) {
	var said []message.Message
	if old := s.current(); old != nil {
		said = old.Notes()
	}
	s.onChange(r.Sandbox)
	s.keep(r)
	for _, note := range r.Notes() {
		if !slices.ContainsFunc(said, note.Equal) {
			s.note(note)
		}
	}
}

func (s *settings) keep(r reading) {
	s.recent = nil
	s.replace(&state{reading: r})
}

func (s *settings) replace(b *state) {
	b.replaced = make(chan struct{})
	if old := s.newest.Swap(b); old != nil {
		close(old.replaced)
	}
}

// realHome is the home folder as a blocked write names it.
func (s *settings) realHome() string {
	if real, err := filepath.EvalSymlinks(s.input.Home); err == nil {
		return real
	}
	return s.input.Home
}
