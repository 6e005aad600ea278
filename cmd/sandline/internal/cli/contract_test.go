package cli

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"sandline/policy"
)

const moduleRoot = "../../../.."

// TestContract lists what a release promises. Once released, a line of the golden file must stay.
func TestContract(t *testing.T) {
	lines := commandLines((&app{}).rootCommand())
	lines = append(lines, fmt.Sprint("exit findings ", exitFindings), fmt.Sprint("exit failure ", exitFailure), fmt.Sprint("exit no-sandbox ", exitNoSandbox))
	for _, check := range policy.Checks("en") {
		lines = append(lines, "check "+check.ID)
	}
	for _, folder := range outputFolders {
		inspect(t, folder, func(n ast.Node) bool {
			lines = append(lines, wireNames(strings.Replace(folder, "/internal", "", 1), n)...)
			_, isImport := n.(*ast.ImportSpec)
			return !isImport
		})
	}
	// These were released under other spellings: a choice that has grown, and a field now embedded.
	for now, released := range map[string][]string{
		"flag sandline check --scope managed|user|project|local|mcp": {"flag sandline check --scope managed|user|project|local"},
		"json server place.folder":                                   {"json server editArgs.folder", "json server explainArgs.folder", "json server reportArgs.folder"},
	} {
		if slices.Contains(lines, now) {
			lines = append(lines, released...)
		}
	}
	slices.Sort(lines)
	got := strings.Join(slices.Compact(lines), "\n") + "\n"

	const golden = "testdata/contract.txt"
	if os.Getenv("UPDATE") != "" {
		if err := os.WriteFile(golden, []byte(got), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(golden)
	if diff := cmp.Diff(string(want), got); err != nil || diff != "" {
		t.Errorf("the contract changed; if nothing breaks, rerun with UPDATE=1 (%v):\n%s", err, diff)
	}
}

// outputFolders hold the structs that users see as JSON.
var outputFolders = []string{
	"exec/display", "policy", "policy/internal/report", "server", "cmd/sandline/internal/audit", "cmd/sandline/internal/doctor",
	"cmd/sandline/internal/report", "cmd/sandline/internal/verify", "cmd/sandline/internal/cli", "cmd/sandline/internal/undo",
}

func commandLines(cmd *cobra.Command) []string {
	lines := []string{"command " + cmd.CommandPath()}
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		line := fmt.Sprintf("flag %s --%s %s", cmd.CommandPath(), f.Name, f.Value.Type())
		if f.Shorthand != "" {
			line += " -" + f.Shorthand
		}
		lines = append(lines, line)
	})
	for _, sub := range cmd.Commands() {
		lines = append(lines, commandLines(sub)...)
	}
	return lines
}

func inspect(t *testing.T, folder string, visit func(ast.Node) bool) {
	paths, _ := filepath.Glob(filepath.Join(moduleRoot, folder, "*.go"))
	if len(paths) == 0 {
		t.Fatalf("no Go files in %s", folder)
	}
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		ast.Inspect(file, visit)
	}
}

var rpcName = regexp.MustCompile(`^"sandline[/.][a-zA-Z]+"$`)

func wireNames(folder string, n ast.Node) (lines []string) {
	if literal, ok := n.(*ast.BasicLit); ok && folder == "server" && rpcName.MatchString(literal.Value) {
		return []string{"rpc " + strings.Trim(literal.Value, `"`)}
	}
	var owner string
	switch n := n.(type) {
	case *ast.TypeSpec:
		owner = n.Name.Name
	case *ast.FuncDecl:
		owner = n.Name.Name
	default:
		return nil
	}
	ast.Inspect(n, func(inner ast.Node) bool {
		if field, ok := inner.(*ast.Field); ok && field.Tag != nil {
			tag, _ := strconv.Unquote(field.Tag.Value)
			if name, _, _ := strings.Cut(reflect.StructTag(tag).Get("json"), ","); name != "" && name != "-" {
				lines = append(lines, fmt.Sprintf("json %s %s.%s", folder, owner, name))
			}
		}
		return true
	})
	return lines
}
