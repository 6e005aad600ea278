package check

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"sandline/policy/internal/config"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/schema"
	"sandline/policy/internal/shell"
)

func ineffectiveRule(p *pass) {
	for _, effect := range []rule.Effect{rule.Deny, rule.Ask, rule.Allow} {
		var written map[ruleInFile]bool
		for _, r := range p.Rules(effect) {
			why, repairs := p.diagnose(r)
			if why == "" || isDebris(r.Source) {
				continue
			}
			if written == nil {
				written = textsOf(p.Rules(effect))
			}
			p.reportIneffective(r, why, repairs, written)
		}
	}
	p.ineffectiveEntries()
}

// A ruleInFile tells rules apart by file too, since teammates do not share each other's.
type ruleInFile struct {
	file *config.File
	text string
}

func textsOf(rules []*config.Rule) map[ruleInFile]bool {
	texts := make(map[ruleInFile]bool, len(rules))
	for _, r := range rules {
		texts[ruleInFile{r.Source.File, r.Text}] = true
	}
	return texts
}

func (p *pass) reportIneffective(r *config.Rule, why string, repairs []string, written map[ruleInFile]bool) {
	verb := [...]string{rule.Allow: "approve", rule.Ask: "ask about", rule.Deny: "block"}[r.Effect]
	f := p.report(r.Source, "%s does not %s what it seems to, because %s.", quote(r.Text), verb, why)
	switch {
	case len(repairs) == 1 && written[ruleInFile{r.Source.File, repairs[0]}]:
		f.Message += " " + quote(repairs[0]) + " already does."
		f.as(Info).offer(removal(r.Source, "Remove it").safeIf(r.Kind == rule.Dead))
	case len(repairs) > 0:
		f.offer(rewrite(r.Source, repairs).safeIf(r.Problem != rule.UnknownTool && onlyTighten(r.Effect, repairs)))
	case r.Problem == rule.UnknownTool && r.Content == "" && isIdentifier(r.Tool):
		f.as(Info) // it may be newer than this release
	default:
		f.offer(removal(r.Source, "Remove it"))
	}
}

// rewrite puts one or more strings in the place of a list's item.
func rewrite(v config.Value, texts []string) Fix {
	return Fix{Title: "Change to " + shorten(listOf(texts)), Change: func(d *config.Draft) {
		d.Replace(v, texts[0])
		for _, text := range texts[1:] {
			d.In(v.File).Append(v.Path(), text)
		}
	}}
}

// onlyTighten reports whether rules can be added without loosening anything. An exact ask rule can: it beats a wildcard deny.
func onlyTighten(effect rule.Effect, texts []string) bool {
	for _, text := range texts {
		r := rule.Parse(text, effect)
		isExactAsk := effect == rule.Ask && r.Kind == rule.OnCommand && r.Command.Form == rule.Exact
		if effect == rule.Allow || r.Path.Negated || isExactAsk {
			return false
		}
	}
	return true
}

// diagnose says why a rule cannot match what it seems to name, and what was probably meant.
func (p *pass) diagnose(r *config.Rule) (why string, repairs []string) {
	why, repairs = p.flawOf(r)
	// A repair finishes the job: Write(/srv/x) has two faults.
	for i, text := range repairs {
		repaired := &config.Rule{Rule: rule.Parse(text, r.Effect), Source: r.Source}
		if _, again := p.flawOf(repaired); len(again) == 1 {
			repaired.Rule = rule.Parse(again[0], r.Effect)
		}
		if _, meant := p.misanchoring(repaired); meant != "" {
			repaired.Text = meant
		}
		repairs[i] = repaired.Text
	}
	return why, repairs
}

func (p *pass) flawOf(r *config.Rule) (why string, repairs []string) {
	switch plain := withPlainCharacters(r.Text); {
	case r.Effect != rule.Allow && isNearRetryRule(r):
		return "only the exact spelling " + retryRule + " matches a retry outside the sandbox", []string{retryRule}
	case plain != r.Text && (r.Problem != rule.NoProblem || strings.ContainsAny(firstWord(r.Content), "\u3000\u00a0＊：")):
		return "it has a full-width or no-break character where an ASCII one belongs", []string{plain}
	case r.Problem != rule.NoProblem:
		return r.Problem.String(), p.repairsOf(r)
	case r.Kind == rule.OnCommand && r.Tool == "Bash":
		why, patterns := commandFlaw(r.Command, r.Effect)
		return why, scopedAll(r.Tool, patterns)
	}
	return "", nil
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

func withPlainCharacters(text string) string {
	return strings.Map(func(c rune) rune {
		switch c {
		case '\u3000', '\u00a0':
			return ' '
		case '（', '）', '＊', '：':
			return c - '（' + '('
		}
		return c
	}, text)
}

// commandFlaw spots patterns written in the belief that they are regular expressions, lists or shell.
func commandFlaw(pattern rule.Command, effect rule.Effect) (why string, meant []string) {
	text, word := pattern.Text, firstWord(pattern.Text)
	isOpen := pattern.Form != rule.Exact
	isQuoted := strings.ContainsAny(text, `"'`)
	switch {
	case looksLikeRegexp(text):
		return "a pattern is not a regular expression", []string{strings.TrimSuffix(strings.ReplaceAll(strings.TrimPrefix(text, "^"), ".*", "*"), "$")}
	case strings.Contains(word, "|") && !isQuoted && word[0] != '*':
		return "a pattern has no alternatives: write a rule for each", nil
	case strings.Contains(text, "*, ") && !isQuoted:
		patterns := strings.Split(text, ", ")
		if pattern.Form == rule.Prefix {
			patterns[len(patterns)-1] += ":*"
		}
		return "a rule holds one pattern, not a list", patterns
	case pattern.Form == rule.Wildcard && (strings.HasSuffix(text, ": *") && text == word+" *" || strings.HasSuffix(text, ":**") && text == word):
		return "the colon here is literal", []string{strings.TrimRight(text, ": *") + " *"}
	case isOpen && strings.HasPrefix(text, ">"):
		return "a redirection is no command, and Edit rules govern its target", nil
	case effect == rule.Allow && isOpen && !isQuoted && (strings.Contains(text, " && ") || strings.Contains(text, " | ") || strings.Contains(text, "; ")):
		return "each command of a chain is approved on its own", nil
	}
	return "", nil
}

// looksLikeRegexp spares the patterns in which ".*" means what it says: "mkfs.*", "rm .*".
func looksLikeRegexp(pattern string) bool {
	program, found := strings.CutSuffix(pattern, ".*")
	switch {
	case strings.HasPrefix(pattern, "^"):
		return true
	case !found || program == "" || strings.ContainsAny(strings.TrimSuffix(program, " "), " /*"):
		return false
	case strings.HasSuffix(program, " "):
		return !shell.Among(program[:len(program)-1], "rm ls cat cp mv chmod chown head tail less source cd")
	}
	return !shell.Among(program, "mkfs fsck mount python3 python2 pip3")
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
