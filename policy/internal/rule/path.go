package rule

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Anchor is the folder that a path pattern hangs off.
type Anchor uint8

const (
	// AtStart is "x" or "./x": the folder Claude Code started in.
	AtStart Anchor = iota
	// AtSource is "/x": the start folder too, but the configuration folder in the user's settings.
	AtSource
	// AtHome is "~/x".
	AtHome
	// AtRoot is "//x".
	AtRoot
)

// Path is the gitignore-style pattern of a Read or Edit rule. It ignores case.
type Path struct {
	Anchor Anchor
	// Pattern is the text after the anchor, as written.
	Pattern string
	// Negated patterns start with "!" and take paths out of earlier ones.
	Negated bool
	// AnyDepth is set if the pattern matches a name anywhere below the anchor.
	AnyDepth bool

	segments   []string
	folderOnly bool
}

// ParsePath reads a path pattern. "src/**" means any src folder, except in an allow rule.
func ParsePath(text string, effect Effect) Path {
	var p Path
	text, p.Negated = strings.CutPrefix(text, "!")
	p.Anchor, p.Pattern = cutAnchor(text)
	pinned := p.Anchor != AtStart
	if p.Negated && pinned {
		p.Anchor, p.Pattern = AtStart, text
	}
	pattern, tree := strings.CutSuffix(strings.TrimRight(strings.ToLower(p.Pattern), " "), "/**")
	pattern, p.folderOnly = strings.CutSuffix(pattern, "/")
	if stem, escaped := strings.CutSuffix(pattern, `\*`); escaped {
		// A final star cannot be escaped.
		pattern = stem + "*"
	}
	p.AnyDepth = !pinned && !strings.Contains(pattern, "/") && (!tree || effect != Allow)
	p.segments = Segments(pattern)
	if last := len(p.segments) - 1; last >= 0 && p.segments[last] == "**" {
		p.segments[last], p.folderOnly = "*", false
	}
	if p.AnyDepth && len(p.segments) > 0 {
		p.segments = slices.Insert(p.segments, 0, "**")
	}
	return p
}

func cutAnchor(text string) (Anchor, string) {
	switch {
	case strings.HasPrefix(text, "//"):
		return AtRoot, text[2:]
	case strings.HasPrefix(text, "~/"):
		return AtHome, text[2:]
	case strings.HasPrefix(text, "/"):
		return AtSource, text[1:]
	}
	return AtStart, strings.TrimPrefix(text, "./")
}

// Segments splits a path into the lower-case names that patterns are matched against.
func Segments(path string) []string {
	return strings.FieldsFunc(strings.ToLower(path), func(r rune) bool { return r == '/' })
}

// Match reports whether the pattern covers a path relative to its anchor, or a folder above it.
// It takes no notice of Negated.
func (p Path) Match(relative string) bool {
	names := Segments(relative)
	for depth := 1; depth <= len(names); depth++ {
		if p.MatchExactly(names[:depth], depth < len(names)) {
			return true
		}
	}
	return false
}

// MatchExactly reports whether the pattern names this very file or folder.
func (p Path) MatchExactly(names []string, isFolder bool) bool {
	return (isFolder || !p.folderOnly) && matchSequence(len(p.segments), len(names),
		func(i int) bool { return p.segments[i] == "**" },
		func(i, j int) bool { return matchName(p.segments[i], names[j]) })
}

// Keys lists texts of which each is a name, or the extension of a name, in every matching path.
func (p Path) Keys() []string {
	var keys []string
	for _, segment := range p.segments {
		literal := segment[strings.LastIndexAny(segment, `*?[]\`)+1:]
		if literal == segment {
			keys = append(keys, segment)
		} else if dot := strings.LastIndexByte(literal, '.'); dot >= 0 {
			keys = append(keys, literal[dot:])
		}
	}
	return keys
}

// Stem gives the longest text that a name in every matching path starts with.
func (p Path) Stem() (stem string) {
	for _, segment := range p.segments {
		if end := strings.IndexAny(segment, `*?[\`); end > len(stem) {
			stem = segment[:end]
		}
	}
	return stem
}

func matchName(pattern, name string) bool {
	if !strings.ContainsAny(pattern, `?[\`) {
		return MatchStars(pattern, name)
	}
	elements, runes := splitElements(inUnits(pattern)), []rune(inUnits(name))
	return matchSequence(len(elements), len(runes),
		func(i int) bool { return elements[i] == "*" },
		func(i, j int) bool { return matchRune(elements[i], runes[j]) })
}

// inUnits writes each character beyond U+FFFF as two private ones, since a ? matches one UTF-16 unit.
func inUnits(text string) string {
	const privateFromSurrogate = 0x100000 - 0xd800
	if !strings.ContainsFunc(text, func(r rune) bool { return r > 0xffff }) {
		return text
	}
	var units strings.Builder
	for _, r := range text {
		if high, low := utf16.EncodeRune(r); high != utf8.RuneError {
			units.WriteRune(high + privateFromSurrogate)
			r = low + privateFromSurrogate
		}
		units.WriteRune(r)
	}
	return units.String()
}

// splitElements cuts a name pattern into stars and the parts that each match one character.
func splitElements(pattern string) []string {
	var elements []string
	for pattern != "" {
		_, size := utf8.DecodeRuneInString(pattern)
		switch pattern[0] {
		case '\\':
			_, next := utf8.DecodeRuneInString(pattern[1:])
			size += next
		case '[':
			if size = strings.IndexByte(pattern, ']') + 1; size == 0 {
				size = len(pattern)
			}
		}
		elements, pattern = append(elements, pattern[:size]), pattern[size:]
	}
	return elements
}

func matchRune(element string, r rune) bool {
	switch element[0] {
	case '?':
		return true
	case '\\':
		return matchEscape(element[1:], r)
	case '[':
		members, closed := strings.CutSuffix(element[1:], "]")
		// Claude Code's matcher mangles a class that holds a wildcard.
		return closed && !strings.ContainsAny(members, "*?") && inClass([]rune(members), r)
	}
	return element == string(r)
}

// matchEscape follows Claude Code, which hands an escape to a regular expression as it stands.
func matchEscape(escaped string, r rune) bool {
	digit := '0' <= r && r <= '9'
	switch escaped {
	case "d":
		return digit
	case "w":
		return digit || r == '_' || 'a' <= r && r <= 'z'
	case "s":
		return unicode.IsSpace(r)
	case "?", "b", "f", "n", "r", "t", "v":
		return false
	}
	return escaped == string(r)
}

// inClass has no negation: unlike git, Claude Code takes a leading ! or ^ literally.
func inClass(members []rune, r rune) bool {
	for i := 0; i < len(members); i++ {
		low, high := members[i], members[i]
		if i+2 < len(members) && members[i+1] == '-' {
			high = members[i+2]
			i += 2
		}
		if low <= r && r <= high {
			return true
		}
	}
	return false
}

func pathProblem(text string) Problem {
	_, pattern := cutAnchor(strings.TrimPrefix(text, "!"))
	_, inBraces, _ := strings.Cut(pattern, "{")
	names := strings.Split(pattern, "/")
	switch {
	case strings.Contains(pattern, ":*"):
		return ColonStarOnPath
	case strings.HasPrefix(pattern, "$") || strings.HasPrefix(pattern, "%") && strings.Count(pattern, "%") > 1:
		return VariableInPath
	case strings.Contains(inBraces, ",") && strings.Contains(inBraces, "}"):
		return BracesInPath
	case separatesWithBackslash(pattern):
		return BackslashInPath
	case slices.Contains(names, "..") || slices.Contains(names, "."):
		return DotsInPath
	}
	return NoProblem
}

// separatesWithBackslash tells "secrets\**" from an escape such as "\[id\]".
func separatesWithBackslash(pattern string) bool {
	for _, rest := range strings.Split(pattern, `\`)[1:] {
		if rest != "" && !strings.ContainsAny(rest[:1], "[]()?!# ") {
			return true
		}
	}
	return false
}
