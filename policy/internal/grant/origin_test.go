package grant

import (
	"go/ast"
	"go/parser"
	"go/token"
	"strconv"
	"testing"
)

func TestEveryDefaultIsWorded(t *testing.T) {
	file, err := parser.ParseFile(token.NewFileSet(), "origin.go", nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	count := 0
	for n := range ast.Preorder(file) {
		if spec, ok := n.(*ast.ValueSpec); ok && len(spec.Values) == 1 {
			id, _ := strconv.Unquote(spec.Values[0].(*ast.BasicLit).Value)
			if count++; !(Origin{Default: Default(id)}).Message().Known() {
				t.Errorf("%s has no entry in the catalogue", spec.Names[0])
			}
		}
	}
	if count == 0 {
		t.Fatal("found no defaults")
	}
}
