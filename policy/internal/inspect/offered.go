package inspect

import (
	"path"
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/message"
)

// OfferedPlugins says that the repository is a plugin, or a marketplace of them. A start in its folder
// loads neither, yet whoever inspects one probably means to install it.
func OfferedPlugins(s *config.Settings) (note message.Message) {
	has := func(manifest string) bool { return s.Disk.Exists(path.Join(s.Dir, ".claude-plugin", manifest)) }
	switch {
	case has("plugin.json") && !slices.ContainsFunc(s.Plugins(), func(p *config.Plugin) bool { return p.Root == s.Dir }):
		return message.New("inspect.is-plugin")
	case has("marketplace.json") && !has("plugin.json"):
		return message.New("inspect.is-marketplace")
	}
	return note
}
