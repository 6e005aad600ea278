package editor_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
)

func readFile(t *testing.T, file string) []byte {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func readBundle(t *testing.T, file string) (bundle map[string]string) {
	t.Helper()
	if err := json.Unmarshal(readFile(t, file), &bundle); err != nil {
		t.Fatal(err)
	}
	return bundle
}

// TestEveryStringOfThePluginsIsTranslated also finds translations that nothing uses.
func TestEveryStringOfThePluginsIsTranslated(t *testing.T) {
	placeholder := regexp.MustCompile(`\{\d\}|%s`)
	placeholders := func(text string) []string { return slices.Sorted(slices.Values(placeholder.FindAllString(text, -1))) }
	for _, c := range []struct{ sources, use, bundle string }{
		{"vscode/src/*.ts", `l10n\.t\(\s*(?:"([^"]*)")?`, "vscode/l10n/bundle.l10n.ja.json"},
		{"vscode/package.json", `"%([^"]*)%"`, "vscode/package.nls.json"},
		{"vscode/package.json", `"%([^"]*)%"`, "vscode/package.nls.ja.json"},
		{"nvim/*/*.lua", `\btranslate\("([^"]*)"`, "nvim/l10n/sandline.ja.json"},
	} {
		bundle, used := readBundle(t, c.bundle), map[string]bool{}
		files, _ := filepath.Glob(c.sources)
		for _, file := range files {
			for _, match := range regexp.MustCompile(c.use).FindAllSubmatch(readFile(t, file), -1) {
				text := string(match[1])
				if used[text] = true; bundle[text] == "" || !slices.Equal(placeholders(text), placeholders(bundle[text])) {
					t.Errorf("%s: %q is %q in %s", file, text, bundle[text], c.bundle)
				}
			}
		}
		for text := range bundle {
			if !used[text] {
				t.Errorf("%s: %q is never used", c.bundle, text)
			}
		}
	}
}
