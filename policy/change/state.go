package change

import (
	"slices"
	"strings"
)

// consentWords mark the keys of ~/.claude.json that run something, or record that the user agreed
// to something. Its keys are many and change with each release, so they are told by their words.
const consentWords = "mcp trust allow approv accept permission bypass sandbox hook helper command wrapper " +
	"enable path director apikeyresponse ignorepattern marketplaces"

// tallyWords mark keys that only count or remember, whatever else they mention.
const tallyWords = "count seen shown dismissed usage cache last"

// NeedsConsent reports whether a change to Claude Code's state file could make a later start run or
// allow more. The rest is counters, caches, preferences and the account.
func (c Change) NeedsConsent() bool {
	name := c.Key[0]
	if name == "projects" {
		if len(c.Key) < 3 {
			return true
		}
		name = c.Key[2]
	}
	if c.Value == "false" && strings.HasPrefix(name, "has") {
		return false // a consent not given, as in each new project's entry
	}
	name = strings.ToLower(name)
	mentions := func(word string) bool { return strings.Contains(name, word) }
	return name == "env" || slices.ContainsFunc(strings.Fields(consentWords), mentions) && !isTally(name)
}

func isTally(name string) bool {
	return slices.ContainsFunc(strings.Fields(tallyWords), func(word string) bool {
		return strings.HasPrefix(name, word) || strings.HasSuffix(name, word)
	})
}
