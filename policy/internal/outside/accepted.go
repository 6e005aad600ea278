package outside

import (
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/ownfile"
	"sandline/policy/internal/secret"
)

// UnreadCheck is what an entry of "ignore" in .sandline.json names, in place of a check, to accept a
// source that was not read.
const UnreadCheck = "unread"

// UnreadValue is what such an entry says to accept one source alone: a plugin's id, a flag or command
// as it is written, or a file. It outlives edits around the source, and is the same in every language.
func UnreadValue(s *config.Settings, u config.Unread) string {
	switch at := u.At; {
	case !at.Set():
		_, name, _ := strings.Cut(u.Why.ID, ".")
		return name
	case at.Parent == nil:
		return s.Short(at.File.Path)
	case at.Is(jsontree.String):
		return secret.Mask(at.Str)
	case at.Parent.Name() == "enabledPlugins":
		return at.Name()
	}
	return strings.Join(u.At.Path(), ".")
}

// WhyAccepted gives the reason for which .sandline.json accepts that a source was not read, or "".
// The source is still named in every answer, but no longer fails a strict one.
func WhyAccepted(s *config.Settings, u config.Unread) string {
	for _, ignore := range ownfile.Of(s.Session()).Ignores {
		if ignore.Check == UnreadCheck && (ignore.Value == "" || ignore.Value == UnreadValue(s, u)) {
			return ignore.Reason
		}
	}
	return ""
}
