package check

import (
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/ownfile"
	"sandline/policy/internal/schema"
)

func invalidValue(p *pass) {
	for _, file := range p.Files {
		if file.Kind == config.SettingsFile {
			p.reportFaults(file)
		}
	}
	for _, problem := range ownfile.Of(p.actual).Problems {
		p.report(problem.At, "%s", problem.Message)
	}
}

func (p *pass) reportFaults(file *config.File) {
	loss := ""
	if len(file.Schema.Faults) > 0 {
		loss = lossOf(file)
	}
	for _, fault := range file.Schema.Faults {
		v := config.Value{File: file, Node: fault.Node}
		if isDebris(v) {
			continue
		}
		f := p.report(v, "%s %s. %s.", subjectOf(fault), fault.Cause, costOf(file, fault, loss))
		if fault.Loss == schema.LosesNothing {
			f.as(Info)
		}
		for _, grant := range fault.Withheld {
			f.see(within(v, grant), "this is off until then")
		}
		if fault.Replacement != nil {
			fix := replacement(v, fault.Replacement)
			if file.Kind == config.MCPFile && v.Get("url") != nil {
				fix = Fix{Title: `Add "type": "http"`, Change: func(d *config.Draft) { d.In(file).Insert(v.Node, jsontree.Field{Name: "type", Value: "http"}) }}
			}
			f.offer(fix.safeIf(isPlainRepair(fault)))
		}
		if v.Parent != nil {
			// A null says "not set", which is what removing it says.
			f.offer(removal(v, "Remove it").safeIf(v.Is(jsontree.Null) && v.Key != nil && fault.Loss == schema.LosesFile && isOptional(v)))
		}
	}
}

func subjectOf(fault schema.Fault) string {
	if fault.Node.Parent == nil {
		return "The file"
	}
	return quote(schema.PathOf(fault.Node))
}

func costOf(file *config.File, fault schema.Fault, fileLoss string) string {
	switch {
	case fault.Loss >= schema.LosesFile:
		return fileLoss
	case fault.Loss == schema.LosesNothing:
		return "Claude Code reads it as it was meant"
	case fault.Instead != "":
		return "Claude Code reads " + quote(fault.Instead) + " in its place"
	case len(fault.Withheld) > 0:
		return "Claude Code ignores it, and turns off the grants that it was to limit"
	case file.Kind == config.MCPFile:
		return "Claude Code skips this server"
	case fault.Lost == fault.Node:
		return "Claude Code ignores it"
	}
	return "Claude Code ignores all of " + quote(schema.PathOf(fault.Lost))
}

func isOptional(v config.Value) bool {
	key := schema.Lookup(v.Path()...)
	return key != nil && !key.Required
}

// isPlainRepair reports whether the value that was meant grants nothing of itself.
func isPlainRepair(fault schema.Fault) bool {
	keys := fault.Node.Path()
	meant := jsontree.Parse(jsontree.Format(fault.Replacement)).Root
	switch {
	case fault.Loss == schema.LosesNothing || onlyRestricts(fault.Node.Name(), meant):
		return true
	case fault.Loss != schema.LosesFile:
		return false
	case slices.Equal(keys, []string{"sandbox", "enabled"}):
		return meant.Bool
	}
	return meant.Is(jsontree.Number) && keys[0] != "sandbox"
}
