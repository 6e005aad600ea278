package check

import (
	"cmp"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/secret"
)

func literalSecret(p *pass) {
	hidden := Secrets(p.actual)
	for _, file := range p.Files {
		for _, m := range hidden.In(file) {
			holder := config.Value{File: file, Node: file.Tree.Root.At(m.Start)}
			f := p.reportAt(Span{file, m.Start, m.End}, "This is %s in plain text: %s. Revoke it, and supply the new one from the environment.", m.Kind, exposureOf(file))
			if holder.Is(jsontree.String) && holder.Start < m.Start && m.End <= holder.End {
				f.Value = secret.Mask(valueName(holder))
				f.offer(withoutSecret(holder, m))
			}
		}
	}
}

func exposureOf(f *config.File) string {
	if f.Scope == config.Project {
		return "everyone with a copy of the repository has it, and so does the agent"
	}
	return "the agent and any command it runs can read it here"
}

func withoutSecret(holder config.Value, m secret.Match) Fix {
	switch keys := holder.Path(); {
	case holder.File.Kind == config.MCPFile:
		name := variableFor(keys, m)
		edit := jsontree.Edit{Start: m.Start, End: m.End, Text: "${" + name + "}"}
		if strings.HasSuffix(holder.File.Text[:m.Start], ":-") {
			return Fix{Title: "Remove the default", Change: func(d *config.Draft) {
				d.In(holder.File).Splice(jsontree.Edit{Start: m.Start - len(":-"), End: m.End})
			}}
		}
		return Fix{Title: "Take it from the variable " + name, Change: func(d *config.Draft) { d.In(holder.File).Splice(edit) }}
	case slices.Equal(keys, []string{"permissions", "allow"}):
		return removal(holder, "Remove the allow rule").safeIf(true)
	case len(keys) == 2 && keys[0] == "env":
		return removal(holder, "Remove it, so that the shell's own "+shorten(keys[1])+" is used")
	}
	return Fix{}
}

// variableFor names the variable that should hold a server's secret.
func variableFor(keys []string, m secret.Match) string {
	if len(keys) == 4 && keys[2] == "env" && (m.Name == keys[3] || m.Kind != "a password") {
		return keys[3]
	}
	name := cmp.Or(m.Name, "token")
	if m.Name == "" && m.Kind == "a password" {
		name = "password"
	}
	if strings.EqualFold(name, "authorization") {
		name = "token"
	}
	if len(keys) > 1 {
		name = keys[1] + "_" + strings.TrimPrefix(strings.ToLower(name), "x-")
	}
	words := strings.FieldsFunc(strings.ToUpper(name), func(c rune) bool { return (c < 'A' || c > 'Z') && (c < '0' || c > '9') })
	return strings.TrimLeft(strings.Join(words, "_"), "0123456789")
}
