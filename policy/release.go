package policy

import (
	"strconv"

	"sandline/policy/internal/release"
	"sandline/policy/message"
)

// Release is the release of Claude Code that a snapshot judges as.
type Release struct {
	Version string
	// Basis is "asked", "installed", "project" (.sandline.json names it), "required" (by managed
	// settings) or "newest" (none was found).
	Basis string
	// Name gives the version with where it comes from.
	Name string
	// Note is a sentence if the release is older or newer than those that sandline knows.
	Note string
}

// Release says which release the answers are for.
func (s *Snapshot) Release() Release {
	choice, printer := s.settings.ReleaseChoice(), s.printer()
	return Release{string(choice.Version), string(choice.Basis), printer.Text(s.settings.ReleaseName()), printer.Text(s.settings.ReleaseNote())}
}

// ValidateRelease finds a mistake in an Input.ClaudeVersion, which Load would pass over.
func ValidateRelease(version string) error {
	if _, valid := release.Parse(version); valid || version == "" {
		return nil
	}
	return message.New("judged.bad-version", message.Text("version", strconv.Quote(version)), message.Text("newest", string(release.Newest))).Err()
}
