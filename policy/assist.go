package policy

import (
	"sandline/policy/internal/assist"
	"sandline/policy/internal/config"
)

// Hover explains the text from Start up to End. It never holds a secret.
type Hover struct {
	Markdown   string
	Start, End int
}

// Hover explains the key, rule or entry at an offset. The flag is false if there is nothing to say.
func (s *Snapshot) Hover(file string, offset int) (Hover, bool) {
	markdown, n := assist.Hover(s.settings, s.settings.File(file), offset)
	if n == nil {
		return Hover{}, false
	}
	return Hover{s.Mask(markdown), n.Start, n.End}, true
}

// Completion is one thing that could be typed.
type Completion struct {
	Label string
	// Kind is "key", "value", "rule", "tool" or "server".
	Kind     string
	Detail   string
	Markdown string
	// Start and End delimit what it replaces, on one line and around the cursor.
	Start, End int
	// Text is what goes there. Snippet is the same in the snippet syntax of editors.
	Text, Snippet string
	// Filter is what the text from Start to the cursor should be matched against.
	Filter string
}

// Complete lists what could be typed at an offset, most useful first. The file need not be valid JSON.
func (s *Snapshot) Complete(file string, offset int) []Completion {
	var completions []Completion
	for _, c := range assist.Complete(s.settings, s.settings.File(file), offset) {
		completions = append(completions, Completion(c))
	}
	return completions
}

// Definition leads from an overridden or locked value to the one that decides, and from an MCP
// rule to its server. The flag is false if there is nowhere to go.
func (s *Snapshot) Definition(file string, offset int) (Location, bool) {
	v := assist.Definition(s.settings, s.settings.File(file), offset)
	return locateName(v), v.Set()
}

// locateName gives the place of a member's key, or of any other value itself.
func locateName(v config.Value) Location {
	if v.Set() && v.Key != nil {
		v.Node = v.Key
	}
	return locate(v)
}

// Summary is the boundary at a glance.
type Summary struct {
	// Sandboxed is set when Claude Code runs commands in its sandbox.
	Sandboxed bool
	// Open is set when some command can leave that sandbox without a prompt.
	Open bool
	// Broken is set when a settings file does not load.
	Broken bool
	// Text is one line.
	Text string
}

// Summary describes the boundary that all files together give.
func (s *Snapshot) Summary() Summary { return Summary(assist.Summarize(s.settings)) }

// Lens is a line of text to show above a place.
type Lens struct {
	Location Location
	Title    string
}

// Lenses puts the summary above a settings file's "sandbox" key.
func (s *Snapshot) Lenses(file string) []Lens {
	f := s.settings.File(file)
	if f == nil || f.Kind != config.SettingsFile || !f.Value("sandbox").Set() {
		return nil
	}
	return []Lens{{locateName(f.Value("sandbox")), s.Summary().Text}}
}
