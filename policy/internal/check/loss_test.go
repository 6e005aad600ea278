package check_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"sandline/policy"
	"sandline/policy/internal/flags"
	"sandline/policy/internal/frontmatter"
	"sandline/policy/internal/jsontree"
)

func isSandboxed(s *policy.Snapshot) bool {
	return s.Decide(policy.Call{Tool: "Bash", Input: map[string]any{"command": "true"}}).Sandboxed
}

// loss names something that the user wrote, and that a safe fix took away or gave another meaning.
// Only the text that the finding underlines may be respelled, and even that keeps its names.
func loss(before, after *policy.Snapshot, f policy.Finding) string {
	was, now := contentOf(before), contentOf(after)
	culprit := textOf(before, f.Location.File)[f.Location.Start:f.Location.End]
	for _, text := range now {
		if strings.ContainsFunc(text, unicode.IsControl) && strings.Contains(text, `:\`) {
			return fmt.Sprintf("the path %q has a control character", text)
		}
	}
	whole := strings.ToLower(strings.Join(now, " "))
	for _, text := range was {
		if slices.Contains(now, text) {
			continue
		}
		if !strings.Contains(culprit, text) && !strings.Contains(culprit, jsontree.Quote(text)) {
			return fmt.Sprintf("%q is lost", text)
		}
		if _, specifier, isRule := strings.Cut(text, "("); isRule && !strings.Contains(strings.ToLower(text), "sandbox") {
			for _, word := range regexp.MustCompile(`[a-z0-9]+`).FindAllString(specifier, -1) {
				if !strings.Contains(whole, word) && !slices.Contains([]string{"http", "https", "command", "path", "file", "url"}, word) && !strings.Contains(text, "://") {
					return fmt.Sprintf("%q of %q is lost", word, text)
				}
			}
		} else if f.Check != "unknown-key" && f.Check != "invalid-value" && f.Check != "ineffective-rule" && f.Check != "misanchored-path" {
			return fmt.Sprintf("%q is lost", text)
		}
	}
	return ""
}

// contentOf lists the values and comments of every JSON file and front matter.
func contentOf(s *policy.Snapshot) (content []string) {
	for _, file := range s.Files() {
		tree := jsontree.Parse(file.Text)
		if !strings.HasSuffix(file.Path, ".json") {
			page := frontmatter.Parse(file.Text)
			if page.Fields == nil {
				continue
			}
			content = append(content, file.Text[page.Body:])
			content = append(content, regexp.MustCompile(`# \w+`).FindAllString(file.Text, -1)...)
			for _, field := range page.Fields.Members() {
				for _, entry := range flags.Tools(file.Text, field) {
					content = append(content, entry.Str)
				}
			}
			continue
		}
		tree.Root.Walk(func(n *jsontree.Node) {
			if n.Is(jsontree.String) {
				content = append(content, n.Str)
			} else if n.Is(jsontree.Bool) || n.Is(jsontree.Number) {
				content = append(content, jsontree.Format(n))
			}
		})
		for _, problem := range tree.Problems {
			if problem.Cause == jsontree.Comment {
				content = append(content, strings.Join(strings.Fields(strings.Trim(file.Text[problem.Start:problem.End], "/*#")), " "))
			}
		}
	}
	return content
}
