package assist

import (
	"cmp"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/rule"
)

func startMode(s *config.Settings) string {
	return cmp.Or(s.Get("permissions.defaultMode").Text(), "default")
}

func addExamples(p *page, s *config.Settings, r *config.Rule) {
	switch r.Kind {
	case rule.OnPath:
		p.list(commandAccess(s, examplePath(resolvedPattern(s, r))))
	case rule.OnDomain:
		p.list([]string{connectExample(s, exampleHost(string(r.Domain)), 0)})
	}
}

func commandExamples(_ *config.Settings, c rule.Command) []string {
	return []string{"For example " + code(c.Example("x")) + "."}
}

func exitsSummary(s *config.Settings) (string, bool) {
	if retry, _ := s.Bool("sandbox.allowUnsandboxedCommands"); retry {
		return "retry outside: possible", true
	}
	return "retry outside: off", len(s.List("sandbox.excludedCommands")) > 0
}

func exampleHost(pattern string) string {
	if pattern == "*" {
		return "example.com"
	}
	return strings.ReplaceAll(pattern, "*", "www")
}

// examplePath fills the wildcards of a path pattern.
func examplePath(pattern string) string {
	return strings.NewReplacer("/**/", "/folder/", "**", "file", "[*]", "*", "[?]", "?", "*", "x", "?", "x", `\`, "").Replace(pattern)
}
