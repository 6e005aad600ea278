package check

import (
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/ownfile"
	"sandline/policy/internal/redact"
	"sandline/policy/message"
)

// accept gives each finding that .sandline.json accepts its reason, and returns the entries left over.
func accept(s *config.Settings, findings []*Finding) []ownfile.Ignore {
	ignores := ownfile.Of(s).Ignores
	if len(ignores) == 0 {
		return nil
	}
	type subject struct{ check, value string }
	reasons := map[subject]string{}
	for _, ignore := range ignores {
		reasons[subject{ignore.Check, redact.Mask(s, ignore.Value)}] = ignore.Reason
	}
	used := map[subject]bool{}
	for _, f := range findings {
		for _, value := range append([]string{"", redact.Mask(s, f.Value)}, f.otherValues...) {
			about := subject{f.Check, value}
			if reason, ok := reasons[about]; ok && canIgnore(f) {
				f.Reason, used[about] = reason, true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(ignores), func(ignore ownfile.Ignore) bool {
		return used[subject{ignore.Check, redact.Mask(s, ignore.Value)}]
	})
}

// canIgnore leaves out the findings on .sandline.json itself, which would otherwise vouch for itself.
func canIgnore(f *Finding) bool { return f.File.Kind != config.OwnFile }

// Ignore gives the change that accepts a finding. It is zero if none can.
func Ignore(s *config.Settings, f *Finding) Fix {
	own := s.Main(config.OwnFile, config.Project)
	if !takesKeys(own) || !canIgnore(f) || f.Reason != "" {
		return Fix{}
	}
	return Fix{ID: "accept", Title: message.New("findingfix.accept", message.Text("check", f.Check)), Change: func(d *config.Draft) {
		ownfile.AddIgnore(d, own, f.Check, f.Value, "TODO: say why this is acceptable")
	}}
}
