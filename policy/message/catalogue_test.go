package message

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// catalogue gives each id of a language with its text.
func catalogue(t *testing.T, language Language) map[string]string {
	listing, err := catalogues.ReadDir(string(language))
	if err != nil {
		t.Fatal(err)
	}
	all := map[string]string{}
	for _, file := range listing {
		data, _ := catalogues.ReadFile(string(language) + "/" + file.Name())
		for line := range strings.Lines(string(data)) {
			name, text, found := strings.Cut(strings.TrimSuffix(line, "\n"), " = ")
			id := strings.TrimSuffix(file.Name(), "txt") + name
			switch _, repeated := all[id]; {
			case line == "\n" || line[0] == '#':
			case !found || repeated || strings.Count(text, "`")%2 != 0:
				t.Errorf("%s/%s: repeated or malformed: %s", language, file.Name(), line)
			default:
				all[id] = text
			}
		}
	}
	return all
}

var field = regexp.MustCompile(`\{\{|\{([^|}]*)(\|?)[^}]*\}`)

// fields gives the names that an entry uses, and those of them whose value it shows.
func fields(text string) (used, shown []string) {
	for _, match := range field.FindAllStringSubmatch(text, -1) {
		if match[0] != "{{" {
			used = append(used, match[1])
		}
		if match[0] != "{{" && match[2] == "" {
			shown = append(shown, match[1])
		}
	}
	return sorted(used), sorted(shown)
}

func sorted(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

func TestEveryMessageIsTranslatedWithItsArguments(t *testing.T) {
	english, japanese := catalogue(t, English), catalogue(t, Japanese)
	prose := regexp.MustCompile(`[a-z]+ [a-z]+ [a-z]+ [a-z]+`)
	code := regexp.MustCompile("`[^`]*`|\\{[^}]*\\}|sandline .*")
	for id, text := range english {
		translation, found := japanese[id]
		used, shown := fields(text)
		usedThere, shownThere := fields(translation)
		switch {
		case !found:
			t.Errorf("%s has no Japanese", id)
		case !slices.Equal(used, sorted(slices.Concat(used, usedThere))) || !slices.Equal(shownThere, sorted(slices.Concat(shown, shownThere))):
			t.Errorf("%s takes %v in English and %v in Japanese", id, used, usedThere)
		case text == translation && prose.MatchString(code.ReplaceAllString(text, "")):
			t.Errorf("%s is still English in the Japanese catalogue", id)
		}
	}
	for id := range japanese {
		// The English help is in the commands themselves.
		if _, found := english[id]; !found && !strings.HasPrefix(id, "help.") {
			t.Errorf("%s has no English", id)
		}
	}
}

// nameIn gives the name of this package that an expression refers to, if any.
func nameIn(file *ast.File, e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Ident:
		if file.Name.Name == "message" {
			return e.Name
		}
	case *ast.SelectorExpr:
		if pkg, ok := e.X.(*ast.Ident); ok && pkg.Name == "message" {
			return e.Sel.Name
		}
	}
	return ""
}

func literal(e ast.Expr) (string, bool) {
	if lit, ok := e.(*ast.BasicLit); ok {
		text, err := strconv.Unquote(lit.Value)
		return text, err == nil
	}
	return "", false
}

// use is one place in the source that makes a message.
type use struct {
	at, id string
	args   []string
	keyed  bool
}

func useAt(file *ast.File, n ast.Node) (u use, found bool) {
	switch n := n.(type) {
	case *ast.CompositeLit:
		if nameIn(file, n.Type) == "Message" && len(n.Elts) == 1 {
			u.id, found = literal(n.Elts[0].(*ast.KeyValueExpr).Value)
		}
	case *ast.CallExpr:
		name := nameIn(file, n.Fun)
		if name != "New" && name != "Keyed" {
			break
		}
		u.id, _ = literal(n.Args[0])
		u.keyed, found = name == "Keyed", true
		for _, arg := range n.Args[1:] {
			argName := "(not a literal)"
			if call, ok := arg.(*ast.CallExpr); ok && nameIn(file, call.Fun) != "" {
				argName, _ = literal(call.Args[0])
			}
			u.args = append(u.args, argName)
		}
	}
	return u, found
}

func usesInSource(t *testing.T) []use {
	var uses []use
	positions := token.NewFileSet()
	err := filepath.WalkDir("../..", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "node_modules" || entry.Name() == "testdata":
			return fs.SkipDir
		case !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(positions, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for n := range ast.Preorder(file) {
			if u, found := useAt(file, n); found {
				u.at = positions.Position(n.Pos()).String()
				uses = append(uses, u)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return uses
}

func TestSourceAndCatalogueAgree(t *testing.T) {
	english := catalogue(t, English)
	unused := maps.Clone(english)
	for _, u := range usesInSource(t) {
		text, found := english[u.id]
		wanted, _ := fields(text)
		switch {
		case u.keyed && u.id != "":
			maps.DeleteFunc(unused, func(id, _ string) bool { return strings.HasPrefix(id, u.id+".") })
		case !found:
			t.Errorf("%s: the id %q is not in the catalogue, or is not a literal", u.at, u.id)
		case !slices.Equal(wanted, sorted(u.args)):
			t.Errorf("%s: %s takes %v, but is given %v", u.at, u.id, wanted, u.args)
		}
		delete(unused, u.id)
	}
	for id := range unused {
		t.Errorf("%s is never used", id)
	}
}
