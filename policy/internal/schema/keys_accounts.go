package schema

var helperKeys = []Key{
	{Name: "apiKeyHelper", Type: &text, Doc: "A command, run outside the sandbox, that prints the API key."},
	{Name: "awsAuthRefresh", Type: &text, Doc: "A command, run outside the sandbox, that renews AWS credentials."},
	{Name: "awsCredentialExport", Type: &text, Doc: "A command, run outside the sandbox, that prints AWS credentials."},
	{Name: "gcpAuthRefresh", Type: &text, Doc: "A command, run outside the sandbox, that renews Google Cloud credentials."},
	{Name: "otelHeadersHelper", Type: &text, Doc: "A command, run outside the sandbox, that prints headers for telemetry."},
	{Name: "proxyAuthHelper", Type: &text, Doc: "A command, run outside the sandbox, that prints the proxy's authorisation header."},
	{Name: "customHeadersHelper", Type: &text, Only: Managed | User, Doc: "A command, run outside the sandbox, that prints headers for model requests."},
	{Name: "processWrapper", Type: &text, Only: Personal, Doc: "A launcher put in front of Claude Code's background processes."},
	{Name: "policyHelper", Type: &policyHelper, Only: Managed, Lenient: true, Doc: "A program whose output replaces the managed settings."},
}

var policyHelper = Type{Kind: Object, Fields: []Key{
	{Name: "path", Type: &text, Required: true, Doc: "The program's absolute path."},
	{Name: "timeoutMs", Type: &number, Doc: "Milliseconds that it may take."},
	{Name: "refreshIntervalMs", Type: &number, Doc: "Milliseconds between runs; 0 runs it once."},
}}

var modelKeys = []Key{
	{Name: "model", Type: &Type{Kind: String, Hints: []string{"default", "opus", "sonnet", "haiku"}}, Doc: "The model that sessions start with."},
	{Name: "fallbackModel", Type: &texts, Doc: "Models to try in turn when that one is unavailable."},
	{Name: "advisorModel", Type: &text, Doc: "The model behind the advisor tool."},
	{Name: "availableModels", Type: &texts, Strict: "[]", Doc: "The only models that can be chosen."},
	{Name: "availableModelsMatch", Type: &Type{Kind: String, Enum: []string{"prefix", "exact"}}, Default: `"prefix"`, Only: Managed, Lenient: true, Strict: `"exact"`, Doc: "Whether an entry of availableModels also admits later versions."},
	{Name: "enforceAvailableModels", Type: &boolean, Nullable: true, Strict: "true", Doc: "Holds the default model to availableModels too."},
	{Name: "deniedModels", Type: &texts, Only: Managed, Lenient: true, Doc: "Models that cannot be chosen."},
	{Name: "modelOverrides", Type: &textMap, Doc: "Your provider's id for each Anthropic model."},
	{Name: "modelPicker", Type: &anyMap, Only: Personal, Lenient: true, Doc: "Your own rows for the /model list."},
	{Name: "modelPricing", Type: &anyMap, Only: Managed, Lenient: true, Doc: "Your contract's prices, for cost estimates."},
	{Name: "modelSettings", Type: &anyMap, Lenient: true, Doc: "Effort and compaction settings for single models."},
	{Name: "effortLevel", Type: &effort, Lenient: true, Doc: "How hard the model thinks."},
	{Name: "lockedEffortLevel", Type: &effort, Only: Managed, Lenient: true, Doc: "An effort level that nobody can change."},
	{Name: "maxEffortLevel", Type: &Type{Kind: String, Enum: []string{"low", "medium", "high", "xhigh", "max"}}, Lenient: true, Doc: "A ceiling on effort. The lowest in any file holds."},
	{Name: "alwaysThinkingEnabled", Type: &boolean, Default: "true", Doc: "Lets the model think before it answers."},
	{Name: "showThinkingSummaries", Type: &boolean, Doc: "Shows summaries of that thinking."},
	{Name: "fastMode", Type: &boolean, Default: "false", Doc: "Turns fast mode on."},
	{Name: "fastModePerSessionOptIn", Type: &boolean, Nullable: true, Strict: "true", Doc: "Starts every session with fast mode off."},
	{Name: "switchModelsOnFlag", Type: &boolean, Doc: "Changes model instead of pausing when a safeguard flags a message."},
	{Name: "promptCacheTtl", Type: &cacheLife, Lenient: true, Doc: "How long the main conversation stays cached."},
	{Name: "subagentPromptCacheTtl", Type: &cacheLife, Lenient: true, Doc: "How long other requests stay cached."},
}

var (
	effort    = Type{Kind: String, Enum: []string{"low", "medium", "high", "xhigh"}}
	cacheLife = Type{Kind: String, Enum: []string{"5m", "1h"}}
	tierMerge = Type{Kind: String, Enum: []string{"first-wins", "merge"}}
)

var organisationKeys = []Key{
	{Name: "forceLoginMethod", Type: &Type{Kind: String, Enum: []string{"claudeai", "console", "gateway"}}, Lenient: true, Doc: "The only way to sign in."},
	{Name: "forceLoginOrgUUID", Type: &Type{Kind: Either, Options: []*Type{&text, &texts}}, Strict: refuses, Doc: "The organisations that an account must belong to."},
	{Name: "forceLoginGatewayUrl", Type: &text, Only: Managed | User, Lenient: true, Doc: "The gateway to sign in through."},
	{Name: "gatewayInternalNetworks", Type: &texts, Only: Managed, Lenient: true, Doc: "Public IPv4 blocks that your gateway may be in."},
	{Name: "inferenceIdpOidc", Type: &anyMap, Only: Managed, Lenient: true, Strict: refuses, Doc: "The identity provider whose token is sent to your gateway."},
	{Name: "allowNestedModelAccessUnderForceLogin", Type: &boolean, Only: Managed, Doc: "Lets a nested Claude Code on a self-hosted runner use the runner's model access."},
	{Name: "allowedProviders", Type: &Type{Kind: List, SkipsBad: true, Format: filled, Elem: &Type{Kind: String, Enum: []string{"anthropic", "customEndpoint", "bedrock", "vertex", "foundry", "anthropicAws", "mantle", "gateway"}}}, Only: Managed, Lenient: true, Strict: refuses, Doc: "The only API providers that may be used."},
	{Name: "forceRemoteSettingsRefresh", Type: &boolean, Only: Managed, Doc: "Refuses to start without fresh managed settings from the server."},
	{Name: "managedSourcesBehavior", Type: &tierMerge, Default: `"first-wins"`, Only: Managed, Doc: "Whether server, device and file policies combine, or the first found stands alone."},
	{Name: "parentSettingsBehavior", Type: &tierMerge, Default: `"first-wins"`, Only: Managed, Doc: "Whether the policy of a program that embeds Claude Code is added to this one."},
	{Name: "wslInheritsWindowsSettings", Type: &boolean, Only: Managed, OS: Windows, Doc: "Applies the Windows policy inside WSL too."},
	{Name: "disableWindowsBashCommandSplit", Type: &boolean, Only: Managed, OS: Windows, Nullable: true, Strict: "true", Doc: "Hands bash each command whole, for security tools that read command lines."},
	{Name: "claudeMd", Type: &text, Only: Managed, Doc: "Instructions given to every session."},
	{Name: "companyAnnouncements", Type: &texts, Doc: "Messages, one of which is shown at start-up."},
	{Name: "attributionProject", Type: &text, Doc: "The claude.ai project that usage is reported under."},
	{Name: "attributionProjectPolicy", Type: &anyMap, Only: Managed, Lenient: true, Doc: "The organisation's default for attributionProject."},
	{Name: "autoUpdatesChannel", Type: &Type{Kind: String, Enum: []string{"latest", "stable", "rc"}}, Doc: "Which releases updates follow."},
	{Name: "minimumVersion", Type: &text, Doc: "The version that updates never go below."},
	{Name: "requiredMinimumVersion", Type: &text, Only: Managed, Doc: "Older versions refuse to start."},
	{Name: "requiredMaximumVersion", Type: &text, Only: Managed, Doc: "Newer versions refuse to start."},
	{Name: "downloadsMirrorUrl", Type: &text, Only: Managed, Doc: "The mirror that releases are downloaded from."},
	{Name: "sshConfigs", Type: &Type{Kind: List, Elem: &sshConfig}, Doc: "Ready-made SSH connections for the desktop app."},
	{Name: "sshHostCommands", Type: &anyList, Only: Managed | User, Lenient: true, Doc: "SSH connections whose host is found by running a command."},
}

var sshConfig = Type{Kind: Object, Fields: []Key{
	{Name: "id", Type: &text, Required: true, Doc: "What identifies it across files."},
	{Name: "name", Type: &text, Required: true, Doc: "Its label."},
	{Name: "sshHost", Type: &text, Required: true, Doc: "A host, user@host or an alias."},
	{Name: "sshPort", Type: &Type{Kind: Number, Format: whole}, Default: "22", Doc: "The port."},
	{Name: "sshIdentityFile", Type: &text, Doc: "The private key's file."},
	{Name: "startDirectory", Type: &text, Doc: "The remote folder to start in."},
}}
