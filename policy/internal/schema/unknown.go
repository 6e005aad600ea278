package schema

import (
	"iter"
	"slices"
	"strings"

	"sandline/policy/internal/jsontree"
)

// Unknown is a member whose key the table does not have in that place. Claude Code ignores it.
type Unknown struct {
	Node *jsontree.Node
	in   *Type
}

// Spelling gives the key of the same object that was probably meant, or "".
func (u Unknown) Spelling() string {
	return Closest(u.Node.Name(), func(yield func(string) bool) {
		for key := range u.in.Keys() {
			if !yield(key.Name) {
				return
			}
		}
	})
}

// Place gives the path of the setting that was probably meant, when the key belongs in another
// object or was written with dots. Otherwise it gives nil.
func (u Unknown) Place() []string {
	written := strings.Split(strings.Join(u.Node.Path(), "."), ".")
	if !u.in.Block && u.in.Format != events {
		return nil
	}
	if Lookup(written...) != nil {
		return written
	}
	name := formerName(written[len(written)-1])
	var best []string
	bestShared := -1
	Walk(func(path []string, key *Key) {
		// Names deep inside small objects, such as "command", are too common to be evidence.
		parent := Lookup(path[:len(path)-1]...)
		guarded := parent == nil || path[0] == "hooks" || parent.Type.Block && (path[0] == "permissions" || path[0] == "sandbox")
		if key.Name != name || !guarded || !key.Type.For(u.Node).fits(u.Node) {
			return
		}
		if shared := sharedNames(path, written); shared > bestShared {
			best, bestShared = path, shared
		}
	})
	return best
}

func (t *Type) fits(n *jsontree.Node) bool { return n.Kind == t.jsonKind() || t.meant(n) != nil }

func sharedNames(a, b []string) (count int) {
	for _, name := range a {
		if slices.Contains(b, name) {
			count++
		}
	}
	return count
}

// formerName maps keys of earlier releases and of the command line to today's.
func formerName(name string) string {
	switch name {
	case "allowedTools":
		return "allow"
	case "disallowedTools", "deniedTools":
		return "deny"
	case "permissionMode":
		return "defaultMode"
	}
	return name
}

// Closest gives the one name that a slip in typing could have turned into the word, or "".
func Closest(word string, names iter.Seq[string]) string {
	word = squeeze(word)
	best, least := "", min(len(word)/4, 2)+1
	for name := range names {
		target := squeeze(name)
		if max(len(word)-len(target), len(target)-len(word)) > least {
			continue
		}
		if d := distance(word, target); d < least {
			best, least = name, d
		} else if d == least {
			best = ""
		}
	}
	return best
}

// squeeze drops what differs between camelCase, snake_case and kebab-case.
func squeeze(name string) string {
	return strings.Map(func(c rune) rune {
		if c == '_' || c == '-' || c == ' ' {
			return -1
		}
		return c
	}, strings.ToLower(name))
}

// distance counts the insertions, deletions, changes and swaps of neighbours that turn a into b.
func distance(a, b string) int {
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		older, previous, row = previous, row, older
		row[0] = i + 1
		for j := range len(b) {
			change := previous[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, previous[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
