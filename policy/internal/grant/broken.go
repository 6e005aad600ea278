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
			line, cause := Fault(f)
			consequence := "drops this whole file, deny rules included"
			if f.Status == config.Fatal {
				consequence = "does not start with this file"
			}
			return fmt.Errorf("%s:%d: %s; Claude Code %s (see sandline check)", f.Path, line, cause, consequence)
		}
	}
	return nil
}

// Fault says where and why a file fails to load.
func Fault(f *config.File) (line int, cause string) {
	offset, cause := f.Tree.Root.Start, "the file does not hold a JSON object"
	switch {
	case f.ReadError != nil:
		return 1, "the file cannot be read: " + f.ReadError.Error()
	case len(f.Tree.Problems) > 0:
		offset, cause = f.Tree.Problems[0].Start, "invalid JSON: "+f.Tree.Problems[0].Cause.String()
	}
	line, _ = f.Position(offset)
	return line, cause
}
