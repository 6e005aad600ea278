package ownfile

import (
	"strings"

	"sandline/policy/internal/config"
)

// trustedKey lists, for a project, the grants that the user made in its settings through sandline.
// They count though the folder is not trusted.
const trustedKey = "trusted"

// Claim writes a value of a settings file, or an item of a list, as "trusted" records it.
func Claim(key, value string) string { return key + "=" + value }

// Trusts reports whether the user made this very grant in the project's settings.
func Trusts(s *config.Settings, v config.Value) bool {
	return v.File.Kind == config.SettingsFile && Of(s).trusted[Claim(strings.Join(v.Path(), "."), v.Text())]
}

// TrustsAny reports whether the user has made any grant in this project that way.
func TrustsAny(s *config.Settings) bool { return len(Of(s).trusted) > 0 }

func (c *Contents) readTrusted(list config.Value) {
	for _, claim := range c.texts(list) {
		if grantsAnything(claim) {
			c.trusted[claim.Str] = true
		}
	}
}

// Trust records claims in a project's section of the user's file.
func (s Section) Trust(d *config.Draft, claims []string) {
	for _, claim := range claims {
		s.Append(d, trustedKey, claim)
	}
}
