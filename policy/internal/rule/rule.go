// Package rule parses permission rules and matches them against tool names, commands, paths and
// hosts. It knows nothing of files or precedence. No match backtracks more than one level, so the
// work is at most the pattern's length times the subject's.
package rule

import "strings"

// Effect is the list that a rule stands in.
type Effect uint8

const (
	Allow Effect = iota
	Ask
	Deny
)

func (e Effect) String() string { return [...]string{"allow", "ask", "deny"}[e] }

// Kind is what a rule matches on.
type Kind uint8

const (
	// Dead rules match nothing. Their Problem says why.
	Dead Kind = iota
	// WholeTool is Bash, Bash(*), mcp__server or a tool-name glob.
	WholeTool
	// OnCommand is Bash(make *).
	OnCommand
	// OnPath is Read(.env) or Edit(src/**).
	OnPath
	// OnDomain is WebFetch(domain:example.com).
	OnDomain
	// OnName is Agent(Explore) or Skill(deploy).
	OnName
	// OnParameter is Bash(dangerouslyDisableSandbox:true).
	OnParameter
)

// Rule is one entry of permissions.allow, ask or deny.
type Rule struct {
	Text   string
	Effect Effect
	// Tool is the tool's current name, even if the rule uses an older one.
	Tool string
	// Content is what stands in the parentheses, unescaped.
	Content string
	Kind    Kind
	// Problem is set on every Dead rule, and on live ones that cannot match what they seem to name.
	Problem Problem

	// Command is set for OnCommand and OnName, Path for OnPath, and Domain for OnDomain.
	Command Command
	Path    Path
	Domain  Domain
	// Parameter can be set beside another kind: Bash(timeout:*) denies both the program and the parameter.
	Parameter Parameter
}

// Parse reads a rule as Claude Code would in the given list.
func Parse(text string, effect Effect) Rule {
	r := Rule{Text: text, Effect: effect}
	name, rest, scoped := strings.Cut(text, "(")
	content, closed := strings.CutSuffix(rest, ")")
	r.Tool, r.Content = CurrentName(name), unescape(content)
	switch {
	case name == "" || scoped && !closed || strings.Contains(name, ")"):
		r.Problem = Malformed
	case strings.Contains(name, " "):
		r.Problem = SpaceInName
	case scoped && content == "":
		r.Problem = EmptyParentheses
	case IsMCP(name) && scoped:
		r.Problem = MCPContent
	case effect == Allow && strings.Contains(name, "*") && !namesOneServer(name):
		r.Problem = AllowGlob
	case !scoped || content == "*":
		r.Kind, r.Problem = WholeTool, nameProblem(r.Tool)
	case strings.Contains(name, "*"):
		r.Problem = GlobContent
	default:
		r.parseContent()
	}
	return r
}

func unescape(content string) string {
	if !strings.Contains(content, `\`) {
		return content
	}
	content = strings.ReplaceAll(content, `\(`, "(")
	content = strings.ReplaceAll(content, `\)`, ")")
	return strings.ReplaceAll(content, `\\`, `\`)
}

func (r *Rule) parseContent() {
	parameter := parseParameter(r.Content)
	takes := takesParameter(r.Tool, parameter.Name)
	if takes && r.Effect != Allow {
		r.Parameter = parameter
	}
	// "timeout:*" and "command:*" are also prefix rules for programs of those names.
	program := IsShell(r.Tool) && parameter.Value == "*" && (parameter.Name == "timeout" || parameter.Name == "command")
	switch {
	case program:
		r.parseSpecifier()
	case parameter.Name != "" && parameter.Name == PrimaryParameter(r.Tool):
		r.Problem = PrimaryParameterRule
	case takes && r.Effect == Allow:
		r.Problem = AllowParameter
	case takes:
		r.Kind = OnParameter
	default:
		r.parseSpecifier()
	}
}

func (r *Rule) parseSpecifier() {
	switch r.Tool {
	case "Bash", "PowerShell":
		r.Kind, r.Command = OnCommand, ParseCommand(r.Content)
		r.Problem = r.Command.problem()
	case "Read", "Edit":
		r.Kind, r.Path = OnPath, ParsePath(r.Content, r.Effect)
		if r.Problem = pathProblem(r.Content); r.Problem == ColonStarOnPath {
			r.Kind = Dead
		}
	case "Write", "MultiEdit", "NotebookEdit", "NotebookRead", "Glob", "Grep", "LS":
		r.Problem = PathOnWrongTool
	case "WebFetch":
		r.parseDomain()
	case "Agent", "Skill":
		r.parseName()
	case "WebSearch":
		r.Problem = SearchContent
	default:
		if r.Problem = nameProblem(r.Tool); r.Problem == NoProblem {
			r.parseOtherContent()
		}
	}
}

// parseOtherContent covers the tools whose parameters are not listed here, and so gives a
// parameter rule the benefit of the doubt.
func (r *Rule) parseOtherContent() {
	if parameter := parseParameter(r.Content); parameter.Name != "" && r.Effect != Allow {
		r.Kind, r.Parameter = OnParameter, parameter
	} else {
		r.Kind, r.Command = OnName, ParseCommand(r.Content)
	}
}

// parseName reads the name of a subagent or a skill. Only a skill's may end in " *" or ":*".
func (r *Rule) parseName() {
	name := strings.TrimPrefix(r.Content, "/")
	if r.Tool == "Skill" {
		name = strings.TrimSuffix(strings.TrimSuffix(name, " *"), ":*")
	}
	switch {
	case r.Effect == Ask:
		r.Problem = AskByName
	case strings.Contains(name, "*") && r.Effect == Deny:
		r.Problem = StarInName
	case r.Tool == "Agent":
		r.Kind, r.Command = OnName, Command{Text: strings.ToLower(name)}
	case strings.HasSuffix(r.Content, "*"):
		r.Kind, r.Command = OnName, ParseCommand(name+"*")
	default:
		r.Kind, r.Command = OnName, Command{Text: name}
	}
}

func (r *Rule) parseDomain() {
	host, found := strings.CutPrefix(r.Content, "domain:")
	switch {
	case !found:
		r.Problem = NoDomainPrefix
	case host == "" || strings.ContainsAny(host, "/ ") || strings.Contains(host, ":") && host[0] != '[':
		r.Problem = NotAHost
	default:
		r.Kind, r.Domain = OnDomain, ParseDomain(host)
	}
}
