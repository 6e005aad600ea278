package schema

var mcpKeys = []Key{
	{Name: "enableAllProjectMcpServers", Type: &boolean, Default: "false", Nullable: true, Strict: "false", Doc: "Approves every server in .mcp.json, including those added later."},
	{Name: "enabledMcpjsonServers", Type: &texts, Doc: "Servers in .mcp.json that are approved."},
	{Name: "disabledMcpjsonServers", Type: &texts, Doc: "Servers in .mcp.json that never start, whatever approves them."},
	{Name: "allowedMcpServers", Type: &serverFilters, Lenient: true, Strict: "[]", Doc: "The only MCP servers that may be used."},
	{Name: "deniedMcpServers", Type: &serverFilters, Lenient: true, Doc: "MCP servers that may not be used, whatever allows them."},
	{Name: "allowManagedMcpServersOnly", Type: &boolean, Default: "false", Only: Managed, Nullable: true, Strict: "true", Doc: "Counts only the allowedMcpServers of managed settings."},
	{Name: "managedMcpServers", Type: &anyMap, Only: Managed, Lenient: true, Doc: "Remote MCP servers that everyone gets, written as in .mcp.json."},
	{Name: "disableClaudeAiConnectors", Type: &boolean, Default: "false", Wins: "true", Nullable: true, Strict: "true", Doc: "Leaves out the connectors of your claude.ai account."},
	{Name: "allowAllClaudeAiMcps", Type: &boolean, Default: "false", Only: Managed, Doc: "Keeps claude.ai connectors although managed-mcp.json exists."},
	{Name: "allowClaudeInChromeWithManagedMcp", Type: &boolean, Default: "false", Only: Managed, Doc: "Keeps the Chrome server although managed-mcp.json exists."},
	{Name: "desktopMcpServersListScope", Type: &Type{Kind: String, Hints: []string{"code", "all"}}, Default: `"code"`, Only: Managed, Lenient: true, Strict: `"all"`, Doc: "How much of the desktop app the MCP allow and deny lists govern."},
}

var serverFilters = Type{Kind: List, SkipsBad: true, Elem: &Type{Kind: Object, Format: oneField, Fields: []Key{
	{Name: "serverName", Type: &text, Doc: "The server's name."},
	{Name: "serverCommand", Type: &filledTexts, Doc: "Its exact program and arguments."},
	{Name: "serverUrl", Type: &text, Doc: "A pattern for its URL, with * as a wildcard."},
}}}

var mcpFile = Type{Kind: Object, Fields: []Key{
	{Name: "mcpServers", Type: &Type{Kind: Map, SkipsBad: true, Format: serverNames, Elem: &mcpServer}, Required: true, Doc: "The project's MCP servers, by name. They run outside the sandbox."},
	{Name: "$schema", Type: &anything, Doc: "A JSON Schema for editors. Claude Code does not use it."},
}}

var mcpServer = Type{Kind: Tagged, Tag: "type", Options: []*Type{
	{Kind: Object, Enum: []string{"stdio"}, More: [][]Key{everyServer}, Fields: []Key{
		{Name: "command", Type: &filledText, Required: true, Doc: "The program to start, outside the sandbox. ${NAME} and ${NAME:-default} are replaced."},
		{Name: "args", Type: &texts, Doc: "Its arguments."},
		{Name: "env", Type: &textMap, Doc: "More environment variables for it. Write ${NAME} rather than a secret."},
	}},
	{Kind: Object, Enum: []string{"http", "streamable-http", "sse", "ws"}, More: [][]Key{everyServer}, Fields: []Key{
		{Name: "url", Type: &text, Required: true, Doc: "The server's address. The sandbox's host list does not apply to it."},
		{Name: "headers", Type: &textMap, Doc: "Request headers. Write ${NAME} rather than a secret."},
		{Name: "headersHelper", Type: &text, Doc: "A shell command, run outside the sandbox for each connection, that prints more headers as JSON."},
		{Name: "oauth", Type: &oauth, Doc: "How to sign in to it."},
	}},
}, Fields: []Key{
	{Name: "type", Type: &Type{Kind: String, Enum: []string{"stdio", "http", "streamable-http", "sse", "ws"}}, Default: `"stdio"`, Doc: "How the server is reached. A server with a url needs it."},
}}

var everyServer = []Key{
	{Name: "timeout", Type: &count, Doc: "Milliseconds that a tool call may take."},
	{Name: "alwaysLoad", Type: &boolean, Doc: "Puts its tools in every prompt instead of finding them on demand."},
}

var oauth = Type{Kind: Object, Fields: []Key{
	{Name: "clientId", Type: &text, Doc: "A client that is already registered."},
	{Name: "callbackPort", Type: &count, Doc: "The local port that sign-in returns to."},
	{Name: "authServerMetadataUrl", Type: &text, Doc: "Where the authorisation server describes itself."},
	{Name: "scopes", Type: &anything, Doc: "The scopes to ask for."},
}}
