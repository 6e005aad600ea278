package schema

var hookKeys = []Key{
	{Name: "hooks", Type: &hookEvents, Bearing: Modelled},
	{Name: "disableAllHooks", Type: &boolean, Default: "false", Bearing: Modelled},
	{Name: "allowManagedHooksOnly", Type: &boolean, Default: "false", Only: Managed, Nullable: true, Strict: "true", Bearing: Modelled},
	{Name: "allowedHttpHookUrls", Type: &texts, Strict: "[]", Bearing: Unmodelled},
	{Name: "httpHookAllowedEnvVars", Type: &texts, Strict: "[]", Bearing: Unmodelled},
	{Name: "statusLine", Type: &statusLine, Bearing: Modelled},
	{Name: "subagentStatusLine", Type: &helperCommand, Lenient: true, Deprecated: true, Bearing: Modelled},
	{Name: "fileSuggestion", Type: &helperCommand, Bearing: Modelled},
}

var helperCommand = Type{Kind: Object, Fields: helperCommandKeys}

var helperCommandKeys = []Key{
	{Name: "type", Type: &Type{Kind: String, Enum: []string{"command"}}, Required: true, Entry: "helperCommand.type"},
	{Name: "command", Type: &text, Required: true, Entry: "helperCommand.command"},
}

var statusLine = Type{Kind: Object, Fields: helperCommandKeys, More: [][]Key{{
	{Name: "padding", Type: &number},
	{Name: "refreshInterval", Type: &number, Lenient: true},
	{Name: "hideVimModeIndicator", Type: &boolean},
}}}

var hookEvents = Type{Kind: Object, Format: events, Fields: []Key{
	{Name: "PreToolUse", Type: &matchers},
	{Name: "PermissionRequest", Type: &matchers},
	{Name: "PreSkillShellCommand", Type: &matchers},
	{Name: "PostToolUse", Type: &matchers},
	{Name: "PostToolUseFailure", Type: &matchers},
	{Name: "PostToolBatch", Type: &matchers},
	{Name: "PermissionDenied", Type: &matchers},
	{Name: "Notification", Type: &matchers},
	{Name: "UserPromptSubmit", Type: &matchers},
	{Name: "UserPromptExpansion", Type: &matchers},
	{Name: "SessionStart", Type: &matchers},
	{Name: "SessionEnd", Type: &matchers},
	{Name: "Setup", Type: &matchers},
	{Name: "Stop", Type: &matchers},
	{Name: "StopFailure", Type: &matchers},
	{Name: "Interrupt", Type: &matchers},
	{Name: "SubagentStart", Type: &matchers},
	{Name: "SubagentStop", Type: &matchers},
	{Name: "PreCompact", Type: &matchers},
	{Name: "PostCompact", Type: &matchers},
	{Name: "PreModelSwitch", Type: &matchers},
	{Name: "PostModelSwitch", Type: &matchers},
	{Name: "TeammateIdle", Type: &matchers},
	{Name: "TaskCreated", Type: &matchers},
	{Name: "TaskCompleted", Type: &matchers},
	{Name: "Elicitation", Type: &matchers},
	{Name: "ElicitationResult", Type: &matchers},
	{Name: "ConfigChange", Type: &matchers},
	{Name: "WorktreeCreate", Type: &matchers},
	{Name: "WorktreeRemove", Type: &matchers},
	{Name: "InstructionsLoaded", Type: &matchers},
	{Name: "CwdChanged", Type: &matchers},
	{Name: "FileChanged", Type: &matchers},
	{Name: "DirectoryAdded", Type: &matchers},
	{Name: "MessageDisplay", Type: &matchers},
}}

var matchers = Type{Kind: List, SkipsBad: true, Elem: &Type{Kind: Object, Fields: []Key{
	{Name: "matcher", Type: &text},
	{Name: "hooks", Type: &Type{Kind: List, SkipsBad: true, Elem: &hook}, Required: true, Entry: "matchers.hooks"},
}}}

var hook = Type{Kind: Tagged, Tag: "type", Options: []*Type{
	{Kind: Object, Enum: []string{"command"}, More: [][]Key{everyHook}, Fields: []Key{
		{Name: "command", Type: &text, Required: true, Entry: "hook.command.command"},
		{Name: "args", Type: &texts, Entry: "hook.command.args"},
		{Name: "shell", Type: &shells},
		{Name: "async", Type: &boolean},
		{Name: "asyncRewake", Type: &boolean},
		{Name: "onFailure", Type: &onFailure},
	}},
	{Kind: Object, Enum: []string{"prompt"}, More: [][]Key{modelHook, everyHook}, Fields: []Key{
		{Name: "continueOnBlock", Type: &boolean},
	}},
	{Kind: Object, Enum: []string{"agent"}, More: [][]Key{modelHook, everyHook}},
	{Kind: Object, Enum: []string{"http"}, More: [][]Key{everyHook}, Fields: []Key{
		{Name: "url", Type: &webAddress, Required: true, Entry: "hook.http.url"},
		{Name: "headers", Type: &textMap, Entry: "hook.http.headers"},
		{Name: "allowedEnvVars", Type: &texts},
		{Name: "onFailure", Type: &onFailure},
	}},
	{Kind: Object, Enum: []string{"mcp_tool"}, More: [][]Key{everyHook}, Fields: []Key{
		{Name: "server", Type: &text, Required: true},
		{Name: "tool", Type: &text, Required: true},
		{Name: "input", Type: &anyMap},
		{Name: "onFailure", Type: &onFailure},
	}},
}, Fields: []Key{
	{Name: "type", Type: &Type{Kind: String, Enum: []string{"command", "prompt", "agent", "http", "mcp_tool"}}, Required: true, Entry: "hook.type"},
}}

var everyHook = []Key{
	{Name: "if", Type: &text},
	{Name: "timeout", Type: &Type{Kind: Number, Format: positive}, Entry: "everyHook.timeout"},
	{Name: "statusMessage", Type: &text},
	{Name: "once", Type: &boolean},
}

var modelHook = []Key{
	{Name: "prompt", Type: &text, Required: true},
	{Name: "model", Type: &text, Entry: "modelHook.model"},
}

var onFailure = Type{Kind: String, Enum: []string{"continue", "block"}}
