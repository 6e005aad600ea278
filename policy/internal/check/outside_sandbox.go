package check

import (
	"sandline/policy/internal/config"
	"sandline/policy/internal/outside"
	"sandline/policy/internal/reach"
	"sandline/policy/message"
)

func outsideSandbox() Check {
	return Check{ID: "outside-sandbox", Level: Info, Summary: message.New("finding.outside-sandbox"), run: (*pass).outsideSandbox}
}

func (p *pass) outsideSandbox() {
	var files []*config.File
	byPath := map[string][]outside.Item{}
	for _, item := range outside.Acting(p.Settings) {
		if reach.Confinement(p.Settings, item, false) != nil {
			continue
		}
		file := item.Value.File
		if byPath[file.Path] == nil {
			files = append(files, file)
		}
		byPath[file.Path] = append(byPath[file.Path], item)
	}
	for _, file := range files {
		items := byPath[file.Path]
		says := message.New("finding.not-covered", message.List("things", countsOf(items)))
		if !p.sandboxed {
			says = message.New("finding.runs-as-you", message.List("things", countsOf(items)))
		}
		top := items[0].Value
		for top.Parent != nil && top.Parent.Parent != nil {
			top.Node = top.Parent
		}
		p.reportAt(keySpan(top), says).offer(p.wrapFixes(items)...).alike().Value = top.Name()
	}
}

func countsOf(items []outside.Item) (parts []message.Message) {
	counts := map[outside.Kind]int{}
	for _, item := range items {
		counts[item.Kind]++
	}
	for _, kind := range []outside.Kind{outside.Hook, outside.Helper, outside.Server, outside.Plugin} {
		if counts[kind] > 0 {
			parts = append(parts, counted(kind, counts[kind]))
		}
	}
	return parts
}

func counted(kind outside.Kind, n int) message.Message {
	switch kind {
	case outside.Hook:
		return message.New("finding.hooks", message.Number("count", n))
	case outside.Helper:
		return message.New("finding.helpers", message.Number("count", n))
	case outside.Server:
		return message.New("finding.servers", message.Number("count", n))
	}
	return message.New("finding.plugins", message.Number("count", n))
}
