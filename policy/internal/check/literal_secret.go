package check

import (
	"cmp"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/outside"
	"sandline/policy/internal/redact"
	"sandline/policy/internal/secret"
	"sandline/policy/message"
)

func literalSecret() Check {
	return Check{ID: "literal-secret", Level: Error, Summary: message.New("finding.literal-secret"), run: (*pass).literalSecret}
}

func (p *pass) literalSecret() {
	for _, file := range p.Files {
		if !file.Embedded {
			p.reportSecrets(rootOf(file), redact.Of(p.actual).In(file))
		}
	}
	for _, v := range p.valuesBeyondSettings() {
		p.reportSecrets(v, redact.Within(v.File, v.Start, v.End))
	}
}

// valuesBeyondSettings gives what other sources run or grant. Their prose is not searched.
func (p *pass) valuesBeyondSettings() (values []config.Value) {
	for _, item := range outside.List(p.Settings) {
		if item.Kind != outside.Plugin && !slices.Contains(p.Files, item.Value.File) {
			values = append(values, item.Value)
		}
	}
	for _, e := range p.Extensions() {
		values = append(values, e.Commands...)
		for _, r := range e.Allow {
			values = append(values, r.Source)
		}
	}
	return values
}

func (p *pass) reportSecrets(in config.Value, matches []secret.Match) {
	for _, m := range matches {
		f := p.reportAt(Span{in.File, m.Start, m.End}, message.New("finding.plain-secret", message.Part("kind", message.Keyed("secret", m.Kind)), message.Part("exposure", exposureOf(in.File))))
		if in.File.Kind == config.StateFile {
			f.as(Warning) // it is where "claude mcp add" puts them, and it is not shared
		}
		if holder := within(in, in.Node.At(m.Start)); holder.Is(jsontree.String) && m.End <= holder.End {
			f.Value = secret.Mask(valueName(holder))
			if in.File.IsJSON() && in.File.Editable() && holder.Start < m.Start {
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
	case holder.File.Kind == config.MCPFile || holder.File.Kind == config.PluginServersFile:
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
