package config

import "sync"

// Kind is what a file holds.
type Kind uint8

// The kinds. Of two servers or skills with one name, the one of the earlier kind wins.
const (
	SettingsFile Kind = iota
	MCPFile
	// OwnFile is .sandline.json.
	OwnFile
	// FlagsFile is Claude Code's command line, which is text but no file.
	FlagsFile
	// StateFile is ~/.claude.json.
	StateFile
	SkillFile
	CommandFile
	AgentFile
	// MemoryFile is CLAUDE.md, a rule under .claude/rules, or a page that one of them imports.
	MemoryFile
	// PluginFile is a plugin's manifest.
	PluginFile
	PluginHooksFile
	PluginServersFile
	// PluginDataFile is any other JSON of or about plugins, such as a marketplace's list.
	PluginDataFile
	WorkflowFile
	// IgnoreFile is .claudeignore, and ParentSettingsFile is settings above the start folder.
	// Claude Code loads neither.
	IgnoreFile
	ParentSettingsFile
	// StrayFile lies where people put hooks, rules or servers, and where Claude Code does not look.
	StrayFile
	// ScriptFile is code that a hook, helper or server names.
	ScriptFile
	kindCount
)

// A source is one kind of file.
type source struct {
	name string
	// patterns say where such a file lies, from the folder that it configures.
	patterns []string
	// parse fills in the tree and status of a file that has been read.
	parse func(*File)
	// load adds to Settings.Files. It is for the kinds that every answer needs.
	load func(*Settings)
	// find reads the other kinds when first asked, and yields what is active in the view.
	find func(*finder)
}

// sourceTable is filled on first use, since its functions refer back to it.
var (
	sourceTable     [kindCount]source
	fillSourceTable sync.Once
)

func (k Kind) source() *source {
	fillSourceTable.Do(func() {
		sourceTable = [kindCount]source{
			SettingsFile:       {"settings", []string{".claude/settings.json", ".claude/settings.local.json"}, parseSettings, loadSettings, findInSettings},
			MCPFile:            {"mcp", []string{".mcp.json"}, parseMCP, loadMCP, findProjectServers},
			OwnFile:            {"sandline", []string{".sandline.json"}, parseJSON, loadOwnFile, nil},
			FlagsFile:          {"flags", nil, parseText, nil, findInFlags},
			StateFile:          {"state", []string{".claude.json"}, nil, nil, findInState},
			SkillFile:          {"skill", []string{".claude/skills/*/SKILL.md"}, parsePage, nil, findSkills},
			CommandFile:        {"command", []string{".claude/commands/**/*.md"}, parsePage, nil, findCommands},
			AgentFile:          {"agent", []string{".claude/agents/**/*.md"}, parsePage, nil, findAgents},
			MemoryFile:         {"memory", []string{".claude/CLAUDE.md", ".claude/rules/**/*.md", "CLAUDE.md", "CLAUDE.local.md"}, parseText, nil, findMemory},
			PluginFile:         {"plugin", []string{".claude-plugin/plugin.json"}, parseJSON, nil, findPlugins},
			PluginHooksFile:    {"plugin-hooks", []string{"hooks/hooks.json"}, parseJSON, nil, findPluginHooks},
			PluginServersFile:  {"plugin-mcp", nil, parseJSON, nil, findPluginServers},
			PluginDataFile:     {"plugin-data", []string{".claude-plugin/marketplace.json"}, parseJSON, nil, findPluginHelpers},
			WorkflowFile:       {"workflow", []string{".github/workflows/*.yml", ".github/workflows/*.yaml"}, parseWorkflow, nil, findWorkflows},
			IgnoreFile:         {"ignore", []string{".claudeignore"}, parseText, nil, findIgnoreFile},
			ParentSettingsFile: {"parent-settings", nil, parseSettings, nil, findParentSettings},
			StrayFile:          {"stray", nil, parseJSON, nil, findStrayFiles},
			ScriptFile:         {"script", nil, parseText, nil, nil},
		}
	})
	return &sourceTable[k]
}

func (k Kind) String() string { return k.source().name }

// KindNamed undoes String. It gives otherwise for any other name.
func KindNamed(name string, otherwise Kind) Kind {
	for kind := range kindCount {
		if kind.String() == name {
			return kind
		}
	}
	return otherwise
}
