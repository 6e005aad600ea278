package schema

var settingsFile = Type{Kind: Object, Block: true, Fields: []Key{
	{Name: "permissions", Type: &permissionsBlock},
	{Name: "sandbox", Type: &sandboxBlock},
	{Name: "env", Type: &anyMap},
	{Name: "allowManagedPermissionRulesOnly", Type: &boolean, Default: "false", Only: Managed, Nullable: true, Strict: "true"},
	{Name: "disableAutoMode", Type: &disable, Nullable: true, Strict: `"disable"`},
	{Name: "autoMode", Type: &autoModeBlock},
	{Name: "useAutoModeDuringPlan", Type: &boolean, Default: "true", Nullable: true, Strict: "false"},
	{Name: "skipAutoPermissionPrompt", Type: &boolean, Nullable: true, Strict: "false"},
	{Name: "skipDangerousModePermissionPrompt", Type: &boolean, Nullable: true, Strict: "false"},
	{Name: "skipWebFetchPreflight", Type: &boolean, Nullable: true, Strict: "false"},
	{Name: "$schema", Type: &text},
}, More: [][]Key{hookKeys, mcpKeys, helperKeys, pluginKeys, modelKeys, organisationKeys, featureKeys, interfaceKeys}}

var permissionsBlock = Type{Kind: Object, Block: true, Fields: []Key{
	{Name: "allow", Type: &rules, Entry: "permissions.allow"},
	{Name: "ask", Type: &rules, Entry: "permissions.ask"},
	{Name: "deny", Type: &rules, Entry: "permissions.deny"},
	{Name: "defaultMode", Type: &Type{Kind: String, Enum: []string{"default", "acceptEdits", "plan", "dontAsk", "auto", "bypassPermissions", "manual"}}, Strict: `"default"`},
	{Name: "additionalDirectories", Type: &texts},
	{Name: "disableBypassPermissionsMode", Type: &disable, Strict: `"disable"`},
	{Name: "disableAutoMode", Type: &disable, Strict: `"disable"`, Entry: "permissions.disableAutoMode"},
	{Name: "blockReadsOutsideWorkingDirectories", Type: &boolean, Default: "false", Wins: "true", Strict: "true"},
	{Name: "blockFileToolReadsOutsideWorkingDirectories", Type: &boolean, Default: "false", Only: Flag, Wins: "true"},
	{Name: "blockWritesOutsideWorkingDirectories", Type: &boolean, Default: "false", Wins: "true", Strict: "true"},
	{Name: "denyInsteadOfPrompting", Type: &boolean, Default: "false", Only: Personal, Wins: "true", Strict: "true"},
	{Name: "webFetchAllowRulesSkipAsk", Type: &boolean, Default: "false", Only: Managed, Strict: "false"},
	{Name: "blockReadsExemptPaths", Type: &texts, Only: Flag, Lenient: true},
	{Name: "workingDirectoriesAsGiven", Type: &texts, Only: Flag, Lenient: true},
	{Name: "workingDirectoriesExclude", Type: &texts, Only: Flag, Lenient: true},
}}

var rules = Type{Kind: List, SkipsBad: true, Elem: &text}

var autoModeBlock = Type{Kind: Object, Block: true, Fields: []Key{
	{Name: "allow", Type: &texts, Entry: "autoMode.allow"},
	{Name: "soft_deny", Type: &texts},
	{Name: "hard_deny", Type: &texts},
	{Name: "environment", Type: &texts},
	{Name: "classifyAllShell", Type: &boolean, Default: "false", Strict: "true"},
}}
