package exec

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sandline/exec/event"
	"sandline/exec/pending"
	"sandline/platform/plan"
	"sandline/policy/boundary"
	"sandline/policy/message"
)

// madeSettings are the settings that one launch has made below the project's top.
type madeSettings struct {
	mu    sync.Mutex
	paths []string
}

// listNewSettings stores a name at once, so that it widens nothing even if this run is killed.
func (l *launch) listNewSettings(name string) {
	l.made.mu.Lock()
	defer l.made.mu.Unlock()
	if !slices.Contains(l.made.paths, name) {
		l.made.paths = append(l.made.paths, name)
	}
	if err := editNewSettings(l.boundary.Settings(), name, func(string) bool { return false }); err != nil {
		l.Stop(message.New("git.not-listed", message.Text("path", name), message.Part("cause", message.Of(err))).Wrap(err))
	}
}

func editNewSettings(settings boundary.Settings, add string, drop func(string) bool) error {
	file := settings.NewSettingsFile()
	if err := os.MkdirAll(path.Dir(file), 0o700); err != nil {
		return err
	}
	var err error
	for range 10 { // sandboxes that unpack side by side all add to it
		if err = pending.Rewrite(file, func(stored []byte) ([]byte, error) { return settings.EditNewSettings(stored, add, drop) }); err == nil {
			break
		}
	}
	return err
}

// nameNewSettings tells of those that are still there when the sandbox has ended, and forgets the rest.
func (l *launch) nameNewSettings() {
	if len(l.made.paths) == 0 {
		return
	}
	settings := boundary.Load(l.options.Settings)
	var names []string
	for _, name := range settings.NewSettings() {
		if slices.Contains(l.made.paths, name) {
			names = append(names, l.relative(name))
		}
	}
	// A name that stays listed is only asked about again.
	_ = editNewSettings(settings, "", func(name string) bool {
		return slices.Contains(l.made.paths, name) && !slices.Contains(settings.NewSettings(), name)
	})
	if len(names) > 0 {
		l.emit(event.Event{Kind: event.Note, ForUser: true, Text: message.New("git.new-settings", message.Text("files", strings.Join(names, ", ")))})
	}
}

// offerNewSettings asks about the new settings of the start folder, if they would widen the sandbox.
// It comes before the session's first reading of the settings.
func (s *Session) offerNewSettings() {
	if !s.consent.CanAsk() {
		return
	}
	if _, err := os.Stat(s.options.Settings.NewSettingsFile()); err != nil {
		return
	}
	settings := boundary.Load(s.options.Settings)
	box, err := settings.Sandbox(s.settings.wanted)
	if err != nil {
		return // the session's own reading reports it
	}
	names := slices.DeleteFunc(box.Unaccepted(), func(name string) bool { return name == settings.NewSettingsFile() })
	detail := s.describeNew(names)
	if len(names) == 0 || len(detail) > maxShownChange {
		return
	}
	listed := message.Each(names, message.Verbatim)
	question := changeQuestion(strings.Join(names, ", "), "", message.New("git.accept-question", message.ShortList("files", listed)), detail)
	if s.Ask(context.Background(), question).Allows() && s.describeNew(names) == detail {
		if err := editNewSettings(settings, "", func(name string) bool { return slices.Contains(names, name) }); err != nil {
			s.Note(message.Of(err))
		}
	}
}

// describeNew shows each file at or below the names, through symlinks as Claude Code reads them.
func (s *Session) describeNew(names []string) string {
	var detail strings.Builder
	for _, name := range names {
		real, _ := filepath.EvalSymlinks(name)
		_ = filepath.WalkDir(real, func(file string, _ fs.DirEntry, _ error) error {
			if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
				text := make([]byte, min(info.Size(), maxShownChange+1))
				if opened, err := os.Open(file); err == nil {
					_, _ = opened.ReadAt(text, 0) // what is missing shows as zeros
					opened.Close()
				}
				detail.WriteString(describeChange(s.relative(file), plan.Content{}, plan.Content{Mode: plan.ModeOf(info.Mode()), Text: string(text)}))
			}
			if detail.Len() > maxShownChange {
				return fs.SkipAll
			}
			return nil
		})
	}
	return detail.String()
}
