package vault

import "strings"

// onlyQueries reports whether every definition in a GraphQL document is a query or a fragment.
// Whatever a server might read otherwise counts as a no.
func onlyQueries(document string) bool {
	depth, inDefinition := 0, false
	for rest := document; rest != ""; {
		token := nextToken(rest)
		rest = rest[len(token):]
		switch {
		case token == "":
			return false
		case strings.ContainsAny(token[:1], " \t\r\n,#"):
		case !inDefinition && token != "query" && token != "fragment" && token != "{":
			return false
		case token == "{" || token == "(" || token == "[":
			depth, inDefinition = depth+1, true
		case token == "}" || token == ")" || token == "]":
			if depth--; depth < 0 {
				return false
			}
			inDefinition = depth > 0 || token != "}"
		case depth == 0 && (token == "mutation" || token == "subscription"):
			return false
		default:
			inDefinition = true
		}
	}
	return document != "" && !inDefinition
}

// nextToken gives the name, string, comment or single character that text starts with. It gives ""
// for what lexers disagree on: a block string, and a comment with a bare carriage return or other controls.
func nextToken(text string) string {
	isName := func(r rune) bool {
		return r == '_' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z'
	}
	switch {
	case strings.HasPrefix(text, `"""`):
		return ""
	case text[0] == '"':
		for i := 1; i < len(text) && text[i] != '\n' && text[i] != '\r'; i++ {
			switch text[i] {
			case '"':
				return text[:i+1]
			case '\\':
				i++
			}
		}
		return ""
	case text[0] == '#':
		comment, _, _ := strings.Cut(text, "\n")
		if strings.ContainsFunc(strings.TrimSuffix(comment, "\r"), func(r rune) bool { return r < ' ' && r != '\t' || r == '\u2028' || r == '\u2029' || r == '\u0085' }) {
			return ""
		}
		return comment
	}
	return text[:max(1, len(text)-len(strings.TrimLeftFunc(text, isName)))]
}
