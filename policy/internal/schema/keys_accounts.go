package schema

var helperKeys = []Key{
	{Name: "apiKeyHelper", Type: &text, Bearing: Modelled},
	{Name: "awsAuthRefresh", Type: &text, Bearing: Modelled},
	{Name: "awsCredentialExport", Type: &text, Bearing: Modelled},
	{Name: "gcpAuthRefresh", Type: &text, Bearing: Modelled},
	{Name: "otelHeadersHelper", Type: &text, Bearing: Modelled},
	{Name: "proxyAuthHelper", Type: &text, Bearing: Modelled},
	{Name: "customHeadersHelper", Type: &text, Only: Managed | User, Bearing: Modelled},
	{Name: "processWrapper", Type: &text, Only: Personal, Bearing: Modelled},
	{Name: "policyHelper", Type: &policyHelper, Only: Managed, Lenient: true, Bearing: Modelled},
}

var policyHelper = Type{Kind: Object, Fields: []Key{
	{Name: "path", Type: &text, Required: true, Entry: "policyHelper.path"},
	{Name: "timeoutMs", Type: &number},
	{Name: "refreshIntervalMs", Type: &number},
}}

var modelKeys = []Key{
	{Name: "model", Type: &Type{Kind: String, Hints: []string{"default", "opus", "sonnet", "haiku"}}},
	{Name: "fallbackModel", Type: &texts},
	{Name: "advisorModel", Type: &text},
	{Name: "availableModels", Type: &texts, Strict: "[]"},
	{Name: "availableModelsMatch", Type: &Type{Kind: String, Enum: []string{"prefix", "exact"}}, Default: `"prefix"`, Only: Managed, Lenient: true, Strict: `"exact"`},
	{Name: "enforceAvailableModels", Type: &boolean, Nullable: true, Strict: "true"},
	{Name: "deniedModels", Type: &texts, Only: Managed, Lenient: true},
	{Name: "modelOverrides", Type: &textMap},
	{Name: "modelPicker", Type: &anyMap, Only: Personal, Lenient: true},
	{Name: "modelPricing", Type: &anyMap, Only: Managed, Lenient: true},
	{Name: "modelSettings", Type: &anyMap, Lenient: true},
	{Name: "effortLevel", Type: &effort, Lenient: true},
	{Name: "lockedEffortLevel", Type: &effort, Only: Managed, Lenient: true},
	{Name: "maxEffortLevel", Type: &Type{Kind: String, Enum: []string{"low", "medium", "high", "xhigh", "max"}}, Lenient: true},
	{Name: "alwaysThinkingEnabled", Type: &boolean, Default: "true"},
	{Name: "showThinkingSummaries", Type: &boolean},
	{Name: "fastMode", Type: &boolean, Default: "false"},
	{Name: "fastModePerSessionOptIn", Type: &boolean, Nullable: true, Strict: "true"},
	{Name: "switchModelsOnFlag", Type: &boolean},
	{Name: "promptCacheTtl", Type: &cacheLife, Lenient: true},
	{Name: "subagentPromptCacheTtl", Type: &cacheLife, Lenient: true},
}

var (
	effort    = Type{Kind: String, Enum: []string{"low", "medium", "high", "xhigh"}}
	cacheLife = Type{Kind: String, Enum: []string{"5m", "1h"}}
	tierMerge = Type{Kind: String, Enum: []string{"first-wins", "merge"}}
)

var organisationKeys = []Key{
	{Name: "forceLoginMethod", Type: &Type{Kind: String, Enum: []string{"claudeai", "console", "gateway"}}, Lenient: true},
	{Name: "forceLoginOrgUUID", Type: &Type{Kind: Either, Options: []*Type{&text, &texts}}, Strict: refuses},
	{Name: "forceLoginGatewayUrl", Type: &text, Only: Managed | User, Lenient: true},
	{Name: "gatewayInternalNetworks", Type: &texts, Only: Managed, Lenient: true},
	{Name: "inferenceIdpOidc", Type: &anyMap, Only: Managed, Lenient: true, Strict: refuses},
	{Name: "allowNestedModelAccessUnderForceLogin", Type: &boolean, Only: Managed},
	{Name: "allowedProviders", Type: &Type{Kind: List, SkipsBad: true, Format: filled, Elem: &Type{Kind: String, Enum: []string{"anthropic", "customEndpoint", "bedrock", "vertex", "foundry", "anthropicAws", "mantle", "gateway"}}}, Only: Managed, Lenient: true, Strict: refuses},
	{Name: "forceRemoteSettingsRefresh", Type: &boolean, Only: Managed},
	{Name: "managedSourcesBehavior", Type: &tierMerge, Default: `"first-wins"`, Only: Managed, Bearing: Modelled},
	{Name: "parentSettingsBehavior", Type: &tierMerge, Default: `"first-wins"`, Only: Managed, Bearing: Unmodelled},
	{Name: "wslInheritsWindowsSettings", Type: &boolean, Only: Managed, OS: Windows, Bearing: Modelled},
	{Name: "disableWindowsBashCommandSplit", Type: &boolean, Only: Managed, OS: Windows, Nullable: true, Strict: "true"},
	{Name: "claudeMd", Type: &text, Only: Managed},
	{Name: "companyAnnouncements", Type: &texts},
	{Name: "attributionProject", Type: &text},
	{Name: "attributionProjectPolicy", Type: &anyMap, Only: Managed, Lenient: true},
	{Name: "autoUpdatesChannel", Type: &Type{Kind: String, Enum: []string{"latest", "stable", "rc"}}},
	{Name: "minimumVersion", Type: &text},
	{Name: "requiredMinimumVersion", Type: &text, Only: Managed, Bearing: Modelled},
	{Name: "requiredMaximumVersion", Type: &text, Only: Managed, Bearing: Modelled},
	{Name: "downloadsMirrorUrl", Type: &text, Only: Managed},
	{Name: "sshConfigs", Type: &Type{Kind: List, Elem: &sshConfig}},
	{Name: "sshHostCommands", Type: &anyList, Only: Managed | User, Lenient: true},
}

var sshConfig = Type{Kind: Object, Fields: []Key{
	{Name: "id", Type: &text, Required: true},
	{Name: "name", Type: &text, Required: true, Entry: "sshConfig.name"},
	{Name: "sshHost", Type: &text, Required: true},
	{Name: "sshPort", Type: &Type{Kind: Number, Format: whole}, Default: "22"},
	{Name: "sshIdentityFile", Type: &text},
	{Name: "startDirectory", Type: &text},
}}
