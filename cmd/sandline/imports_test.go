package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// mayImport is the table of docs/architecture.md.
var mayImport = map[string][]string{
	"cmd":    {"server", "exec", "policy", "platform", "watch", "docs"},
	"server": {"exec", "policy", "platform", "watch", "docs"},
	"exec":   {"policy", "platform", "watch"},
}

var testSupport = []string{"sandline/policy/conformance", "sandline/platform/platformtest"}

func under(path string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return path == root || strings.HasPrefix(path, root+"/") })
}

func topFolder(path string) string { return strings.Split(path, "/")[1] }

func TestImportsGoOneWay(t *testing.T) {
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "sandline/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		fields := strings.Fields(line)
		if under(fields[0], testSupport...) {
			continue
		}
		from := topFolder(fields[0])
		for _, imported := range fields[1:] {
			var fault string
			switch {
			case under(imported, testSupport...):
				fault = "it is for tests"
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
