package check

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/secret"
)

// Hidden holds the secrets of a snapshot's files.
type Hidden struct {
	byFile map[*config.File][]secret.Match
	// values hides each of them wherever it turns up, even without the name that gave it away.
	values *strings.Replacer
}

// Secrets finds them, once per snapshot.
func Secrets(s *config.Settings) *Hidden { return config.Derive(s, findSecrets) }

func findSecrets(s *config.Settings) *Hidden {
	h := &Hidden{byFile: map[*config.File][]secret.Match{}}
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
func (h *Hidden) In(f *config.File) []secret.Match { return h.byFile[f] }

// Mask hides the snapshot's secrets in any text.
func (h *Hidden) Mask(text string) string {
	if h.values == nil {
		return text
	}
	return secret.Mask(h.values.Replace(text))
}

// Text gives a span's text, masked.
func (h *Hidden) Text(at Span) string {
	return h.Mask(secret.Hide(at.File.Text, h.byFile[at.File], at.Start, at.End))
}

func (h *Hidden) scrub(f *Finding) {
	if h.values == nil {
		return
	}
	f.Message, f.Value, f.Reason = h.Mask(f.Message), h.Mask(f.Value), h.Mask(f.Reason)
	for i := range f.Related {
		f.Related[i].Message = h.Mask(f.Related[i].Message)
	}
	for i := range f.Fixes {
		f.Fixes[i].Title = h.Mask(f.Fixes[i].Title)
	}
	if f.Witness == nil {
		return
	}
	for _, field := range f.Witness.Input {
		// Masked, it would no longer be the call that the engine judged.
		if text, ok := field.(string); ok && h.Mask(text) != text {
			f.Witness = nil
		}
	}
}
