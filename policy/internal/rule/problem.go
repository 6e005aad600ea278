package rule

import (
	"strings"

	"sandline/policy/message"
)

// Problem is why a rule is skipped, or cannot match what it seems to name.
type Problem uint8

const (
	NoProblem Problem = iota
	Malformed
	SpaceInName
	EmptyParentheses
	MiscasedTool
	// UnknownTool may be a typing mistake, or a tool newer than this list.
	UnknownTool
	AllowGlob
	GlobContent
	MCPContent
	PrimaryParameterRule
	AllowParameter
	PathOnWrongTool
	NoDomainPrefix
	NotAHost
	SearchContent
	AskByName
	StarInName
	EmptyPrefix
	ColonStarInside
	StarInPrefix
	SpaceBeforeColonStar
	ColonStarOnPath
	BracesInPath
	BackslashInPath
	VariableInPath
	DotsInPath
)

// String is the Message in English.
func (p Problem) String() string { return p.Message().String() }

// Message says what is wrong, as a clause that can follow "because".
func (p Problem) Message() message.Message {
	return [...]message.Message{
		NoProblem:            {},
		Malformed:            message.New("rule.malformed"),
		SpaceInName:          message.New("rule.space-in-name"),
		EmptyParentheses:     message.New("rule.empty-parentheses"),
		MiscasedTool:         message.New("rule.miscased-tool"),
		UnknownTool:          message.New("rule.unknown-tool"),
		AllowGlob:            message.New("rule.allow-glob"),
		GlobContent:          message.New("rule.glob-content"),
		MCPContent:           message.New("rule.mcp-content"),
		PrimaryParameterRule: message.New("rule.primary-parameter-rule"),
		AllowParameter:       message.New("rule.allow-parameter"),
		PathOnWrongTool:      message.New("rule.path-on-wrong-tool"),
		NoDomainPrefix:       message.New("rule.no-domain-prefix"),
		NotAHost:             message.New("rule.not-a-host"),
		SearchContent:        message.New("rule.search-content"),
		AskByName:            message.New("rule.ask-by-name"),
		StarInName:           message.New("rule.star-in-name"),
		EmptyPrefix:          message.New("rule.empty-prefix"),
		ColonStarInside:      message.New("rule.colon-star-inside"),
		StarInPrefix:         message.New("rule.star-in-prefix"),
		SpaceBeforeColonStar: message.New("rule.space-before-colon-star"),
		ColonStarOnPath:      message.New("rule.colon-star-on-path"),
		BracesInPath:         message.New("rule.braces-in-path"),
		BackslashInPath:      message.New("rule.backslash-in-path"),
		VariableInPath:       message.New("rule.variable-in-path"),
		DotsInPath:           message.New("rule.dots-in-path"),
	}[p]
}

// Repair gives the rule that was probably meant, or "" if there is no single obvious one.
func (r *Rule) Repair() string {
	repaired := r.repair()
	if repaired == "" || Parse(repaired, r.Effect).Problem != NoProblem {
		return ""
	}
	return repaired
}

func (r *Rule) repair() string {
	scoped := func(tool, content string) string { return tool + "(" + content + ")" }
	switch r.Problem {
	case Malformed:
		if strings.Count(r.Text, "(") == strings.Count(r.Text, ")")+1 {
			return r.Text + ")"
		}
		return strings.TrimSpace(r.Text)
	case SpaceInName, MiscasedTool:
		name, _, _ := strings.Cut(r.Text, "(")
		return ToolSpelled(name) + r.Text[len(name):]
	case MCPContent:
		if r.Content == "*" {
			return r.Tool
		}
	case PrimaryParameterRule:
		return scoped(r.Tool, parseParameter(r.Content).Value)
	case PathOnWrongTool:
		if r.Tool == "Write" || strings.HasSuffix(r.Tool, "Edit") {
			return scoped("Edit", r.Content)
		}
		return scoped("Read", r.Content)
	case NoDomainPrefix, NotAHost:
		return scoped(r.Tool, "domain:"+hostOf(strings.TrimPrefix(r.Content, "domain:")))
	case ColonStarInside:
		return scoped(r.Tool, strings.ReplaceAll(r.Content, ":*", " *"))
	case StarInPrefix:
		return scoped(r.Tool, strings.TrimRight(strings.ReplaceAll(r.Command.Text, ":*", " *"), "*")+"*")
	case SpaceBeforeColonStar:
		return scoped(r.Tool, strings.TrimSpace(r.Command.Text)+" *")
	case BackslashInPath:
		return scoped(r.Tool, strings.ReplaceAll(r.Content, `\`, "/"))
	case VariableInPath:
		for _, home := range []string{"$HOME/", "${HOME}/", "%USERPROFILE%/"} {
			if rest, found := strings.CutPrefix(r.Content, home); found {
				return scoped(r.Tool, "~/"+rest)
			}
		}
	}
	return ""
}

func hostOf(address string) string {
	if _, rest, found := strings.Cut(address, "://"); found {
		address = rest
	}
	if end := strings.IndexAny(address, "/:"); end >= 0 {
		address = address[:end]
	}
	return strings.TrimSpace(address)
}
