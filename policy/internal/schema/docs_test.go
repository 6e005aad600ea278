package schema

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

const (
	docsPage   = "../../../docs/settings.md"
	docsMarker = "<!-- The rest is generated: UPDATE=1 go test ./policy/internal/schema -->\n"
)

func TestDocsListEveryKey(t *testing.T) {
	page, err := os.ReadFile(docsPage)
	if err != nil {
		t.Fatal(err)
	}
	prose, _, _ := strings.Cut(string(page), docsMarker)
	want := prose + docsMarker + keyTables()
	if os.Getenv("UPDATE") != "" {
		if err := os.WriteFile(docsPage, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(page) != want {
		t.Error("docs/settings.md is out of date: run UPDATE=1 go test ./policy/internal/schema")
	}
}

func keyTables() string {
	var out strings.Builder
	section := func(title string, groups ...[]Key) {
		fmt.Fprintf(&out, "\n### %s\n\n| Key | Value | Meaning | Notes |\n|---|---|---|---|\n", title)
		walk(&Type{More: groups}, nil, func(path []string, key *Key) {
			escape := strings.NewReplacer("*", `\*`, "|", `\|`, "$", `\$`, "~", `\~`).Replace
			fmt.Fprintf(&out, "| `%s` | %s | %s | %s |\n", strings.Join(path, "."), key.Type, escape(key.Description().String()), notes(path, key))
		})
	}
	section("Permissions", slices.Concat(settingsFile.Fields[:1], settingsFile.Fields[2:]))
	section("Sandbox", settingsFile.Fields[1:2])
	titles := []string{"Hooks", "MCP servers", "Helper commands", "Plugins and skills", "Models", "Organisations", "Features", "Interface"}
	for i, group := range settingsFile.More {
		section(titles[i], group)
	}
	return out.String()
}

func notes(path []string, key *Key) string {
	var notes []string
	note := func(applies bool, text string) {
		if applies {
			notes = append(notes, text)
		}
	}
	note(key.Default != "", "default `"+key.Default+"`")
	note(key.Required, "required")
	note(key.Only != 0, "only "+key.Only.String())
	note(key.OS != 0, "only "+key.OS.String())
	note(key.Wins != "", "`"+key.Wins+"` in any file wins")
	note(key.Loosens != "", "loosens")
	note(key.Lenient || path[0] == "hooks" && len(path) == 2 && !isGuardEvent(key.Name), "lenient")
	note(key.Bearing == Unmodelled, "not modelled")
	note(key.Deprecated, "deprecated")
	return strings.Join(notes, "; ")
}
