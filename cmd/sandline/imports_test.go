package main

import (
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// mayImport is the table of docs/architecture.md.
var mayImport = map[string][]string{
	"cmd":    {"server", "exec", "policy", "platform", "watch", "docs"},
	"server": {"exec", "policy", "platform", "watch", "docs"},
	"exec":   {"policy", "platform", "watch"},
}

// everywhere are the packages of plain types that any folder may import.
var everywhere = []string{"sandline/platform/plan", "sandline/policy/message", "sandline/policy/folders", "sandline/policy/gitindex"}

var testSupport = []string{"sandline/policy/conformance", "sandline/platform/platformtest", "sandline/cmd/internal/dev"}

func under(path string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return path == root || strings.HasPrefix(path, root+"/") })
}

func topFolder(path string) string { return strings.Split(path, "/")[1] }

// policyLayers gives each package of policy its row in the table of docs/architecture.md.
func policyLayers(t *testing.T) map[string]int {
	page, err := os.ReadFile("../../docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(page), "### Inside `policy`")
	table, _, _ = strings.Cut(table, "###")
	layers := map[string]int{}
	for row, line := range strings.Split(table, "\n") {
		if cells := strings.Split(line, "|"); strings.HasPrefix(line, "| `") {
			for name := range strings.SplitSeq(cells[1], ",") {
				layers[strings.Trim(name, " `")] = row
			}
		}
	}
	return layers
}

func TestPolicyIsLayered(t *testing.T) {
	layers := policyLayers(t)
	for _, fields := range imports(t) {
		if !strings.HasPrefix(fields[0], "sandline/policy/") || under(fields[0], testSupport...) {
			continue
		}
		own, listed := layers[path.Base(fields[0])]
		if !listed {
			t.Errorf("%s is not in the table of layers", fields[0])
		}
		for _, imported := range fields[1:] {
			if listed && under(imported, "sandline") && layers[path.Base(imported)] > own {
				t.Errorf("%s imports %s, which is in a later row", fields[0], imported)
			}
		}
	}
}

// imports gives each package, followed by those that it imports.
func imports(t *testing.T) (packages [][]string) {
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "sandline/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		packages = append(packages, strings.Fields(line))
	}
	return packages
}

func TestImportsGoOneWay(t *testing.T) {
	for _, fields := range imports(t) {
		if under(fields[0], testSupport...) {
			continue
		}
		from := topFolder(fields[0])
		for _, imported := range fields[1:] {
			var fault string
			switch {
			case under(imported, testSupport...):
				fault = "it is for tests"
			case under(imported, everywhere...):
				continue
			case under(imported, "sandline") && topFolder(imported) != from && !slices.Contains(mayImport[from], topFolder(imported)):
				fault = "imports go one way"
			case under(imported, "go.lsp.dev") && from != "server":
				fault = "only the server knows LSP"
			case from == "policy" && (under(imported, "os", "time", "math/rand", "path/filepath") || imported == "net" || imported == "net/http"):
				fault = "policy is pure"
			default:
				continue
			}
			t.Errorf("%s imports %s, but %s", fields[0], imported, fault)
		}
	}
}

// trustedCore reads the table of docs/architecture.md, where "in `folder`:" leads the names that follow it.
func trustedCore(t *testing.T) (packages []string) {
	page, err := os.ReadFile("../../docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "## The trusted core")
	section, _, _ = strings.Cut(section, "\n## ")
	for line := range strings.Lines(section) {
		folder := "sandline/"
		for _, name := range regexp.MustCompile("`([^`]*)`(:?)").FindAllStringSubmatch(line, -1) {
			if name[2] == ":" {
				folder = "sandline/" + name[1] + "/"
			} else if strings.HasPrefix(line, "|") {
				packages = append(packages, folder+name[1])
			}
		}
	}
	return slices.Sorted(slices.Values(packages))
}

func TestTheTrustedCoreKeepsToItsBorder(t *testing.T) {
	var imported []string
	for _, system := range []string{"linux", "darwin"} {
		list := exec.Command("go", "list", "-deps", "sandline/exec", "sandline/exec/claude")
		list.Env = append(os.Environ(), "GOOS="+system)
		listing, err := list.Output()
		if err != nil {
			t.Fatal(err)
		}
		imported = append(imported, slices.DeleteFunc(strings.Fields(string(listing)), func(name string) bool { return !under(name, "sandline") })...)
	}
	imported = slices.Compact(slices.Sorted(slices.Values(imported)))
	if diff := cmp.Diff(trustedCore(t), imported); diff != "" {
		t.Errorf("the table in docs/architecture.md differs from the imports (-table +imports):\n%s", diff)
	}
	for _, name := range imported {
		if name == "sandline/policy" || slices.Contains([]string{"check", "assist", "report", "history", "setup", "reach"}, path.Base(name)) {
			t.Errorf("%s is in the trusted core", name)
		}
	}
}
