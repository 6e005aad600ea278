package schema

var settingsFile = Type{Kind: Object, Block: true, Fields: []Key{
	{Name: "permissions", Type: &permissionsBlock, Doc: "Which tool calls run unasked, which prompt and which are refused."},
	{Name: "sandbox", Type: &sandboxBlock, Doc: "The operating system's limits on the files and hosts that Bash commands reach. Hooks, MCP servers and the other tools run outside it."},
	{Name: "env", Type: &anyMap, Doc: "Environment variables for Claude Code and everything it starts."},
	{Name: "allowManagedPermissionRulesOnly", Type: &boolean, Default: "false", Only: Managed, Nullable: true, Strict: "true", Doc: "Counts only the permission rules of managed settings. Other files' deny rules are lost too."},
	{Name: "disableAutoMode", Type: &disable, Nullable: true, Strict: `"disable"`, Doc: "Takes auto mode away, like the same key under permissions."},
	{Name: "autoMode", Type: &autoModeBlock, Doc: "Guidance, in prose, for the model that judges calls in auto mode."},
	{Name: "useAutoModeDuringPlan", Type: &boolean, Default: "true", Nullable: true, Strict: "false", Doc: "Has auto mode's model judge calls in plan mode too."},
	{Name: "skipAutoPermissionPrompt", Type: &boolean, Nullable: true, Strict: "false", Doc: "Records that you accepted auto mode's notice."},
	{Name: "skipDangerousModePermissionPrompt", Type: &boolean, Nullable: true, Strict: "false", Doc: "Enters bypass mode without its warning."},
	{Name: "skipWebFetchPreflight", Type: &boolean, Nullable: true, Strict: "false", Doc: "Fetches pages without first checking the host against Anthropic's block list."},
	{Name: "$schema", Type: &text, Doc: "A JSON Schema for editors. Claude Code does not use it."},
}, More: [][]Key{hookKeys, mcpKeys, helperKeys, pluginKeys, modelKeys, organisationKeys, featureKeys, interfaceKeys}}

var permissionsBlock = Type{Kind: Object, Block: true, Fields: []Key{
	{Name: "allow", Type: &rules, Doc: "Calls that run without a prompt, unless a deny or ask rule matches. A Bash pattern also approves the retry outside the sandbox."},
	{Name: "ask", Type: &rules, Doc: "Calls that always prompt, even where an allow rule matches."},
	{Name: "deny", Type: &rules, Doc: "Calls that are refused. Read, Edit and WebFetch rules bind sandboxed commands too."},
	{Name: "defaultMode", Type: &Type{Kind: String, Enum: []string{"default", "acceptEdits", "plan", "dontAsk", "auto", "bypassPermissions", "manual"}}, Strict: `"default"`, Doc: "The permission mode that sessions start in. A repository cannot choose auto or bypassPermissions."},
	{Name: "additionalDirectories", Type: &texts, Doc: "More folders that count as working directories, for tools and for sandboxed commands."},
	{Name: "disableBypassPermissionsMode", Type: &disable, Strict: `"disable"`, Doc: "Takes bypass mode away."},
	{Name: "disableAutoMode", Type: &disable, Strict: `"disable"`, Doc: "Takes auto mode away."},
	{Name: "blockReadsOutsideWorkingDirectories", Type: &boolean, Default: "false", Wins: "true", Strict: "true", Doc: "Refuses reads outside the working directories in every mode, and hides home folders from sandboxed commands."},
	{Name: "blockFileToolReadsOutsideWorkingDirectories", Type: &boolean, Default: "false", Wins: "true", Doc: "Refuses the file tools' reads outside the working directories."},
	{Name: "blockWritesOutsideWorkingDirectories", Type: &boolean, Default: "false", Wins: "true", Strict: "true", Doc: "Refuses the file tools' writes outside the working directories, and to settings files, in every mode."},
	{Name: "denyInsteadOfPrompting", Type: &boolean, Default: "false", Only: Personal, Wins: "true", Strict: "true", Doc: "Refuses every call that would have prompted."},
	{Name: "webFetchAllowRulesSkipAsk", Type: &boolean, Default: "false", Only: Managed, Strict: "false", Doc: "Lets a managed allow rule for a site beat a managed ask rule for all of WebFetch."},
	{Name: "blockReadsExemptPaths", Type: &texts, Only: Flag, Lenient: true, Doc: "Paths that the block on outside reads leaves alone."},
	{Name: "workingDirectoriesAsGiven", Type: &texts, Only: Flag, Lenient: true, Doc: "Working directories taken as spelt, without following a link there."},
	{Name: "workingDirectoriesExclude", Type: &texts, Only: Flag, Lenient: true, Doc: "Paths that count as outside the working directories although they lie inside."},
}}

var rules = Type{Kind: List, SkipsBad: true, Elem: &text}

var autoModeBlock = Type{Kind: Object, Block: true, Fields: []Key{
	{Name: "allow", Type: &texts, Doc: "What it should let through. \"$defaults\" keeps the built-in entries."},
	{Name: "soft_deny", Type: &texts, Doc: "What it should refuse unless you asked for it."},
	{Name: "hard_deny", Type: &texts, Doc: "What it should refuse even if you asked for it."},
	{Name: "environment", Type: &texts, Doc: "What it should know about your systems."},
	{Name: "classifyAllShell", Type: &boolean, Default: "false", Strict: "true", Doc: "Sets shell allow rules aside in auto mode, so that it judges every command."},
}}
