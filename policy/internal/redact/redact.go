// Package redact hides the secrets of a snapshot's files in whatever is shown of them.
package redact

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/secret"
	"sandline/policy/message"
)

// Secrets holds the secrets of a snapshot's files.
type Secrets struct {
	byFile map[*config.File][]secret.Match
	// values hides each of them wherever it turns up, even without the name that gave it away.
	values *strings.Replacer
}

// Of finds them, once per snapshot.
func Of(s *config.Settings) *Secrets { return config.Derive(s, findSecrets) }

func findSecrets(s *config.Settings) *Secrets {
	h := &Secrets{byFile: map[*config.File][]secret.Match{}}
	var values []string
	for _, f := range s.Files {
		h.byFile[f] = secret.Find(f.Text)
		for _, m := range h.byFile[f] {
			values = append(values, f.Text[m.Start:m.End])
		}
	}
	if len(values) == 0 {
		return h
	}
	slices.SortFunc(values, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, value := range values {
		pairs = append(pairs, value, secret.Hidden)
	}
	h.values = strings.NewReplacer(pairs...)
	return h
}

// In lists the secrets of one file.
func (h *Secrets) In(f *config.File) []secret.Match { return h.byFile[f] }

// Mask hides the snapshot's secrets in any text.
func (h *Secrets) Mask(text string) string {
	if h.values == nil {
		return text
	}
	return secret.Mask(h.values.Replace(text))
}

// Any reports whether the snapshot holds a secret.
func (h *Secrets) Any() bool { return h.values != nil }

// Excerpts searches a stretch of a file's text once, and gives any part of it masked.
func (h *Secrets) Excerpts(f *config.File, from, to int) func(start, end int) string {
	matches, searched := h.byFile[f]
	if !searched {
		const reach = 2000 // far enough back for the name that gives a value away
		matches = Within(f, max(0, from-reach), min(len(f.Text), to+reach))
	}
	return func(start, end int) string { return h.Mask(secret.Hide(f.Text, matches, start, end)) }
}

// Within finds the secrets in one stretch of a file, which may be too large to search whole.
func Within(f *config.File, start, end int) []secret.Match {
	matches := secret.Find(f.Text[start:end])
	for i := range matches {
		matches[i].Start += start
		matches[i].End += start
	}
	return matches
}

// Mask hides the snapshot's secrets in text, and anything else that looks like one.
func Mask(s *config.Settings, text string) string { return secret.Mask(Of(s).Mask(text)) }

// Printer renders messages in the snapshot's language, with its secrets masked.
func Printer(s *config.Settings) message.Printer {
	return message.Printer{Language: s.Language, Hide: Of(s).Mask}
}
