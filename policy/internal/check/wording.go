package check

import (
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/message"
)

// shorten fits a user's text, shown without quotes, into a message.
func shorten(text string) string { return message.Printer{}.Shorten(text) }

// plain and quoted make the items of a list from users' texts.
func plain(texts []string) []message.Message {
	return message.Each(texts, func(text string) message.Message { return message.Verbatim(shorten(text)) })
}

func quoted(texts []string) []message.Message { return message.Each(texts, message.Quoted) }

func dotted(v config.Value) string { return strings.Join(v.Path(), ".") }

// lossOf says what it costs that a whole file is not loaded.
func lossOf(f *config.File) message.Message {
	switch {
	case f.Kind == config.OwnFile:
		return message.New("finding.loses-entry")
	case f.Status == config.Fatal:
		return message.New("finding.loses-start")
	case f.Kind == config.MCPFile:
		if n := len(f.Value("mcpServers").Members()); n > 0 {
			return message.New("finding.loses-servers", message.Number("count", n))
		}
	default:
		if lost, count := protectionsIn(f); count > 0 {
			return message.New("finding.loses-protections", message.List("lost", lost), message.Number("count", count))
		}
	}
	return message.New("finding.loses-file")
}

// protectionsIn names what a file protects with, and counts it for the verb to agree.
func protectionsIn(f *config.File) (protections []message.Message, count int) {
	add := func(n int, name message.Message) {
		if n > 0 {
			protections, count = append(protections, name), count+n
		}
	}
	denies, asks := len(f.Value("permissions.deny").Items()), len(f.Value("permissions.ask").Items())
	add(denies, message.New("finding.deny-rules", message.Number("count", denies)))
	add(asks, message.New("finding.ask-rules", message.Number("count", asks)))
	if enabled := f.Value("sandbox.enabled"); enabled.Set() && (enabled.Bool || enabled.Str == "true") {
		add(1, message.New("finding.its-sandbox"))
	}
	add(2*len(f.Value("hooks").Members()), message.New("finding.its-hooks")) // always plural
	return protections, count
}
