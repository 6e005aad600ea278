package check

import (
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/ownfile"
	"sandline/policy/internal/schema"
	"sandline/policy/message"
)

func invalidValue() Check {
	return Check{ID: "invalid-value", Level: Error, Summary: message.New("finding.invalid-value"), run: (*pass).invalidValue}
}

func (p *pass) invalidValue() {
	for _, file := range p.Files {
		if file.Kind == config.SettingsFile {
			p.reportFaults(file)
		}
	}
	for _, problem := range ownfile.Of(p.actual).Problems {
		p.report(problem.At, problem.Message)
	}
}

func (p *pass) reportFaults(file *config.File) {
	var loss message.Message
	if len(file.Schema.Faults) > 0 {
		loss = lossOf(file)
	}
	for _, fault := range file.Schema.Faults {
		v := config.Value{File: file, Node: fault.Node}
		if isDebris(v) {
			continue
		}
		f := p.report(v, message.Join(fault.Text, costOf(file, fault, loss)))
		f.isRepair = true
		if fault.Loss == schema.LosesNothing {
			f.as(Info)
		}
		for _, grant := range fault.Withheld {
			f.see(within(v, grant), message.New("finding.see-withheld"))
		}
		if fault.Replacement != nil {
			fix := replacement(v, fault.Replacement)
			if file.Kind == config.MCPFile && v.Get("url") != nil {
				fix = Fix{ID: "add-type", Title: message.New("findingfix.add-type"), Change: func(d *config.Draft) { d.In(file).Insert(v.Node, jsontree.Field{Name: "type", Value: "http"}) }}
			}
			f.offer(fix.safeIf(isPlainRepair(fault)))
		}
		if file.Kind == config.MCPFile {
			f.offer(asRemoteServer(v))
		}
		if v.Parent != nil {
			// A null says "not set", which is what removing it says.
			f.offer(removal(v).safeIf(v.Is(jsontree.Null) && v.Key != nil && fault.Loss == schema.LosesFile && isOptional(v)))
		}
	}
}

func costOf(file *config.File, fault schema.Fault, fileLoss message.Message) message.Message {
	switch {
	case fault.Loss >= schema.LosesFile:
		return fileLoss
	case fault.Loss == schema.LosesNothing:
		return message.New("finding.read-as-meant")
	case fault.Instead != "":
		return message.New("finding.read-instead", message.Code("value", fault.Instead))
	case len(fault.Withheld) > 0:
		return message.New("finding.grants-withheld")
	case file.Kind == config.MCPFile:
		return message.New("finding.server-skipped")
	case fault.Lost == fault.Node:
		return message.New("finding.value-ignored")
	}
	return message.New("finding.parent-ignored", message.Code("key", schema.PathOf(fault.Lost)))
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
