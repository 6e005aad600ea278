package ownfile

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
)

// A Grant gives one hook, server or helper more than commands get under "sandline claude".
type Grant struct {
	// For is "server:NAME", "hook:NAME", "helper:NAME" or "claude".
	For                  string
	Connect, Read, Write []config.Value
}

// Grants lists the well-formed entries of "grants", in the user's file and the project's.
func Grants(s *config.Settings) []Grant {
	var grants []Grant
	for _, f := range s.InForce(config.OwnFile) {
		if version := f.Value("version"); !version.Is(jsontree.Number) || version.Num != Version {
			continue
		}
		for _, item := range f.Value("grants").Items() {
			entry := config.Value{File: f, Node: item}
			if name := entry.Get("for").Text(); isGrantee(name) {
				grants = append(grants, Grant{name, texts(entry.At("connect")), texts(entry.At("read")), texts(entry.At("write"))})
			}
		}
	}
	return grants
}

func isGrantee(text string) bool {
	kind, name, _ := strings.Cut(text, ":")
	return text == "claude" || name != "" && slices.Contains([]string{"server", "hook", "helper"}, kind)
}

func texts(list config.Value) []config.Value {
	var values []config.Value
	for _, item := range list.Items() {
		if item.Text() != "" {
			values = append(values, config.Value{File: list.File, Node: item})
		}
	}
	return values
}
