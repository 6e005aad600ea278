package redundant

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/shell"
)

// anything fills a rule's wildcards with text that only another wildcard can match.
const anything = "\x01"

// coverage finds, for an allow rule, another that approves all that it does.
type coverage struct {
	*config.Settings
	engine *decide.Engine
	stays  func(*config.Rule) bool

	byText map[string][]*config.Rule
	// tools holds the rules for whole tools, by their text before any wildcard or MCP tool name.
	tools map[string][]*config.Rule
	// trees holds the path rules that end in /**, by tool and folder.
	trees map[[2]string][]*config.Rule
	// domains holds the WebFetch rules by their fixed ending.
	domains map[string][]*config.Rule
	// negated is set if an allow rule starts with "!", which makes the order of path rules matter.
	negated bool
}

func newCoverage(s *config.Settings, stays func(*config.Rule) bool) *coverage {
	c := &coverage{
		Settings: s, engine: decide.For(s), stays: stays, byText: make(map[string][]*config.Rule, len(s.Rules(rule.Allow))),
		tools: map[string][]*config.Rule{}, trees: map[[2]string][]*config.Rule{}, domains: map[string][]*config.Rule{},
	}
	allows := s.Rules(rule.Allow)
	for i, r := range allows {
		c.negated = c.negated || r.Path.Negated
		if same := c.byText[r.Text]; same != nil {
			c.byText[r.Text] = append(same, r)
		} else {
			c.byText[r.Text] = allows[i : i+1 : i+1] // most texts stand once, and need no list of their own
		}
		switch folder, rest := fixedFolder(s, r); {
		case r.Kind == rule.WholeTool:
			c.tools[family(r.Tool)] = append(c.tools[family(r.Tool)], r)
		case r.Kind == rule.OnDomain:
			c.domains[r.Domain.Tail()] = append(c.domains[r.Domain.Tail()], r)
		case rest == "**":
			c.trees[[2]string{r.Tool, folder}] = append(c.trees[[2]string{r.Tool, folder}], r)
		}
	}
	return c
}

// family is a built-in tool's name, or an MCP tool's server.
func family(tool string) string {
	if rest, isMCP := strings.CutPrefix(tool, "mcp__"); isMCP {
		server, _, _ := strings.Cut(rest, "__")
		return "mcp__" + server
	}
	return tool
}

// fixedFolder splits a path rule at its first wildcard: the absolute path before it, and the rest.
func fixedFolder(s *config.Settings, r *config.Rule) (folder, rest string) {
	if r.Kind != rule.OnPath || r.Path.Negated || r.Problem != rule.NoProblem {
		return "", ""
	}
	pattern := r.Path.Pattern
	if r.Path.AnyDepth && pattern != "**" {
		return s.Anchor(r), "**/" + pattern
	}
	at := strings.IndexAny(pattern, `*?[\`)
	if at < 0 {
		return path.Join(s.Anchor(r), pattern), ""
	}
	at = strings.LastIndexByte(pattern[:at], '/') + 1
	return path.Join(s.Anchor(r), pattern[:at]), pattern[at:]
}

// Reaches reports whether the rules of one file are in force wherever those of another are. Shared
// rules must hold for teammates, and the user's in other projects, so only local ones can lean on another file.
func Reaches(by, other *config.File) bool {
	return by == other || other.Scope == config.Local && by.Scope != config.Local && by.Scope != config.Flag
}

func (c *coverage) canStandFor(by, r *config.Rule) bool {
	return by != r && c.stays(by) && Reaches(by.Source.File, r.Source.File)
}

func (c *coverage) first(r *config.Rule, candidates []*config.Rule, covers func(by *config.Rule) bool) *config.Rule {
	for _, by := range candidates {
		if c.canStandFor(by, r) && covers(by) {
			return by
		}
	}
	return nil
}

func (c *coverage) covering(r *config.Rule) *config.Rule {
	if r.Kind == rule.Dead || r.Kind == rule.OnPath && c.negated {
		return nil
	}
	same := func(by *config.Rule) bool { return r.Kind != rule.OnPath || c.Anchor(by) == c.Anchor(r) }
	if by := c.first(r, c.byText[r.Text], same); by != nil || r.Problem != rule.NoProblem {
		return by
	}
	if by := c.first(r, c.tools[family(r.Tool)], func(by *config.Rule) bool { return toolCovers(by, r) }); by != nil {
		return by
	}
	switch r.Kind {
	case rule.OnCommand:
		return c.coveringCommand(r)
	case rule.OnPath:
		return c.coveringPath(r)
	case rule.OnDomain:
		return c.coveringDomain(r)
	}
	return nil
}

func toolCovers(by, r *config.Rule) bool {
	switch {
	case r.Kind == rule.OnDomain, r.Kind == rule.OnPath && r.Tool == "Edit":
		return false // these also open the sandbox, which a rule for the whole tool does not
	case r.Tool == "Read" || r.Tool == "Edit" || r.Tool == "Write":
		return by.Content == "" // Read(*) stops at the working directories
	case r.Tool == family(r.Tool) && rule.IsMCP(r.Tool):
		return by.MatchesTool(r.Tool + "__" + anything)
	}
	return by.MatchesTool(strings.ReplaceAll(r.Tool, "*", anything))
}

func (c *coverage) coveringCommand(r *config.Rule) *config.Rule {
	if r.Tool != "Bash" {
		return nil
	}
	widest := r.Command.Example(anything)
	return c.engine.FindCommandRule(rule.Allow, widest, func(by *config.Rule) bool {
		if !c.canStandFor(by, r) {
			return false
		}
		if bare := r.Command.Example(""); by.Command.Form == rule.Exact || r.Command.Match(bare) && !by.Command.Match(bare) || by.Command.ClimbsOut(widest) {
			return false
		}
		// A rule that spells out a line can approve what no wildcard does, such as "a && b".
		return r.Command.Form == rule.Wildcard || c.isOneCommand(r.Command.Text)
	})
}

func (c *coverage) isOneCommand(line string) bool {
	script := shell.Parse(line, shell.Place{Home: c.Home})
	if !script.Plain || len(script.Commands) != 1 {
		return false
	}
	command := script.Commands[0]
	return command.Hazard().IsZero() && len(command.Redirects) == 0 && slices.Contains(command.AllowSpellings(), line)
}

func (c *coverage) coveringPath(r *config.Rule) *config.Rule {
	folder, rest := fixedFolder(c.Settings, r)
	for dir := range config.Upward(folder) {
		covers := func(by *config.Rule) bool {
			// In the user's settings a relative rule moves with the project, and others do not.
			sameBase := r.Source.File.Scope.InRepository() || (by.Path.Anchor == rule.AtStart) == (r.Path.Anchor == rule.AtStart)
			return sameBase && (dir != folder || rest != "")
		}
		if by := c.first(r, c.trees[[2]string{r.Tool, dir}], covers); by != nil {
			return by
		}
	}
	return nil
}

func (c *coverage) coveringDomain(r *config.Rule) *config.Rule {
	host := strings.ReplaceAll(string(r.Domain), "*", anything)
	for tail := host; ; _, tail, _ = strings.Cut(tail, ".") {
		if by := c.first(r, c.domains[tail], func(by *config.Rule) bool { return by.Domain.Match(host) }); by != nil || tail == "" {
			return by
		}
	}
}
