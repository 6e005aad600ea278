package schema

var pluginKeys = []Key{
	{Name: "enabledPlugins", Type: &Type{Kind: Map, Elem: &Type{Kind: Either, Options: []*Type{&boolean, &texts}}}, Bearing: Modelled},
	{Name: "pluginConfigs", Type: &Type{Kind: Map, Elem: &pluginConfig}, Bearing: Unmodelled},
	{Name: "extraKnownMarketplaces", Type: &marketplaces, Lenient: true, Bearing: Modelled},
	{Name: "additionalMarketplaces", Type: &marketplaces, Lenient: true, AliasOf: "extraKnownMarketplaces", Bearing: Modelled},
	{Name: "strictKnownMarketplaces", Type: &sources, Only: Managed, Nullable: true, Strict: "[]", Bearing: Unmodelled},
	{Name: "allowedMarketplaces", Type: &sources, Only: Managed, Nullable: true, Strict: "[]", AliasOf: "strictKnownMarketplaces", Bearing: Unmodelled},
	{Name: "blockedMarketplaces", Type: &sources, Only: Managed, Nullable: true, Bearing: Unmodelled},
	{Name: "pluginSuggestionMarketplaces", Type: &texts, Only: Managed, Bearing: NoBearing},
	{Name: "pluginRedirects", Type: &textMap, Only: Managed, Lenient: true, Bearing: Unmodelled},
	{Name: "pluginTrustMessage", Type: &text, Only: Managed, Bearing: NoBearing},
	{Name: "prependPlugins", Type: &texts, Only: Personal, Lenient: true, Bearing: NoBearing},
	{Name: "appendPlugins", Type: &texts, Only: Personal, Lenient: true, Bearing: NoBearing},
	{Name: "strictPluginOnlyCustomization", Type: &Type{Kind: Either, Options: []*Type{&boolean, {Kind: List, SkipsBad: true, Elem: &Type{Kind: String, Enum: []string{"skills", "agents", "hooks", "mcp"}}}}}, Only: Managed, Lenient: true, Strict: "true", Bearing: Modelled},
	{Name: "disableCommandPluginSources", Type: &boolean, Only: Managed, Nullable: true, Strict: "true", Bearing: Unmodelled},
	{Name: "disableSideloadFlags", Type: &boolean, Only: Managed, Nullable: true, Strict: "true", Bearing: Unmodelled},
	{Name: "channelsEnabled", Type: &boolean, Nullable: true, Strict: "false", Bearing: Unmodelled},
	{Name: "allowedChannelPlugins", Type: &Type{Kind: List, Elem: &channelPlugin}, Strict: "[]", Bearing: Unmodelled},
	{Name: "syncClaudeAiPlugins", Type: &boolean, Only: Personal | Local, Nullable: true, Strict: "false", Bearing: NoBearing},
	{Name: "syncClaudeAiSkills", Type: &boolean, Only: Personal | Local, Nullable: true, Strict: "false", Bearing: NoBearing},
	{Name: "skillOverrides", Type: &Type{Kind: Map, Elem: &Type{Kind: String, Enum: []string{"on", "name-only", "user-invocable-only", "off"}}}, Bearing: Modelled},
	{Name: "skillListingMaxDescChars", Type: &count, Default: "1536", Bearing: NoBearing},
	{Name: "skillListingBudgetFraction", Type: &Type{Kind: Number, Format: share}, Default: "0.01", Bearing: NoBearing},
	{Name: "disableBundledSkills", Type: &boolean, Nullable: true, Strict: "true", Bearing: NoBearing},
	{Name: "disableSkillShellExecution", Type: &boolean, Nullable: true, Strict: "true", Bearing: Modelled},
}

var pluginConfig = Type{Kind: Object, Fields: []Key{
	{Name: "options", Type: &pluginOptions},
	{Name: "mcpServers", Type: &Type{Kind: Map, Elem: &pluginOptions}, Entry: "pluginConfig.mcpServers"},
}}

var pluginOptions = Type{Kind: Map, Elem: &Type{Kind: Either, Options: []*Type{&text, &number, &boolean, &texts}}}

var channelPlugin = Type{Kind: Object, Fields: []Key{
	{Name: "marketplace", Type: &text, Required: true},
	{Name: "plugin", Type: &text, Required: true},
}}

var marketplaces = Type{Kind: Map, SkipsBad: true, Elem: &Type{Kind: Object, Fields: []Key{
	{Name: "source", Type: &source, Required: true, Entry: "marketplaces.source"},
	{Name: "installLocation", Type: &text},
	{Name: "autoUpdate", Type: &boolean},
}}}

var sources = Type{Kind: List, Elem: &source}

var source = Type{Kind: Tagged, Tag: "source", Options: []*Type{
	{Kind: Object, Enum: []string{"github"}, More: [][]Key{gitSource}, Fields: []Key{
		{Name: "repo", Type: &text, Required: true},
	}},
	{Kind: Object, Enum: []string{"git"}, More: [][]Key{gitSource}, Fields: []Key{
		{Name: "url", Type: &text, Required: true, Entry: "source.git.url"},
	}},
	{Kind: Object, Enum: []string{"url"}, Fields: []Key{
		{Name: "url", Type: &webAddress, Required: true, Entry: "source.url.url"},
		{Name: "headers", Type: &textMap, Entry: "source.url.headers"},
		{Name: "headersHelper", Type: &text, Entry: "source.url.headersHelper"},
	}},
	{Kind: Object, Enum: []string{"npm"}, Fields: []Key{
		{Name: "package", Type: &text, Required: true},
		{Name: "version", Type: &text},
		{Name: "registry", Type: &text},
	}},
	{Kind: Object, Enum: []string{"file", "directory"}, Fields: []Key{
		{Name: "path", Type: &text, Required: true, Entry: "source.file.path"},
	}},
	{Kind: Object, Enum: []string{"skills-dir"}},
	{Kind: Object, Enum: []string{"hostPattern"}, Fields: []Key{
		{Name: "hostPattern", Type: &text, Required: true},
	}},
	{Kind: Object, Enum: []string{"pathPattern"}, Fields: []Key{
		{Name: "pathPattern", Type: &text, Required: true},
	}},
	{Kind: Object, Enum: []string{"settings"}, Fields: []Key{
		{Name: "name", Type: &text, Required: true, Entry: "source.settings.name"},
		{Name: "plugins", Type: &anyList, Required: true},
		{Name: "owner", Type: &anyMap},
	}},
}, Fields: []Key{
	{Name: "source", Type: &Type{Kind: String, Enum: []string{"github", "git", "url", "npm", "file", "directory", "skills-dir", "hostPattern", "pathPattern", "settings"}}, Required: true, Entry: "source.source"},
}}

var gitSource = []Key{
	{Name: "ref", Type: &text},
	{Name: "path", Type: &text, Entry: "gitSource.path"},
	{Name: "sparsePaths", Type: &texts},
	{Name: "skipLfs", Type: &boolean, Deprecated: true},
}
