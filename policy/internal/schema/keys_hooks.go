package schema

var hookKeys = []Key{
	{Name: "hooks", Type: &hookEvents, Doc: "Programs, requests and prompts that run at set moments, outside the sandbox."},
	{Name: "disableAllHooks", Type: &boolean, Default: "false", Doc: "Turns off hooks and the status line. A repository can set it back to false."},
	{Name: "allowManagedHooksOnly", Type: &boolean, Default: "false", Only: Managed, Nullable: true, Strict: "true", Doc: "Runs only the hooks, status line and file suggester of managed settings."},
	{Name: "allowedHttpHookUrls", Type: &texts, Strict: "[]", Doc: "URL patterns that HTTP hooks may post to. Without it, any URL will do."},
	{Name: "httpHookAllowedEnvVars", Type: &texts, Strict: "[]", Doc: "Variables that HTTP hooks may put into headers."},
	{Name: "statusLine", Type: &statusLine, Doc: "A command, run outside the sandbox, whose output is the status line."},
	{Name: "subagentStatusLine", Type: &helperCommand, Lenient: true, Deprecated: true, Doc: "A command, run outside the sandbox, whose output labels each subagent."},
	{Name: "fileSuggestion", Type: &helperCommand, Doc: "A command, run outside the sandbox, that suggests files after @."},
}

var helperCommand = Type{Kind: Object, Fields: helperCommandKeys}

var helperCommandKeys = []Key{
	{Name: "type", Type: &Type{Kind: String, Enum: []string{"command"}}, Required: true, Doc: "Always \"command\"."},
	{Name: "command", Type: &text, Required: true, Doc: "The shell command."},
}

var statusLine = Type{Kind: Object, Fields: helperCommandKeys, More: [][]Key{{
	{Name: "padding", Type: &number, Doc: "Columns of space beside it."},
	{Name: "refreshInterval", Type: &number, Lenient: true, Doc: "Seconds between extra runs."},
	{Name: "hideVimModeIndicator", Type: &boolean, Doc: "Leaves showing the Vim mode to your command."},
}}}

var hookEvents = Type{Kind: Object, Format: events, Fields: []Key{
	{Name: "PreToolUse", Type: &matchers, Doc: "Before a tool call, which the hook can refuse. A malformed one drops the whole file."},
	{Name: "PermissionRequest", Type: &matchers, Doc: "Before a permission prompt, which the hook can answer. A malformed one drops the whole file."},
	{Name: "PreSkillShellCommand", Type: &matchers, Doc: "Before a skill's inline command. A malformed one drops the whole file."},
	{Name: "PostToolUse", Type: &matchers, Doc: "After a tool call that worked."},
	{Name: "PostToolUseFailure", Type: &matchers, Doc: "After a tool call that failed."},
	{Name: "PostToolBatch", Type: &matchers, Doc: "After a group of parallel tool calls."},
	{Name: "PermissionDenied", Type: &matchers, Doc: "After a call was refused."},
	{Name: "Notification", Type: &matchers, Doc: "When Claude Code notifies you."},
	{Name: "UserPromptSubmit", Type: &matchers, Doc: "When you send a prompt."},
	{Name: "UserPromptExpansion", Type: &matchers, Doc: "When a slash command turns into a prompt."},
	{Name: "SessionStart", Type: &matchers, Doc: "When a session starts or resumes."},
	{Name: "SessionEnd", Type: &matchers, Doc: "When a session ends."},
	{Name: "Setup", Type: &matchers, Doc: "On a set-up or maintenance run."},
	{Name: "Stop", Type: &matchers, Doc: "When the agent finishes its turn."},
	{Name: "StopFailure", Type: &matchers, Doc: "When an error ends the turn."},
	{Name: "Interrupt", Type: &matchers, Doc: "When the turn is interrupted."},
	{Name: "SubagentStart", Type: &matchers, Doc: "When a subagent starts."},
	{Name: "SubagentStop", Type: &matchers, Doc: "When a subagent finishes."},
	{Name: "PreCompact", Type: &matchers, Doc: "Before the conversation is compacted."},
	{Name: "PostCompact", Type: &matchers, Doc: "After the conversation is compacted."},
	{Name: "PreModelSwitch", Type: &matchers, Doc: "Before the model changes."},
	{Name: "PostModelSwitch", Type: &matchers, Doc: "After the model changes."},
	{Name: "TeammateIdle", Type: &matchers, Doc: "When a teammate runs out of work."},
	{Name: "TaskCreated", Type: &matchers, Doc: "When a task is added."},
	{Name: "TaskCompleted", Type: &matchers, Doc: "When a task is marked done."},
	{Name: "Elicitation", Type: &matchers, Doc: "When an MCP server asks you for input."},
	{Name: "ElicitationResult", Type: &matchers, Doc: "After you answer an MCP server."},
	{Name: "ConfigChange", Type: &matchers, Doc: "When a settings file changes."},
	{Name: "WorktreeCreate", Type: &matchers, Doc: "To create a worktree."},
	{Name: "WorktreeRemove", Type: &matchers, Doc: "To remove a worktree."},
	{Name: "InstructionsLoaded", Type: &matchers, Doc: "When an instruction file is read."},
	{Name: "CwdChanged", Type: &matchers, Doc: "When the working directory changes."},
	{Name: "FileChanged", Type: &matchers, Doc: "When a watched file changes."},
	{Name: "DirectoryAdded", Type: &matchers, Doc: "When a working directory is added."},
	{Name: "MessageDisplay", Type: &matchers, Doc: "When a message is shown."},
}}

var matchers = Type{Kind: List, SkipsBad: true, Elem: &Type{Kind: Object, Fields: []Key{
	{Name: "matcher", Type: &text, Doc: "What the hooks run for, such as a pattern of tool names. Without it they always run."},
	{Name: "hooks", Type: &Type{Kind: List, SkipsBad: true, Elem: &hook}, Required: true, Doc: "What to run."},
}}}

var hook = Type{Kind: Tagged, Tag: "type", Options: []*Type{
	{Kind: Object, Enum: []string{"command"}, More: [][]Key{everyHook}, Fields: []Key{
		{Name: "command", Type: &text, Required: true, Doc: "The shell command. It runs outside the sandbox."},
		{Name: "args", Type: &texts, Doc: "Arguments. With them, command is a program and no shell is involved."},
		{Name: "shell", Type: &shells, Doc: "The shell that runs it."},
		{Name: "async", Type: &boolean, Doc: "Runs it in the background."},
		{Name: "asyncRewake", Type: &boolean, Doc: "Runs it in the background, and wakes the agent if it exits with 2."},
		{Name: "onFailure", Type: &onFailure, Doc: onFailureDoc},
	}},
	{Kind: Object, Enum: []string{"prompt"}, More: [][]Key{modelHook, everyHook}, Fields: []Key{
		{Name: "continueOnBlock", Type: &boolean, Doc: "Carries on with the turn after a refusal."},
	}},
	{Kind: Object, Enum: []string{"agent"}, More: [][]Key{modelHook, everyHook}},
	{Kind: Object, Enum: []string{"http"}, More: [][]Key{everyHook}, Fields: []Key{
		{Name: "url", Type: &webAddress, Required: true, Doc: "Where the event is posted, from outside the sandbox."},
		{Name: "headers", Type: &textMap, Doc: "Request headers. $NAME is replaced if allowedEnvVars lists it."},
		{Name: "allowedEnvVars", Type: &texts, Doc: "Variables that headers may use."},
		{Name: "onFailure", Type: &onFailure, Doc: onFailureDoc},
	}},
	{Kind: Object, Enum: []string{"mcp_tool"}, More: [][]Key{everyHook}, Fields: []Key{
		{Name: "server", Type: &text, Required: true, Doc: "The MCP server."},
		{Name: "tool", Type: &text, Required: true, Doc: "The tool to call there."},
		{Name: "input", Type: &anyMap, Doc: "Its arguments."},
		{Name: "onFailure", Type: &onFailure, Doc: onFailureDoc},
	}},
}, Fields: []Key{
	{Name: "type", Type: &Type{Kind: String, Enum: []string{"command", "prompt", "agent", "http", "mcp_tool"}}, Required: true, Doc: "The kind of hook."},
}}

var everyHook = []Key{
	{Name: "if", Type: &text, Doc: "A permission rule that the call must match for the hook to run."},
	{Name: "timeout", Type: &Type{Kind: Number, Format: positive}, Doc: "Seconds before it is stopped."},
	{Name: "statusMessage", Type: &text, Doc: "Shown while it runs."},
	{Name: "once", Type: &boolean, Doc: "Runs it only the first time."},
}

var modelHook = []Key{
	{Name: "prompt", Type: &text, Required: true, Doc: "What a model is asked. $ARGUMENTS stands for the event."},
	{Name: "model", Type: &text, Doc: "The model that answers."},
}

var onFailure = Type{Kind: String, Enum: []string{"continue", "block"}}

const onFailureDoc = "Whether the action goes ahead when the hook itself fails."
