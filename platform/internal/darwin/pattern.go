package darwin

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// longestString keeps below the 1,025 bytes at which sandbox-exec refuses the whole profile.
const longestString = 900

// quote makes text one string of the profile language, whatever it holds.
func quote(text string) string {
	var parts []string
	var out strings.Builder
	out.WriteByte('"')
	for _, c := range []byte(text) {
		if out.Len() >= longestString && (utf8.RuneStart(c) || out.Len() >= longestString+utf8.UTFMax) {
			parts = append(parts, out.String()+`"`)
			out.Reset()
			out.WriteByte('"')
		}
		switch {
		case c == '"' || c == '\\':
			out.Write([]byte{'\\', c})
		case c < ' ' || c == 0x7f:
			fmt.Fprintf(&out, `\x%02x`, c)
		default:
			out.WriteByte(c)
		}
	}
	if parts == nil {
		return out.String() + `"`
	}
	return "(string-append " + strings.Join(parts, " ") + " " + out.String() + `")`
}

// elements splits a glob. A final "**" adds nothing, since a match covers all below it.
func elements(glob string) []string {
	parts := slices.DeleteFunc(strings.Split(glob, "/"), func(part string) bool { return part == "" })
	for len(parts) > 0 && parts[len(parts)-1] == "**" {
		parts = parts[:len(parts)-1]
	}
	return parts
}

// globRegex matches the start of the paths that a glob matches below dir.
// Where it cannot be exact, it matches more for a denial and less for a grant.
// A denial ignores case, as most disks do.
func globRegex(dir string, glob []string, denial bool) string {
	var regex strings.Builder
	regex.WriteString("^" + literalRegex(strings.TrimSuffix(dir, "/"), false))
	for _, element := range glob {
		if element == "**" {
			regex.WriteString("(/[^/]+)*")
		} else {
			regex.WriteString("/" + elementRegex(element, denial))
		}
	}
	return regex.String()
}

// nameRegex matches the start of p, with its last name in any case.
func nameRegex(p string) string {
	dir, name := path.Split(p)
	return "^" + literalRegex(dir, false) + literalRegex(name, true)
}

func literalRegex(text string, anyCase bool) string {
	var out strings.Builder
	for _, r := range text {
		lower, upper := unicode.ToLower(r), unicode.ToUpper(r)
		switch {
		case strings.ContainsRune(`\.+*?()|[]{}^$`, r):
			out.WriteString(`\` + string(r))
		case !anyCase || lower == upper:
			out.WriteRune(r)
		case r <= unicode.MaxASCII:
			fmt.Fprintf(&out, "[%c%c]", lower, upper)
		default: // a class may be read as bytes
			fmt.Fprintf(&out, "(%c|%c)", lower, upper)
		}
	}
	return out.String()
}

func elementRegex(element string, denial bool) string {
	var out strings.Builder
	for rest := []rune(element); len(rest) > 0; rest = rest[1:] {
		switch end := classEnd(rest); {
		case rest[0] == '*':
			out.WriteString("[^/]*")
		case rest[0] == '?':
			out.WriteString(anyCharacter(denial))
		case end > 0:
			out.WriteString(classRegex(string(rest[1:end]), denial))
			rest = rest[end:]
		default:
			if rest[0] == '\\' && len(rest) > 1 {
				rest = rest[1:]
			}
			out.WriteString(literalRegex(string(rest[0]), denial))
		}
	}
	return out.String()
}

// anyCharacter holds whether Seatbelt matches bytes or characters.
func anyCharacter(denial bool) string {
	if denial {
		return "[^/][^ -~]*"
	}
	return "[^/]"
}

// classEnd gives the index of the bracket that closes a class at the start, or 0.
func classEnd(text []rune) int {
	for i := 1; text[0] == '[' && i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case ']':
			return i
		}
	}
	return 0
}

// classRegex keeps a class of letters, digits and ranges of one kind of them.
func classRegex(class string, denial bool) string {
	plain := class != "" && strings.Trim(class, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-") == ""
	for i := range len(class) {
		const kind = 0xe0 // the bits that tell digits, capitals and small letters apart
		if class[i] == '-' && (i == 0 || i == len(class)-1 || class[i-1]&kind != class[i+1]&kind || class[i-1] > class[i+1]) {
			plain = false
		}
	}
	switch {
	case plain && denial:
		return "[" + strings.ToLower(class) + strings.ToUpper(class) + "]"
	case plain:
		return "[" + class + "]"
	case denial:
		return anyCharacter(true)
	}
	return "//" // in no real path
}

// remainders gives what is left of a glob for the paths below its folder's
// descendant at relative.
func remainders(glob, relative []string) [][]string {
	switch {
	case len(glob) == 0:
		return nil
	case len(relative) == 0:
		return [][]string{glob}
	case glob[0] == "**":
		return append(remainders(glob, relative[1:]), remainders(glob[1:], relative)...)
	}
	if matched, _ := path.Match(strings.ToLower(glob[0]), strings.ToLower(relative[0])); matched {
		return remainders(glob[1:], relative[1:])
	}
	return nil
}
