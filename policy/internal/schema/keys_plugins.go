package schema

var pluginKeys = []Key{
	{Name: "enabledPlugins", Type: &Type{Kind: Map, Elem: &Type{Kind: Either, Options: []*Type{&boolean, &texts}}}, Doc: "Plugins to turn on or off, as name@marketplace. Their hooks and servers run outside the sandbox."},
	{Name: "pluginConfigs", Type: &Type{Kind: Map, Elem: &pluginConfig}, Doc: "Each plugin's own options."},
	{Name: "extraKnownMarketplaces", Type: &marketplaces, Lenient: true, Doc: "More places to install plugins from."},
	{Name: "additionalMarketplaces", Type: &marketplaces, Lenient: true, AliasOf: "extraKnownMarketplaces", Doc: "Another name for extraKnownMarketplaces."},
	{Name: "strictKnownMarketplaces", Type: &sources, Only: Managed, Nullable: true, Strict: "[]", Doc: "The only marketplaces that may be added."},
	{Name: "allowedMarketplaces", Type: &sources, Only: Managed, Nullable: true, Strict: "[]", AliasOf: "strictKnownMarketplaces", Doc: "Another name for strictKnownMarketplaces."},
	{Name: "blockedMarketplaces", Type: &sources, Only: Managed, Nullable: true, Doc: "Marketplaces that may not be added."},
	{Name: "pluginSuggestionMarketplaces", Type: &texts, Only: Managed, Doc: "Marketplaces whose plugins may be suggested."},
	{Name: "pluginRedirects", Type: &textMap, Only: Managed, Lenient: true, Doc: "Plugins that have moved, from old id to new."},
	{Name: "pluginTrustMessage", Type: &text, Only: Managed, Doc: "Text added to the warning before a plugin is installed."},
	{Name: "prependPlugins", Type: &texts, Only: Personal, Lenient: true, Doc: "Plugins whose hooks run first."},
	{Name: "appendPlugins", Type: &texts, Only: Personal, Lenient: true, Doc: "Plugins whose hooks run last."},
	{Name: "strictPluginOnlyCustomization", Type: &Type{Kind: Either, Options: []*Type{&boolean, {Kind: List, SkipsBad: true, Elem: &Type{Kind: String, Enum: []string{"skills", "agents", "hooks", "mcp"}}}}}, Only: Managed, Lenient: true, Strict: "true", Doc: "Takes skills, agents, hooks or MCP servers only from plugins and managed settings."},
	{Name: "disableCommandPluginSources", Type: &boolean, Only: Managed, Nullable: true, Strict: "true", Doc: "Refuses plugins that are produced by running a command."},
	{Name: "disableSideloadFlags", Type: &boolean, Only: Managed, Nullable: true, Strict: "true", Doc: "Refuses command-line options that bring in plugins, agents or MCP servers."},
	{Name: "channelsEnabled", Type: &boolean, Nullable: true, Strict: "false", Doc: "Lets MCP servers push messages into a session."},
	{Name: "allowedChannelPlugins", Type: &Type{Kind: List, Elem: &channelPlugin}, Strict: "[]", Doc: "The plugins that may push messages."},
	{Name: "syncClaudeAiPlugins", Type: &boolean, Only: Personal | Local, Nullable: true, Strict: "false", Doc: "With false, the plugins of your claude.ai account are left out."},
	{Name: "syncClaudeAiSkills", Type: &boolean, Only: Personal | Local, Nullable: true, Strict: "false", Doc: "With false, the skills of your claude.ai account are left out."},
	{Name: "skillOverrides", Type: &Type{Kind: Map, Elem: &Type{Kind: String, Enum: []string{"on", "name-only", "user-invocable-only", "off"}}}, Doc: "How much of each skill the agent sees."},
	{Name: "skillListingMaxDescChars", Type: &count, Default: "1536", Doc: "The length at which a skill's description is cut."},
	{Name: "skillListingBudgetFraction", Type: &Type{Kind: Number, Format: share}, Default: "0.01", Doc: "The share of the context that the list of skills may fill."},
	{Name: "disableBundledSkills", Type: &boolean, Nullable: true, Strict: "true", Doc: "Removes the skills and workflows that come with Claude Code."},
	{Name: "disableSkillShellExecution", Type: &boolean, Nullable: true, Strict: "true", Doc: "Keeps skills and custom commands from running their inline shell commands."},
}

var pluginConfig = Type{Kind: Object, Fields: []Key{
	{Name: "options", Type: &pluginOptions, Doc: "Values for the options that the plugin declares."},
	{Name: "mcpServers", Type: &Type{Kind: Map, Elem: &pluginOptions}, Doc: "Values for each of its MCP servers."},
}}

var pluginOptions = Type{Kind: Map, Elem: &Type{Kind: Either, Options: []*Type{&text, &number, &boolean, &texts}}}

var channelPlugin = Type{Kind: Object, Fields: []Key{
	{Name: "marketplace", Type: &text, Required: true, Doc: "Where the plugin comes from."},
	{Name: "plugin", Type: &text, Required: true, Doc: "Its name."},
}}

var marketplaces = Type{Kind: Map, SkipsBad: true, Elem: &Type{Kind: Object, Fields: []Key{
	{Name: "source", Type: &source, Required: true, Doc: "Where the marketplace is."},
	{Name: "installLocation", Type: &text, Doc: "Where its copy is kept."},
	{Name: "autoUpdate", Type: &boolean, Doc: "Updates it and its plugins at start-up."},
}}}

var sources = Type{Kind: List, Elem: &source}

var source = Type{Kind: Tagged, Tag: "source", Options: []*Type{
	{Kind: Object, Enum: []string{"github"}, More: [][]Key{gitSource}, Fields: []Key{
		{Name: "repo", Type: &text, Required: true, Doc: "The repository, as owner/name."},
	}},
	{Kind: Object, Enum: []string{"git"}, More: [][]Key{gitSource}, Fields: []Key{
		{Name: "url", Type: &text, Required: true, Doc: "The repository's address."},
	}},
	{Kind: Object, Enum: []string{"url"}, Fields: []Key{
		{Name: "url", Type: &webAddress, Required: true, Doc: "The address of its marketplace.json."},
		{Name: "headers", Type: &textMap, Doc: "Request headers."},
		{Name: "headersHelper", Type: &text, Doc: "A command that prints more headers as JSON."},
	}},
	{Kind: Object, Enum: []string{"npm"}, Fields: []Key{
		{Name: "package", Type: &text, Required: true, Doc: "The package that holds it."},
		{Name: "version", Type: &text, Doc: "A version or range."},
		{Name: "registry", Type: &text, Doc: "The registry to ask."},
	}},
	{Kind: Object, Enum: []string{"file", "directory"}, Fields: []Key{
		{Name: "path", Type: &text, Required: true, Doc: "Where it is on disk."},
	}},
	{Kind: Object, Enum: []string{"skills-dir"}},
	{Kind: Object, Enum: []string{"hostPattern"}, Fields: []Key{
		{Name: "hostPattern", Type: &text, Required: true, Doc: "A regular expression for the host."},
	}},
	{Kind: Object, Enum: []string{"pathPattern"}, Fields: []Key{
		{Name: "pathPattern", Type: &text, Required: true, Doc: "A regular expression for the local path."},
	}},
	{Kind: Object, Enum: []string{"settings"}, Fields: []Key{
		{Name: "name", Type: &text, Required: true, Doc: "The marketplace's name."},
		{Name: "plugins", Type: &anyList, Required: true, Doc: "Its plugins, listed in place."},
		{Name: "owner", Type: &anyMap, Doc: "Who keeps it."},
	}},
}, Fields: []Key{
	{Name: "source", Type: &Type{Kind: String, Enum: []string{"github", "git", "url", "npm", "file", "directory", "skills-dir", "hostPattern", "pathPattern", "settings"}}, Required: true, Doc: "The kind of place."},
}}

var gitSource = []Key{
	{Name: "ref", Type: &text, Doc: "A branch, tag or commit."},
	{Name: "path", Type: &text, Doc: "Where marketplace.json is in the repository."},
	{Name: "sparsePaths", Type: &texts, Doc: "The only folders to check out."},
	{Name: "skipLfs", Type: &boolean, Deprecated: true, Doc: "Does nothing."},
}
