package grant

import (
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/release"
	"sandline/policy/message"
)

// Broken gives an error for the first settings file that Claude Code would not load. Its denials
// would be lost, so nothing may run.
func Broken(s *config.Settings) error {
	s = s.As(release.Newest)
	for _, f := range slices.Concat(s.Files, s.InheritedSettings()) {
		if f.Kind == config.SettingsFile && (f.Status == config.Dropped || f.Status == config.Fatal) {
			cause, at := f.Fault()
			line, _ := f.Position(at.Start)
			if f.Status == config.Fatal {
				return message.New("grant.file-fatal", message.Text("file", f.Path), message.Number("line", line), message.Part("cause", cause)).Err()
			}
			return message.New("grant.file-dropped", message.Text("file", f.Path), message.Number("line", line), message.Part("cause", cause)).Err()
		}
	}
	return nil
}
