package schema

var mcpKeys = []Key{
	{Name: "enableAllProjectMcpServers", Type: &boolean, Default: "false", Nullable: true, Strict: "false", Bearing: Modelled},
	{Name: "enabledMcpjsonServers", Type: &texts, Bearing: Modelled},
	{Name: "disabledMcpjsonServers", Type: &texts, Bearing: Modelled},
	{Name: "allowedMcpServers", Type: &serverFilters, Lenient: true, Strict: "[]", Bearing: Modelled},
	{Name: "deniedMcpServers", Type: &serverFilters, Lenient: true, Bearing: Modelled},
	{Name: "allowManagedMcpServersOnly", Type: &boolean, Default: "false", Only: Managed, Nullable: true, Strict: "true", Bearing: Modelled},
	{Name: "managedMcpServers", Type: &anyMap, Only: Managed, Lenient: true, Bearing: Modelled},
	{Name: "disableClaudeAiConnectors", Type: &boolean, Default: "false", Wins: "true", Nullable: true, Strict: "true", Bearing: NoBearing},
	{Name: "allowAllClaudeAiMcps", Type: &boolean, Default: "false", Only: Managed, Bearing: Unmodelled},
	{Name: "allowClaudeInChromeWithManagedMcp", Type: &boolean, Default: "false", Only: Managed, Bearing: Unmodelled},
	{Name: "desktopMcpServersListScope", Type: &Type{Kind: String, Hints: []string{"code", "all"}}, Default: `"code"`, Only: Managed, Lenient: true, Strict: `"all"`, Bearing: NoBearing},
}

var serverFilters = Type{Kind: List, SkipsBad: true, Elem: &Type{Kind: Object, Format: oneField, Fields: []Key{
	{Name: "serverName", Type: &text},
	{Name: "serverCommand", Type: &filledTexts},
	{Name: "serverUrl", Type: &text},
}}}

var mcpFile = Type{Kind: Object, Fields: []Key{
	{Name: "mcpServers", Type: &Type{Kind: Map, SkipsBad: true, Format: serverNames, Elem: &mcpServer}, Required: true, Entry: "mcpFile.mcpServers"},
	{Name: "$schema", Type: &anything},
}}

var mcpServer = Type{Kind: Tagged, Tag: "type", Options: []*Type{
	{Kind: Object, Enum: []string{"stdio"}, More: [][]Key{everyServer}, Fields: []Key{
		{Name: "command", Type: &filledText, Required: true, Entry: "mcpServer.stdio.command"},
		{Name: "args", Type: &texts, Entry: "mcpServer.stdio.args"},
		{Name: "env", Type: &textMap, Entry: "mcpServer.stdio.env"},
	}},
	{Kind: Object, Enum: []string{"http", "streamable-http", "sse", "ws"}, More: [][]Key{everyServer}, Fields: []Key{
		{Name: "url", Type: &text, Required: true, Entry: "mcpServer.http.url"},
		{Name: "headers", Type: &textMap, Entry: "mcpServer.http.headers"},
		{Name: "headersHelper", Type: &text, Entry: "mcpServer.http.headersHelper"},
		{Name: "oauth", Type: &oauth},
	}},
}, Fields: []Key{
	{Name: "type", Type: &Type{Kind: String, Enum: []string{"stdio", "http", "streamable-http", "sse", "ws"}}, Default: `"stdio"`, Entry: "mcpServer.type"},
}}

var everyServer = []Key{
	{Name: "timeout", Type: &count, Entry: "everyServer.timeout"},
	{Name: "alwaysLoad", Type: &boolean},
}

var oauth = Type{Kind: Object, Fields: []Key{
	{Name: "clientId", Type: &text},
	{Name: "callbackPort", Type: &count},
	{Name: "authServerMetadataUrl", Type: &text},
	{Name: "scopes", Type: &anything},
}}
