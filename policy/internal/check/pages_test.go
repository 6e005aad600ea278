package check_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"sandline/policy"
)

const pagesDir = "../../../docs/checks"

// exampleIn reads the files of one section of a page: each is its name, and then a fenced block.
func exampleIn(page, heading string) machine {
	_, section, _ := strings.Cut(page, "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	m := machine{}
	for _, file := range regexp.MustCompile("(?s)`([^`\n]+)`\n\n```\\w*\n(.*?)```").FindAllStringSubmatch(section, -1) {
		m[file[1]] = file[2]
	}
	return m
}

func TestPagesShowWhatTheChecksDo(t *testing.T) {
	checks := policy.Checks("en")
	if pages, _ := filepath.Glob(pagesDir + "/*-*.md"); len(pages) != len(checks) {
		t.Errorf("%d pages for %d checks", len(pages), len(checks))
	}
	for _, c := range checks {
		t.Run(c.ID, func(t *testing.T) {
			page, err := os.ReadFile(filepath.Join(pagesDir, c.ID+".md"))
			if err != nil {
				t.Fatal(err)
			}
			before, after := exampleIn(string(page), "Before"), exampleIn(string(page), "After")
			if found := findingsOf(before.load(), c.ID); len(found) == 0 || found[0].Severity != c.Severity {
				t.Errorf("Before gives %+v, want a finding at level %s", found, c.Severity)
			}
			if len(after) == 0 {
				t.Error("there is no After")
			}
			for _, f := range after.load().Findings() {
				if f.Check == c.ID || f.Severity != "info" {
					t.Errorf("After gives %s: %s", f.Check, f.Message)
				}
			}
			verifyFindings(t, before.load())
		})
	}
}
