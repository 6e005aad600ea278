package cli

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

// manual gives the text of each page, by its path from the module's root.
func manual(t *testing.T) map[string]string {
	root, pages := os.DirFS(moduleRoot), map[string]string{}
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/checks/*.md", "docs/checks/ja/*.md"} {
		names, _ := fs.Glob(root, pattern)
		for _, name := range names {
			text, err := fs.ReadFile(root, name)
			if err != nil {
				t.Fatal(err)
			}
			pages[name] = string(text)
		}
	}
	if len(pages) < 100 {
		t.Fatalf("only %d pages were found", len(pages))
	}
	return pages
}

// anchorsIn names a page's headings as GitHub does.
func anchorsIn(page string) (anchors []string) {
	dropped := regexp.MustCompile(`[^\pL\pN _-]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page, -1) {
		anchors = append(anchors, strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return anchors
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages, links := manual(t), regexp.MustCompile(`\]\(([\w./-]*)(?:#([^)]+))?\)`)
	for name, page := range pages {
		for _, link := range links.FindAllStringSubmatch(page, -1) {
			target, anchor := name, link[2]
			if link[1] != "" {
				target = path.Join(path.Dir(name), link[1])
			}
			if _, err := os.Stat(path.Join(moduleRoot, target)); err != nil {
				t.Errorf("%s links to %s, which does not exist", name, target)
			} else if anchor != "" && !slices.Contains(anchorsIn(pages[target]), anchor) {
				t.Errorf("%s links to #%s, which is no heading of %s", name, anchor, target)
			}
		}
	}
}

func TestTheManualNamesOnlyRealCommandsAndFlags(t *testing.T) {
	root := (&app{}).rootCommand()
	var commands []string
	for _, command := range root.Commands() {
		commands = append(commands, command.Name())
	}
	// A line of an example, or code in a sentence, where "sandline" may be left out before a command with a flag.
	lines := regexp.MustCompile("(?m)(?:`|^\\$ |run: )sandline ([a-z][^`\n]*)|^sandline ((?:" + strings.Join(commands, "|") + ") .*--.*)|`((?:" +
		strings.Join(slices.DeleteFunc(commands, func(name string) bool { return name == "claude" }), "|") + ") [^`\n]*--[^`\n]*)`")
	quoted, flags := regexp.MustCompile(`'[^']*'|"[^"]*"| -- .*`), regexp.MustCompile(` --([a-z-]+)`)
	for name, page := range manual(t) {
		for _, found := range lines.FindAllStringSubmatch(page, -1) {
			line := quoted.ReplaceAllString(found[1]+found[2]+found[3], "")
			line, _, _ = strings.Cut(line, " && ")
			command, _, err := root.Find(strings.Fields(line))
			if err != nil {
				t.Errorf("%s has `sandline %s`: %v", name, line, err)
				continue
			}
			for _, flag := range flags.FindAllStringSubmatch(line, -1) {
				if !hasFlag(command, flag[1]) {
					t.Errorf("%s has `sandline %s`, but that command has no --%s", name, line, flag[1])
				}
			}
		}
	}
}

func hasFlag(command *cobra.Command, name string) bool {
	return name == "help" || command.Flag(name) != nil
}
