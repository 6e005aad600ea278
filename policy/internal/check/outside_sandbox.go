package check

import (
	"sandline/policy/internal/config"
	"sandline/policy/internal/outside"
	"sandline/policy/message"
)

func outsideSandbox() Check {
	return Check{ID: "outside-sandbox", Level: Info, Summary: message.New("finding.outside-sandbox"), run: (*pass).outsideSandbox}
}

func (p *pass) outsideSandbox() {
	if !p.sandboxed {
		return
	}
	byFile := map[*config.File][]outside.Item{}
	for _, item := range outside.List(p.Settings) {
		byFile[item.Value.File] = append(byFile[item.Value.File], item)
	}
	for _, file := range p.Files {
		items := byFile[file]
		if len(items) == 0 {
			continue
		}
		counts := map[outside.Kind]int{}
		for _, item := range items {
			counts[item.Kind]++
		}
		var parts []message.Message
		for _, kind := range []outside.Kind{outside.Hook, outside.Helper, outside.Server, outside.Plugin} {
			if counts[kind] > 0 {
				parts = append(parts, counted(kind, counts[kind]))
			}
		}
		key := items[0].Value.Path()[0]
		p.reportAt(startOf(file, key), message.New("finding.not-covered", message.List("things", parts))).Value = key
	}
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
