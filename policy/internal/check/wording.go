package check

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"sandline/policy/internal/config"
	"sandline/policy/internal/secret"
)

const longestQuote = 90

// shorten fits users' text into a message. It masks first, since half a secret would not be recognised.
func shorten(text string) string {
	if len(text) <= longestQuote {
		return text
	}
	text = secret.Mask(text)
	if len(text) <= longestQuote {
		return text
	}
	end := longestQuote
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + "…"
}

func quote(text string) string { return "`" + shorten(text) + "`" }

func dotted(v config.Value) string { return strings.Join(v.Path(), ".") }

// count writes "1 deny rule" or "3 deny rules".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// listOf writes "a", "a and b", or "a, b, c and 4 more".
func listOf(items []string) string {
	const most = 3
	switch last := len(items) - 1; {
	case last < 1:
		return strings.Join(items, "")
	case last > most:
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	default:
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
}

// lossOf says what it costs that a whole file is not loaded.
func lossOf(f *config.File) string {
	switch {
	case f.Kind == config.OwnFile:
		return "sandline reads what it can of this file, but an entry may be lost"
	case f.Status == config.Fatal:
		return "Claude Code refuses to start"
	case f.Kind == config.MCPFile:
		if n := len(f.Value("mcpServers").Members()); n > 0 {
			return "Claude Code drops this whole file, so it loses " + count(n, "MCP server")
		}
	default:
		if lost := protectionsIn(f); len(lost) > 0 {
			verb := "are"
			if len(lost) == 1 && !strings.HasSuffix(lost[0], "s") {
				verb = "is"
			}
			return "Claude Code drops this whole file, so " + listOf(lost) + " " + verb + " off"
		}
	}
	return "Claude Code drops this whole file, so nothing in it applies"
}

func protectionsIn(f *config.File) []string {
	var protections []string
	for _, effect := range []string{"deny", "ask"} {
		if n := len(f.Value("permissions." + effect).Items()); n > 0 {
			protections = append(protections, count(n, effect+" rule"))
		}
	}
	if enabled := f.Value("sandbox.enabled"); enabled.Set() && (enabled.Bool || enabled.Str == "true") {
		protections = append(protections, "its sandbox")
	}
	if len(f.Value("hooks").Members()) > 0 {
		protections = append(protections, "its hooks")
	}
	return protections
}

// sentence starts a clause with a capital.
func sentence(clause string) string {
	if clause == "" || clause[0] < 'a' || clause[0] > 'z' {
		return clause
	}
	return strings.ToUpper(clause[:1]) + clause[1:]
}
