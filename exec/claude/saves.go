package claude

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"sync"

	"sandline/exec/pending"
	"sandline/platform"
	"sandline/policy/change"
	"sandline/policy/message"
)

// maxSettingsSize is far above any real settings file.
const maxSettingsSize = 16 << 20

var draftSuffix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\.tmp\.\d+\.[0-9a-f]+$`) })

// withoutDraftSuffix gives the file that Claude Code means to save, from the name under which it first writes it.
func withoutDraftSuffix(file string) string { return draftSuffix().ReplaceAllString(file, "") }

// holdSave takes a save of a settings file that the guard refused. It makes the changes to
// preferences, such as the model, and keeps the rest for the user's consent. It reports whether it made them all.
func (s *session) holdSave(file string, content io.Reader) (saved bool) {
	i := slices.IndexFunc(s.settingsFiles, func(known string) bool { return platform.RealPath(known) == file })
	if i < 0 {
		return false
	}
	changes, err := changesIn(s.settingsFiles[i], content)
	if err == nil {
		preferences := slices.DeleteFunc(slices.Clone(changes), func(c change.Change) bool { return !c.IsPreference() })
		saved = len(preferences) == len(changes)
		err = errors.Join(pending.Apply(s.settingsFiles[i], preferences), s.pending.Add(slices.DeleteFunc(changes, change.Change.IsPreference)))
	}
	if err != nil {
		s.Note(message.New("claude.change-lost", message.Text("file", file), message.Part("cause", message.Of(err))))
		return false
	}
	s.held.Store(file, true)
	return saved
}

func changesIn(file string, saved io.Reader) ([]change.Change, error) {
	after, err := io.ReadAll(io.LimitReader(saved, maxSettingsSize+1))
	if len(after) > maxSettingsSize {
		return nil, message.New("claude.too-large", message.Text("file", file), message.Number("limit", maxSettingsSize>>20)).Err()
	} else if err != nil {
		return nil, err
	}
	before, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return change.Between(file, string(before), string(after))
}
