package setup

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/amend"
	"sandline/policy/internal/config"
	"sandline/policy/internal/ownfile"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/toolchain"
	"sandline/policy/message"
)

const readKey = "sandbox.filesystem.allowRead"

// envVariants match the relatives of .env, and envExamples those among them that show no real value.
var (
	envVariants = []string{".env.*", ".env-*", ".env_*"}
	envExamples = []string{".env*example*", ".env*sample*", ".env*template*", ".env*.dist"}
)

func named(file string, patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return rule.MatchStars(pattern, path.Base(file)) })
}

// hideEnvFiles hides every variant of .env but the examples. The file tools take a rule with "!" as
// an exception, and the sandbox does not, so there each example is opened again. That is done by name:
// Claude Code would follow a link that matched a pattern, and a command can make links.
func hideEnvFiles(s *config.Settings, f *config.File) amend.Change {
	if !amend.TakesRules(s, f) {
		return amend.Change{}
	}
	hidden, examples := envFilesOf(s)
	var change amend.Change
	var entries []string
	if f.Scope.InRepository() {
		for _, file := range examples {
			entries = append(entries, amend.PlaceOf(s, f, file).Entry())
			change.Grants = append(change.Grants, ownfile.Claim(readKey, entries[len(entries)-1]))
		}
	}
	change.Edit = func(d *config.Draft) {
		for _, pattern := range envVariants {
			d.Append(f, amend.ListOf(rule.Deny), "Read(**/"+pattern+")")
		}
		for _, pattern := range envExamples {
			d.Append(f, amend.ListOf(rule.Deny), "Read(!**/"+pattern+")")
		}
		for _, entry := range entries {
			d.Append(f, readKey, entry)
		}
	}
	if len(hidden) > 0 && f.Scope != config.Managed {
		files := message.Each(hidden, func(file string) message.Message { return message.Verbatim(s.Short(file)) })
		change.Notes = []message.Message{message.New("setup.env-hidden", message.ShortList("files", files), message.Text("first", message.ShellWord(s.Short(hidden[0]))))}
	}
	return change
}

// envFilesOf lists the project's files of both kinds. The usual example counts even before it exists.
func envFilesOf(s *config.Settings) (hidden, examples []string) {
	files := append(slices.Collect(toolchain.ProjectFiles(s)), path.Join(s.Dir, ".env.example"))
	for name := range s.Tracked() {
		if file := path.Join(s.Repository.Root, name); strings.HasPrefix(path.Base(name), ".env") && config.Within(file, s.Dir) {
			files = append(files, file)
		}
	}
	for _, file := range slices.Compact(slices.Sorted(slices.Values(files))) {
		switch {
		case named(file, envExamples) && !strings.ContainsAny(s.Short(file), "*?["):
			examples = append(examples, file)
		case path.Base(file) == ".env" || named(file, envVariants):
			hidden = append(hidden, file)
		}
	}
	return hidden, examples
}
