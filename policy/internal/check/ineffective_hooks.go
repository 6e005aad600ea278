package check

import (
	"slices"
	"strings"
	"unicode"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/shell"
	"sandline/policy/message"
)

// ineffectiveHooks reports the matchers and conditions that keep a hook from firing.
func (p *pass) ineffectiveHooks() {
	judged := map[*jsontree.Node]bool{}
	for _, h := range p.Hooks() {
		if isToolEvent(h.Event) && h.Matcher.Text() != "" && !judged[h.Matcher.Node] {
			judged[h.Matcher.Node] = true
			p.judgeMatcher(h.Matcher)
		}
		if h.If.Text() != "" {
			p.judgeCondition(h)
		}
	}
}

func isToolEvent(event string) bool {
	return slices.Contains([]string{"PreToolUse", "PostToolUse", "PostToolUseFailure", "PermissionRequest", "PermissionDenied"}, event)
}

func coversSomeTool(matcher string) bool {
	return slices.ContainsFunc(rule.Tools(), func(tool string) bool { return config.MatcherCovers(matcher, tool) })
}

func (p *pass) judgeMatcher(matcher config.Value) {
	parts := config.MatcherNames(matcher.Str)
	isList := parts != nil
	if !isList {
		parts = alternativesOf(matcher.Str)
	}
	var why message.Message
	var meant []string
	certain := true
	for _, part := range parts {
		flaw, repair := matcherFlaw(part, isList)
		if flaw.IsZero() {
			repair = part
		} else if why.IsZero() {
			why = flaw
		}
		if certain = certain && repair != ""; !slices.Contains(meant, repair) {
			meant = append(meant, repair)
		}
	}
	if why.IsZero() {
		return
	}
	says := message.New("finding.matcher-misses", message.Part("why", why))
	if why.ID == whyMatcherSeesName().ID && !coversSomeTool(matcher.Str) {
		says = message.New("finding.matcher-has-scope")
	}
	f := p.report(matcher, says).causedBy(why.ID)
	// Not safe: a hook that starts to fire may refuse, or approve, what it never did.
	if f.Value = matcher.Str; certain {
		f.offer(replacement(matcher, strings.Join(meant, "|")))
	}
}

func whyMatcherSeesName() message.Message {
	return message.New("finding.why-matcher-sees-name")
}

// alternativesOf splits a regular expression at each | outside parentheses.
func alternativesOf(pattern string) (parts []string) {
	depth, start := 0, 0
	for i, c := range pattern {
		switch {
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == '|' && depth == 0 && !strings.HasPrefix(pattern[i:], "||") && !strings.HasSuffix(pattern[:i], "|"):
			parts, start = append(parts, pattern[start:i]), i+1
		}
	}
	return append(parts, pattern[start:])
}

// matcherFlaw judges one name or alternative. A name that is merely unknown may be a newer tool's.
func matcherFlaw(part string, inList bool) (why message.Message, meant string) {
	name := part[:len(part)-len(strings.TrimLeftFunc(part, unicode.IsLetter))]
	words := strings.Fields(part)
	switch {
	case part == "" || part == "*" || rule.ToolSpelled(part) == part:
	case inList && len(words) > 1 && !slices.ContainsFunc(words, func(word string) bool { return rule.ToolSpelled(word) == "" }):
		for i, word := range words {
			words[i] = rule.ToolSpelled(word)
		}
		return message.New("finding.why-matcher-spaces"), strings.Join(words, "|")
	case inList && rule.IsMCP(part) && (strings.Count(part, "__") == 1 || strings.HasSuffix(part, "__")):
		return message.New("finding.why-matcher-server"), strings.TrimSuffix(part, "__") + "__.*"
	case strings.Contains(part, "mcp") || coversSomeTool(part):
	case rule.ToolSpelled(part) != "" && len(words) == 1:
		return rule.MiscasedTool.Message(), rule.ToolSpelled(part)
	case name == part && toolAlias(name) != "":
		return rule.UnknownTool.Message(), toolAlias(name)
	case name != "" && name != part && rule.ToolSpelled(name) == name && strings.ContainsAny(part[len(name):][:1], `(:\ `):
		return whyMatcherSeesName(), name
	case strings.ContainsAny(part, ` "'=/`) || strings.HasPrefix(part, "*") || strings.Count(part, "(") != strings.Count(part, ")"):
		return whyMatcherSeesName(), ""
	}
	return why, ""
}

// judgeCondition looks at a hook's "if", which holds one permission rule.
func (p *pass) judgeCondition(h *config.Hook) {
	r := rule.Parse(h.If.Str, rule.Deny)
	var why message.Message
	var fix Fix
	switch {
	case !isToolEvent(h.Event):
		why, fix = message.New("finding.why-if-without-call", message.Text("event", h.Event)), removal(h.If)
	case strings.Contains(r.Tool, "|") || strings.Contains(r.Content, ")|") || strings.Contains(r.Content, "*|") || strings.Contains(r.Content, ") |") || strings.Contains(r.Content, "), ") || joinsRules(h.If.Str):
		why = message.New("finding.why-if-alternatives")
	case r.Parameter.Name == decide.RetryParameter:
		why = message.New("finding.why-if-retry")
	// Unlike a permission rule, it takes a path on any file tool, and a name may be a newer tool's.
	case r.Problem != rule.NoProblem && r.Problem != rule.PathOnWrongTool && r.Problem != rule.VariableInPath && (r.Problem != rule.UnknownTool || !isIdentifier(r.Tool)):
		if why = r.Problem.Message(); r.Repair() != "" {
			fix = replacement(h.If, r.Repair())
		}
	case rule.ToolSpelled(r.Tool) == r.Tool && !h.Matches(r.Tool):
		why = message.New("finding.why-if-other-tool", message.Text("tool", r.Tool))
	default:
		return
	}
	f := p.report(h.If, message.New("finding.condition-misses", message.Part("why", why)))
	f.causedBy(why.ID).offer(fix).Value = h.If.Str
}

// joinsRules reports whether a second rule follows the first, with "or", "&&", a comma or only a space between them.
func joinsRules(condition string) bool {
	for _, rest := range strings.Split(condition, ")")[1:] {
		words := strings.FieldsFunc(rest, func(c rune) bool { return strings.ContainsRune(" ,;|&!", c) })
		if len(words) > 1 && shell.OneOf(strings.ToLower(words[0]), "or", "and") {
			words = words[1:]
		}
		if len(words) > 0 {
			if tool, _, _ := strings.Cut(words[0], "("); tool != "" && rule.ToolSpelled(tool) == tool {
				return true
			}
		}
	}
	return false
}
