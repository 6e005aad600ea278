package grant

import (
	"fmt"

	"sandline/policy/internal/config"
)

// Broken gives an error for the first settings file that Claude Code would not load. Its denials
// would be lost, so nothing may run.
func Broken(s *config.Settings) error {
	for _, f := range s.Files {
		if f.Kind == config.SettingsFile && (f.Status == config.Dropped || f.Status == config.Fatal) {
			cause, start, _ := f.Failure()
			line, _ := f.Position(start)
			consequence := "drops this whole file, deny rules included"
			if f.Status == config.Fatal {
				consequence = "does not start with this file"
			}
			return fmt.Errorf("%s:%d: %s; Claude Code %s (see sandline check)", f.Path, line, cause, consequence)
		}
	}
	return nil
}
