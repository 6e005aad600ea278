package check

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"sandline/policy/internal/config"
	"sandline/policy/internal/example"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/schema"
	"sandline/policy/message"
)

// diagnose says why a rule cannot match what it seems to name, and what was probably meant.
func (p *pass) diagnose(r *config.Rule) (why message.Message, repairs []string) {
	why, repairs = p.flawOf(r)
	for i, text := range repairs {
		if repairs[i] = p.finishRepair(r, text); repairs[i] == "" {
			return why, nil
		}
	}
	return why, repairs
}

// finishRepair goes on until the rule works, since Write(/srv/x) has two faults. It gives "" if it cannot.
func (p *pass) finishRepair(r *config.Rule, text string) string {
	const mostFaults = 5
	for range mostFaults {
		repaired := &config.Rule{Rule: rule.Parse(text, r.Effect), Source: r.Source}
		why, again := p.flawOf(repaired)
		if why.IsZero() {
			_, meant := p.misanchoring(repaired)
			return cmp.Or(meant, text)
		}
		if len(again) != 1 {
			break
		}
		text = again[0]
	}
	return ""
}

func (p *pass) flawOf(r *config.Rule) (why message.Message, repairs []string) {
	switch plain := p.withPlainCharacters(r); {
	case r.Effect != rule.Allow && isNearRetryRule(r):
		return message.New("finding.why-near-retry", message.Text("rule", example.RetryRule)), []string{example.RetryRule}
	case plain != r.Text:
		return message.New("finding.why-full-width"), []string{plain}
	case isToolWithColonStar(r.Text):
		return message.New("finding.why-tool-colon-star"), []string{strings.TrimSuffix(r.Text, ":*")}
	case r.Problem != rule.NoProblem:
		return r.Problem.Message(), p.repairsOf(r)
	case withoutStraySpaces(r) != "" && !p.namesExisting(r):
		return message.New("finding.why-stray-space"), []string{withoutStraySpaces(r)}
	case p.isBareProgram(r):
		return message.New("finding.why-bare-program"), []string{r.Tool + "(" + r.Content + " *)"}
	case r.Kind == rule.OnCommand && r.Tool == "Bash":
		why, patterns := commandFlaw(r.Command, r.Effect)
		return why, scopedAll(r.Tool, patterns)
	}
	return why, nil
}

func isToolWithColonStar(text string) bool {
	tool, found := strings.CutSuffix(text, ":*")
	return found && tool != "" && rule.ToolSpelled(tool) == tool
}

func (p *pass) repairsOf(r *config.Rule) []string {
	tool := r.Tool
	switch repair := r.Repair(); {
	case r.Problem == rule.SpaceBeforeColonStar && strings.Contains(r.Command.Text, "*"):
		return scopedAll(tool, []string{r.Content + "*"}) // the colon is meant, as in "git push * :branch"
	case repair != "":
		return []string{repair}
	case r.Problem == rule.BracesInPath:
		return scopedAll(tool, expandBraces(r.Content))
	case r.Problem == rule.ColonStarOnPath && strings.HasSuffix(r.Content, ":*"):
		return scopedAll(tool, []string{strings.TrimSuffix(r.Content, ":*") + "*"})
	case r.Problem == rule.DotsInPath && !r.Path.Negated:
		return scopedAll(tool, []string{p.rulePath(r.Source.File, path.Join(p.Anchor(r), r.Path.Pattern))})
	case r.Problem == rule.PathOnWrongTool && (tool == "Write" || strings.HasSuffix(tool, "Edit")):
		return scopedAll("Edit", expandBraces(r.Content))
	case r.Problem == rule.UnknownTool && toolAlias(tool) != "":
		return []string{toolAlias(tool) + r.Text[len(tool):]}
	}
	return nil
}

// toolAlias gives the tool behind another agent's name for it, or behind a slip of one letter.
func toolAlias(name string) string {
	switch name {
	case "Shell", "Sh", "Exec", "Terminal":
		return "Bash"
	case "Fetch":
		return "WebFetch"
	}
	return schema.Closest(name, slices.Values(rule.Tools()))
}

func scopedAll(tool string, contents []string) []string {
	rules := make([]string, len(contents))
	for i, content := range contents {
		rules[i] = tool + "(" + content + ")"
	}
	return rules
}

func isIdentifier(name string) bool {
	return name != "" && 'A' <= name[0] && name[0] <= 'Z' && !strings.ContainsFunc(name, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) })
}

func isNearRetryRule(r *config.Rule) bool {
	const parameter = "dangerouslydisablesandbox"
	if len(r.Text) < len(parameter) || r.Parameter.Name == "dangerouslyDisableSandbox" && r.Parameter.Matches("true") {
		return false
	}
	return strings.Contains(strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(r.Text)), parameter)
}

// expandBraces spells out the alternatives of each {a,b}.
func expandBraces(pattern string) []string {
	const most = 32
	before, rest, _ := strings.Cut(pattern, "{")
	inside, after, closed := strings.Cut(rest, "}")
	if !closed || strings.Count(pattern, ",") > most || strings.Count(pattern, "{") > 3 {
		return []string{pattern}
	}
	var all []string
	for choice := range strings.SplitSeq(inside, ",") {
		for _, ending := range expandBraces(after) {
			all = append(all, before+strings.TrimSpace(choice)+ending)
		}
	}
	return all
}
