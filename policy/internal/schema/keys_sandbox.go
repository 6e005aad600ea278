package schema

var sandboxBlock = Type{Kind: Object, Block: true, Fields: []Key{
	{Name: "enabled", Type: &boolean, Default: "false", Strict: "true", Entry: "sandbox.enabled", Bearing: Modelled},
	{Name: "failIfUnavailable", Type: &boolean, Default: "false", Bearing: Modelled},
	{Name: "autoAllowBashIfSandboxed", Type: &boolean, Default: "false", Strict: "false", Bearing: Modelled},
	{Name: "allowUnsandboxedCommands", Type: &boolean, Default: "true", Strict: "false", Bearing: Modelled},
	{Name: "excludedCommands", Type: &texts, Loosens: AnyValue, Bearing: Modelled},
	{Name: "allowManagedExcludedCommandsOnly", Type: &boolean, Default: "false", Only: Managed, Strict: "true", Bearing: Modelled},
	{Name: "enabledPlatforms", Type: &Type{Kind: List, Elem: &Type{Kind: String, Hints: []string{"macos", "linux", "wsl", "windows"}}}, Only: Managed, Lenient: true, Bearing: Modelled},
	{Name: "filesystem", Type: &filesystemBlock, Bearing: Modelled},
	{Name: "network", Type: &networkBlock, Bearing: Modelled},
	{Name: "credentials", Type: &credentialsBlock, Bearing: Modelled},
	{Name: "ignoreViolations", Type: &Type{Kind: Map, Elem: &texts}, Loosens: AnyValue, Bearing: NoBearing},
	{Name: "enableWeakerNestedSandbox", Type: &boolean, Default: "false", OS: Linux, Loosens: "true", Strict: "false", Bearing: Modelled},
	{Name: "enableWeakerNetworkIsolation", Type: &boolean, Default: "false", OS: MacOS, Loosens: "true", Strict: "false", Bearing: Modelled},
	{Name: "allowNestedUserNamespaces", Type: &boolean, Default: "false", Only: Personal, OS: Linux, Strict: "false", Bearing: Modelled},
	{Name: "allowAppleEvents", Type: &boolean, Default: "false", Only: Personal, OS: MacOS, Strict: "false", Bearing: Modelled},
	{Name: "allowNewRepositories", Type: &boolean, Default: "false", Only: Personal, OS: MacOS, Strict: "false", Bearing: Modelled},
	{Name: "limits", Type: &Type{Kind: String, Enum: []string{"all", "network"}}, Default: `"all"`, Only: Personal, MacProject: true, OS: MacOS, Lenient: true, Strict: `"all"`, Bearing: Modelled},
	{Name: "ripgrep", Type: &ripgrep, Only: Personal, Bearing: Modelled},
	{Name: "bwrapPath", Type: &absolutePath, Only: Managed, OS: Linux, Lenient: true, Bearing: Modelled},
	{Name: "socatPath", Type: &absolutePath, Only: Managed, OS: Linux, Lenient: true, Bearing: Modelled},
	{Name: "windows", Type: &windowsSandbox, OS: Windows, Bearing: Unmodelled},
}}

var windowsSandbox = Type{Kind: Object, Fields: []Key{
	{Name: "backend", Type: &Type{Kind: String, Enum: []string{"sandboxuser", "mxc"}}},
}}

var ripgrep = Type{Kind: Object, Fields: []Key{
	{Name: "command", Type: &text, Required: true, Entry: "ripgrep.command"},
	{Name: "args", Type: &texts, Entry: "ripgrep.args"},
}}

var filesystemBlock = Type{Kind: Object, Block: true, Fields: []Key{
	{Name: "allowWrite", Type: &texts, Loosens: AnyValue, Bearing: Modelled},
	{Name: "denyWrite", Type: &texts, Bearing: Modelled},
	{Name: "denyRead", Type: &texts, Bearing: Modelled},
	{Name: "allowRead", Type: &texts, Bearing: Modelled},
	{Name: "allowManagedReadPathsOnly", Type: &boolean, Default: "false", Only: Managed, Strict: "true", Bearing: Modelled},
	{Name: "allow", Type: &Type{Kind: List, SkipsBad: true, Elem: &Type{Kind: Either, Options: []*Type{&text, &pathGrant}}}, Loosens: AnyValue, Lenient: true, Entry: "filesystem.allow", Bearing: Modelled},
	{Name: "deny", Type: &Type{Kind: List, Elem: &pathOrDenial}, Entry: "filesystem.deny", Bearing: Modelled},
	{Name: "ask", Type: &Type{Kind: List, SkipsBad: true, Elem: &pathOrDenial}, Lenient: true, Nullable: true, Entry: "filesystem.ask", Bearing: Modelled},
	{Name: "disabled", Type: &boolean, Default: "false", Only: Personal, OS: Linux | MacOS, Strict: "false", Bearing: Modelled},
}}

var pathGrant = Type{Kind: Object, Closed: true, Fields: []Key{
	{Name: "path", Type: &oneOrMore, Required: true, Entry: "pathGrant.path"},
}}

var pathOrDenial = Type{Kind: Either, Options: []*Type{&text, {Kind: Object, Fields: []Key{
	{Name: "path", Type: &oneOrMore, Required: true, Entry: "pathOrDenial.path"},
	{Name: "access", Type: &Type{Kind: String, Enum: []string{"write"}}, Lenient: true, Entry: "pathOrDenial.access"},
	{Name: "reason", Type: &text, Lenient: true, Entry: "pathOrDenial.reason"},
	{Name: "yesLasts", Type: &Type{Kind: String, Enum: []string{"session"}}, Lenient: true, Entry: "pathOrDenial.yesLasts"},
}}}}

var networkBlock = Type{Kind: Object, Block: true, Fields: []Key{
	{Name: "allowedDomains", Type: &texts, Loosens: AnyValue, Bearing: Modelled},
	{Name: "deniedDomains", Type: &texts, Bearing: Modelled},
	{Name: "strictAllowlist", Type: &boolean, Default: "false", Only: Personal, Wins: "true", Strict: "true", Bearing: Modelled},
	{Name: "allowManagedDomainsOnly", Type: &boolean, Default: "false", Only: Managed, Strict: "true", Bearing: Modelled},
	{Name: "allowUnixSockets", Type: &texts, OS: MacOS, Loosens: AnyValue, Bearing: Modelled},
	{Name: "allowAllUnixSockets", Type: &boolean, Default: "false", Loosens: "true", Strict: "false", Bearing: Modelled},
	{Name: "allowLocalBinding", Type: &boolean, Default: "false", OS: MacOS, Loosens: "true", Strict: "false", Bearing: Modelled},
	{Name: "allowLocalPorts", Type: &Type{Kind: List, Elem: &Type{Kind: Number, Format: port}}, Only: Personal, MacProject: true, OS: MacOS, Bearing: Modelled},
	{Name: "allowMachLookup", Type: &Type{Kind: List, Elem: &Type{Kind: String, Format: serviceName}}, OS: MacOS, Loosens: AnyValue, Bearing: Modelled},
	{Name: "httpProxyPort", Type: &number, Loosens: AnyValue, Bearing: Modelled},
	{Name: "socksProxyPort", Type: &number, Loosens: AnyValue, Bearing: Modelled},
	{Name: "tlsTerminate", Type: &tlsTerminate, Only: Personal, MacProject: true, Bearing: Unmodelled},
	{Name: "covers", Type: &Type{Kind: String, Enum: []string{"commands", "everything"}}, Default: `"commands"`, Only: Personal, MacProject: true, OS: MacOS, Lenient: true, Strict: `"everything"`, Bearing: Modelled},
	{Name: "allow", Type: &Type{Kind: List, SkipsBad: true, Elem: &Type{Kind: Either, Options: []*Type{&text, &requestGrant}}}, Only: Personal, MacProject: true, OS: MacOS, Lenient: true, Entry: "network.allow", Bearing: Modelled},
	{Name: "ask", Type: &requestLimits, OS: MacOS, Lenient: true, Nullable: true, Entry: "network.ask", Bearing: Modelled},
	{Name: "deny", Type: &requestLimits, Lenient: true, Nullable: true, Entry: "network.deny", Bearing: Modelled},
	{Name: "trustGitOverSsh", Type: &texts, Only: Personal, MacProject: true, OS: MacOS, Bearing: Unmodelled},
}}

var tlsTerminate = Type{Kind: Object, Fields: []Key{
	{Name: "caCertPath", Type: &filledText},
	{Name: "caKeyPath", Type: &filledText},
	{Name: "excludeDomains", Type: &texts},
	{Name: "onlyWhereNeeded", Type: &boolean, Default: "false"},
	{Name: "extraCaCertPaths", Type: &Type{Kind: List, Elem: &filledText}},
}}

var requestGrant = Type{Kind: Object, Closed: true, Fields: []Key{
	{Name: "domain", Type: &oneOrMore, Required: true},
	{Name: "access", Type: &Type{Kind: String, Enum: []string{"read"}}, Entry: "requestGrant.access"},
	{Name: "path", Type: &oneOrMore, Entry: "requestGrant.path"},
	{Name: "when", Type: &text},
}}

var requestLimits = Type{Kind: List, SkipsBad: true, Format: limits, Elem: &Type{Kind: Either, Options: []*Type{{Kind: String, Format: hostName}, {Kind: Object, Fields: []Key{
	{Name: "domain", Type: &oneOrMore, Required: true},
	{Name: "access", Type: &Type{Kind: String, Enum: []string{"write"}}, Entry: "requestLimits.access"},
	{Name: "path", Type: &oneOrMore, Entry: "requestLimits.path"},
	{Name: "when", Type: &text},
	{Name: "unless", Type: &anyList},
	{Name: "reason", Type: &text, Entry: "requestLimits.reason"},
	{Name: "yesLasts", Type: &Type{Kind: String, Enum: []string{"request", "session"}}, Entry: "requestLimits.yesLasts"},
	{Name: "yesCovers", Type: &oneOrMore},
}}}}}

var credentialsBlock = Type{Kind: Object, Block: true, Fields: []Key{
	{Name: "preset", Type: &Type{Kind: String, Enum: []string{"standard", "none"}}, Default: `"standard"`, Only: Personal, Strict: `"standard"`, Bearing: Modelled},
	{Name: "files", Type: &Type{Kind: List, Elem: &credentialFile}, Bearing: Modelled},
	{Name: "envVars", Type: &Type{Kind: List, Elem: &credentialVariable}, Bearing: Modelled},
	{Name: "allowPlaintextInject", Type: &boolean, Default: "false", Only: Personal, Strict: "false", Bearing: Unmodelled},
	{Name: "awsPairs", Type: &Type{Kind: List, Elem: &awsPair}, Only: Personal, Bearing: Unmodelled},
	{Name: "sigv4", Type: &sigv4, Only: Personal, Bearing: Unmodelled},
}}

var credentialFile = Type{Kind: Object, Format: credential, Fields: []Key{
	{Name: "path", Type: &filledText, Required: true, Entry: "credentialFile.path"},
	{Name: "maskDuplicates", Type: &boolean},
}, More: [][]Key{credentialKeys}}

var credentialVariable = Type{Kind: Object, Format: credential, Fields: []Key{
	{Name: "name", Type: &variable, Required: true, Entry: "credentialVariable.name"},
}, More: [][]Key{credentialKeys}}

var credentialKeys = []Key{
	{Name: "mode", Type: &Type{Kind: String, Enum: []string{"deny", "mask"}}, Required: true, Entry: "credential.mode"},
	{Name: "injectHosts", Type: &texts},
	{Name: "extract", Type: &Type{Kind: String, Format: capturing}},
	{Name: "onExtractNoMatch", Type: &Type{Kind: String, Enum: []string{"warn", "deny", "error"}}, Default: `"warn"`},
	{Name: "decode", Type: &Type{Kind: String, Enum: []string{"jwt"}}},
	{Name: "maskClaims", Type: &Type{Kind: List, Format: filled, Elem: &filledText}},
}

var awsPair = Type{Kind: Object, Fields: []Key{
	{Name: "accessKeyIdVar", Type: &variable, Required: true},
	{Name: "secretAccessKeyVar", Type: &variable, Required: true},
	{Name: "sessionTokenVar", Type: &variable},
}}

var sigv4 = Type{Kind: Object, Block: true, Fields: []Key{
	{Name: "streaming", Type: &denyOrPass, Default: `"deny"`, Strict: `"deny"`},
	{Name: "presigned", Type: &denyOrPass, Default: `"deny"`, Strict: `"deny"`},
	{Name: "sigv4a", Type: &denyOrPass, Default: `"deny"`, Strict: `"deny"`},
}}

var denyOrPass = Type{Kind: String, Enum: []string{"deny", "passthrough"}}
