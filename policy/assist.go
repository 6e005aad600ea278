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
	page, n := assist.Hover(s.settings, s.settings.File(file), offset)
	if n == nil {
		return Hover{}, false
	}
	return Hover{page.Markdown(s.printer()), n.Start, n.End}, true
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
	// Comma, unless 0, is an offset before Start at which a comma must be added as well.
	Comma int
}

// Complete lists what could be typed at an offset, most useful first. The file need not be valid JSON.
func (s *Snapshot) Complete(file string, offset int) []Completion {
	var completions []Completion
	p := s.printer()
	for _, c := range assist.Complete(s.settings, s.settings.File(file), offset) {
		completions = append(completions, Completion{
			Label: c.Label, Kind: c.Kind, Detail: p.Escaped(c.Detail), Markdown: c.Page.Markdown(p),
			Start: c.Start, End: c.End, Text: c.Text, Snippet: c.Snippet, Filter: c.Filter, Comma: c.Comma,
		})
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
	// Hooks and Servers count those that run outside the sandbox.
	Hooks, Servers int
	// Mode is the permission mode that a session starts in, and that the rest describes.
	Mode string
}

// Summary describes the boundary that all files together give.
func (s *Snapshot) Summary() Summary {
	summary := assist.Summarize(s.settings)
	return Summary{summary.Sandboxed, summary.Open, summary.Broken, s.printer().Escaped(summary.Text), summary.Hooks, summary.Servers, summary.Mode}
}

// WhyDropped gives the line and cause for which Claude Code does not load a file, or "" if it does.
func (s *Snapshot) WhyDropped(file string) string {
	if f := s.settings.File(file); f != nil {
		return s.printer().Text(assist.Failure(f))
	}
	return ""
}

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
