package schema

var settingsFile = Type{Kind: Object, Block: true, Fields: []Key{
	{Name: "permissions", Type: &permissionsBlock, Bearing: Modelled},
	{Name: "sandbox", Type: &sandboxBlock, Bearing: Modelled},
	{Name: "env", Type: &anyMap, Bearing: Modelled},
	{Name: "allowManagedPermissionRulesOnly", Type: &boolean, Default: "false", Only: Managed, Nullable: true, Strict: "true", Bearing: Modelled},
	{Name: "disableAutoMode", Type: &disable, Nullable: true, Strict: `"disable"`, Bearing: Modelled},
	{Name: "autoMode", Type: &autoModeBlock, Bearing: Modelled},
	{Name: "useAutoModeDuringPlan", Type: &boolean, Default: "true", Nullable: true, Strict: "false", Bearing: Modelled},
	{Name: "skipAutoPermissionPrompt", Type: &boolean, Nullable: true, Strict: "false", Bearing: NoBearing},
	{Name: "skipDangerousModePermissionPrompt", Type: &boolean, Nullable: true, Strict: "false", Bearing: NoBearing},
	{Name: "skipWebFetchPreflight", Type: &boolean, Nullable: true, Strict: "false", Bearing: NoBearing},
	{Name: "$schema", Type: &text, Bearing: NoBearing},
}, More: [][]Key{hookKeys, mcpKeys, helperKeys, pluginKeys, modelKeys, organisationKeys, featureKeys, interfaceKeys}}

var permissionsBlock = Type{Kind: Object, Block: true, Fields: []Key{
	{Name: "allow", Type: &rules, Entry: "permissions.allow", Bearing: Modelled},
	{Name: "ask", Type: &rules, Entry: "permissions.ask", Bearing: Modelled},
	{Name: "deny", Type: &rules, Entry: "permissions.deny", Bearing: Modelled},
	{Name: "defaultMode", Type: &Type{Kind: String, Enum: []string{"default", "acceptEdits", "plan", "dontAsk", "auto", "bypassPermissions", "manual"}}, Strict: `"default"`, Bearing: Modelled},
	{Name: "additionalDirectories", Type: &texts, Bearing: Modelled},
	{Name: "disableBypassPermissionsMode", Type: &disable, Strict: `"disable"`, Bearing: Modelled},
	{Name: "disableAutoMode", Type: &disable, Strict: `"disable"`, Entry: "permissions.disableAutoMode", Bearing: Modelled},
	{Name: "blockReadsOutsideWorkingDirectories", Type: &boolean, Default: "false", Wins: "true", Strict: "true", Bearing: Modelled},
	{Name: "blockFileToolReadsOutsideWorkingDirectories", Type: &boolean, Default: "false", Only: Flag, Wins: "true", Bearing: Modelled},
	{Name: "blockWritesOutsideWorkingDirectories", Type: &boolean, Default: "false", Wins: "true", Strict: "true", Bearing: Modelled},
	{Name: "denyInsteadOfPrompting", Type: &boolean, Default: "false", Only: Personal, Wins: "true", Strict: "true", Bearing: Modelled},
	{Name: "webFetchAllowRulesSkipAsk", Type: &boolean, Default: "false", Only: Managed, Strict: "false", Bearing: Modelled},
	{Name: "blockReadsExemptPaths", Type: &texts, Only: Flag, Lenient: true, Bearing: Unmodelled},
	{Name: "workingDirectoriesAsGiven", Type: &texts, Only: Flag, Lenient: true, Bearing: Unmodelled},
	{Name: "workingDirectoriesExclude", Type: &texts, Only: Flag, Lenient: true, Bearing: Unmodelled},
}}

var rules = Type{Kind: List, SkipsBad: true, Elem: &text}

var autoModeBlock = Type{Kind: Object, Block: true, Fields: []Key{
	{Name: "allow", Type: &texts, Entry: "autoMode.allow", Bearing: NoBearing},
	{Name: "soft_deny", Type: &texts, Bearing: NoBearing},
	{Name: "hard_deny", Type: &texts, Bearing: NoBearing},
	{Name: "environment", Type: &texts, Bearing: NoBearing},
	{Name: "classifyAllShell", Type: &boolean, Default: "false", Strict: "true", Bearing: Modelled},
}}
