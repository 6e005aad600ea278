package check

import (
	"cmp"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/redact"
	"sandline/policy/internal/secret"
	"sandline/policy/message"
)

func literalSecret() Check {
	return Check{ID: "literal-secret", Level: Error, Summary: message.New("finding.literal-secret"), run: (*pass).literalSecret}
}

func (p *pass) literalSecret() {
	hidden := redact.Of(p.actual)
	for _, file := range p.Files {
		for _, m := range hidden.In(file) {
			holder := config.Value{File: file, Node: file.Tree.Root.At(m.Start)}
			f := p.reportAt(Span{file, m.Start, m.End}, message.New("finding.plain-secret", message.Part("kind", message.Keyed("secret", m.Kind)), message.Part("exposure", exposureOf(file))))
			if holder.Is(jsontree.String) && holder.Start < m.Start && m.End <= holder.End {
				f.Value = secret.Mask(valueName(holder))
				f.offer(withoutSecret(holder, m))
			}
		}
	}
}

func exposureOf(f *config.File) message.Message {
	if f.Scope == config.Project {
		return message.New("finding.exposed-in-repository")
	}
	return message.New("finding.exposed-here")
}

func withoutSecret(holder config.Value, m secret.Match) Fix {
	switch keys := holder.Path(); {
	case holder.File.Kind == config.MCPFile:
		name := variableFor(keys, m)
		edit := jsontree.Edit{Start: m.Start, End: m.End, Text: "${" + name + "}"}
		if strings.HasSuffix(holder.File.Text[:m.Start], ":-") {
			return Fix{ID: "remove-default", Title: message.New("findingfix.remove-default"), Change: func(d *config.Draft) {
				d.In(holder.File).Splice(jsontree.Edit{Start: m.Start - len(":-"), End: m.End})
			}}
		}
		return Fix{ID: "use-variable", Title: message.New("findingfix.use-variable", message.Text("name", name)), Change: func(d *config.Draft) { d.In(holder.File).Splice(edit) }}
	case slices.Equal(keys, []string{"permissions", "allow"}):
		return removal(holder).titled(message.New("findingfix.remove-allow-rule"))
	case len(keys) == 2 && keys[0] == "env":
		return removal(holder).titled(message.New("findingfix.use-shell-variable", message.Text("name", shorten(keys[1]))))
	}
	return Fix{}
}

// variableFor names the variable that should hold a server's secret.
func variableFor(keys []string, m secret.Match) string {
	if len(keys) == 4 && keys[2] == "env" && (m.Name == keys[3] || m.Kind != secret.Password) {
		return keys[3]
	}
	name := cmp.Or(m.Name, "token")
	if m.Name == "" && m.Kind == secret.Password {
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
