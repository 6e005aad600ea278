package check

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"sandline/policy/internal/config"
	"sandline/policy/internal/example"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/schema"
	"sandline/policy/internal/shell"
	"sandline/policy/message"
)

func ineffectiveRule() Check {
	return Check{ID: "ineffective-rule", Level: Warning, Summary: message.New("finding.ineffective-rule"), run: (*pass).ineffectiveRule}
}

func (p *pass) ineffectiveRule() {
	for _, effect := range []rule.Effect{rule.Deny, rule.Ask, rule.Allow} {
		var written map[ruleInFile]bool
		for _, r := range p.Rules(effect) {
			why, repairs := p.diagnose(r)
			if why.IsZero() || isDebris(r.Source) {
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

func (p *pass) reportIneffective(r *config.Rule, why message.Message, repairs []string, written map[ruleInFile]bool) {
	f := p.report(r.Source, misses(r, why)).causedBy(why.ID)
	switch {
	case len(repairs) == 1 && written[ruleInFile{r.Source.File, repairs[0]}]:
		f.Message = message.Join(f.Message, message.New("finding.already-does", message.Code("rule", repairs[0])))
		f.Cause += "+already"
		f.as(Info).offer(removal(r.Source).safeIf(r.Kind == rule.Dead))
	case len(repairs) > 0:
		f.offer(rewrite(r.Source, repairs).safeIf(r.Problem != rule.UnknownTool && onlyTighten(r.Effect, repairs)))
	case r.Problem == rule.UnknownTool && r.Content == "" && isIdentifier(r.Tool):
		f.as(Info) // it may be newer than this release
	default:
		f.offer(removal(r.Source))
	}
}

func misses(r *config.Rule, why message.Message) message.Message {
	switch r.Effect {
	case rule.Allow:
		return message.New("finding.allow-misses", message.Code("rule", r.Text), message.Part("why", why))
	case rule.Ask:
		return message.New("finding.ask-misses", message.Code("rule", r.Text), message.Part("why", why))
	}
	return message.New("finding.deny-misses", message.Code("rule", r.Text), message.Part("why", why))
}

// rewrite puts one or more strings in the place of a list's item.
func rewrite(v config.Value, texts []string) Fix {
	return Fix{ID: "replace", Title: message.New("findingfix.replace", message.ShortList("values", plain(texts))), Change: func(d *config.Draft) {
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
func (p *pass) diagnose(r *config.Rule) (why message.Message, repairs []string) {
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

func (p *pass) flawOf(r *config.Rule) (why message.Message, repairs []string) {
	switch plain := withPlainCharacters(r.Text); {
	case r.Effect != rule.Allow && isNearRetryRule(r):
		return message.New("finding.why-near-retry", message.Text("rule", example.RetryRule)), []string{example.RetryRule}
	case plain != r.Text && (r.Problem != rule.NoProblem || strings.ContainsAny(firstWord(r.Content), "\u3000\u00a0＊：")):
		return message.New("finding.why-full-width"), []string{plain}
	case r.Problem != rule.NoProblem:
		return r.Problem.Message(), p.repairsOf(r)
	case r.Kind == rule.OnCommand && r.Tool == "Bash":
		why, patterns := commandFlaw(r.Command, r.Effect)
		return why, scopedAll(r.Tool, patterns)
	}
	return why, nil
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
func commandFlaw(pattern rule.Command, effect rule.Effect) (why message.Message, meant []string) {
	text, word := pattern.Text, firstWord(pattern.Text)
	isOpen := pattern.Form != rule.Exact
	isQuoted := strings.ContainsAny(text, `"'`)
	switch {
	case looksLikeRegexp(text):
		return message.New("finding.why-regexp"), []string{strings.TrimSuffix(strings.ReplaceAll(strings.TrimPrefix(text, "^"), ".*", "*"), "$")}
	case strings.Contains(word, "|") && !isQuoted && word[0] != '*':
		return message.New("finding.why-alternatives"), nil
	case strings.Contains(text, "*, ") && !isQuoted:
		patterns := strings.Split(text, ", ")
		if pattern.Form == rule.Prefix {
			patterns[len(patterns)-1] += ":*"
		}
		return message.New("finding.why-list"), patterns
	case pattern.Form == rule.Wildcard && (strings.HasSuffix(text, ": *") && text == word+" *" || strings.HasSuffix(text, ":**") && text == word):
		return message.New("finding.why-colon"), []string{strings.TrimRight(text, ": *") + " *"}
	case isOpen && strings.HasPrefix(text, ">"):
		return message.New("finding.why-redirection"), nil
	case effect == rule.Allow && isOpen && !isQuoted && (strings.Contains(text, " && ") || strings.Contains(text, " | ") || strings.Contains(text, "; ")):
		return message.New("finding.why-chain"), nil
	}
	return why, nil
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
