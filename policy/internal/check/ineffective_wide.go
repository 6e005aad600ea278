package check

import (
	"path"
	"strings"
	"unicode/utf8"

	"sandline/policy/internal/config"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/shell"
)

// withPlainCharacters gives a rule with ASCII in place of the look-alike characters that keep it
// from matching. Those in a name stay: a folder may well be called "患者　データ（新）".
func (p *pass) withPlainCharacters(r *config.Rule) string {
	open := strings.IndexAny(r.Text, "(（")
	if open < 0 {
		return plainCharacters(r.Text)
	}
	_, width := utf8.DecodeRuneInString(r.Text[open:])
	tool, rest := plainCharacters(r.Text[:open]), r.Text[open+width:]
	if inside, closed := strings.CutSuffix(rest, "）"); closed {
		rest = inside + ")"
	}
	switch program := firstWord(rest); {
	case tool+"("+rest != r.Text: // the content is judged once the rule parses
	case isPathTool(r.Tool):
		if !p.namesExisting(r) {
			rest = withPlainWildcards(rest)
		}
	case !rule.IsShell(r.Tool):
		if r.Kind != rule.OnName {
			rest = plainCharacters(rest)
		}
	case strings.ContainsAny(program, "\u3000\u00a0＊：") && !p.Disk.Exists(config.Abs(p.Dir, strings.TrimRight(program, ":*)"))):
		rest = plainCharacters(rest)
	}
	return tool + "(" + rest
}

func isPathTool(tool string) bool {
	return shell.OneOf(tool, "Read", "Edit", "Write", "MultiEdit", "NotebookEdit", "Glob", "Grep")
}

// withPlainWildcards mends the full-width stars that start or end a name, as in "＊.pem".
func withPlainWildcards(pattern string) string {
	names := strings.Split(strings.TrimSuffix(pattern, ")"), "/")
	for i, name := range names {
		if strings.HasPrefix(name, "＊") || strings.HasSuffix(name, "＊") {
			names[i] = strings.ReplaceAll(name, "＊", "*")
		}
	}
	return strings.Join(names, "/") + pattern[len(strings.TrimSuffix(pattern, ")")):]
}

// namesExisting reports whether each odd name of a path rule is that of something here, spelled just so.
func (p *pass) namesExisting(r *config.Rule) bool {
	if r.Kind != rule.OnPath {
		return false
	}
	fixed, glob := p.splitGlob(r.Tool, path.Join(p.Anchor(r), r.Path.Pattern))
	return p.Disk.Exists(fixed) && !strings.ContainsAny(glob, " \t＊") && strings.Contains(fixed, path.Clean(strings.TrimSuffix(r.Path.Pattern, glob)))
}

func plainCharacters(text string) string {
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
