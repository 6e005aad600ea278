package rule

import "strings"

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

// String says what is wrong, as a clause that can follow "because".
func (p Problem) String() string {
	return [...]string{
		NoProblem:            "",
		Malformed:            "a rule is Tool or Tool(specifier), with nothing after the closing parenthesis",
		SpaceInName:          "the space counts as part of the tool's name",
		EmptyParentheses:     "its parentheses are empty",
		MiscasedTool:         "tool names are case-sensitive",
		UnknownTool:          "no built-in tool has that name",
		AllowGlob:            "an allow rule may use * in a tool name only after mcp__<server>__",
		GlobContent:          "a tool name with * takes no specifier",
		MCPContent:           "MCP rules take no parentheses",
		PrimaryParameterRule: "a tool's main field cannot be matched as a parameter",
		AllowParameter:       "only ask and deny rules can match a parameter",
		PathOnWrongTool:      "only Read and Edit rules take a path",
		NoDomainPrefix:       `a WebFetch rule needs "domain:" before the host`,
		NotAHost:             "it is compared with the host name alone, without scheme, port or path",
		SearchContent:        "WebSearch rules cover every search or none",
		AskByName:            "only a deny rule can single out a subagent or a skill",
		StarInName:           "names of subagents and skills take no wildcards",
		EmptyPrefix:          `no command stands before ":*"`,
		ColonStarInside:      `":*" is a prefix match only at the end; elsewhere the colon is literal`,
		StarInPrefix:         `in a rule that ends in ":*", every other * is literal`,
		SpaceBeforeColonStar: `the space before ":*" becomes part of the prefix`,
		ColonStarOnPath:      `":*" is for commands; paths use * and **`,
		BracesInPath:         "braces in a path are literal",
		BackslashInPath:      "paths use forward slashes on every OS",
		VariableInPath:       "variables in a path are not expanded",
		DotsInPath:           `"." and ".." in a path are not resolved`,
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
