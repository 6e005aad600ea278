package schema

var sandboxBlock = Type{Kind: Object, Block: true, Fields: []Key{
	{Name: "enabled", Type: &boolean, Default: "false", Strict: "true", Entry: "sandbox.enabled"},
	{Name: "failIfUnavailable", Type: &boolean, Default: "false"},
	{Name: "autoAllowBashIfSandboxed", Type: &boolean, Default: "false", Strict: "false"},
	{Name: "allowUnsandboxedCommands", Type: &boolean, Default: "true", Strict: "false"},
	{Name: "excludedCommands", Type: &texts, Loosens: AnyValue},
	{Name: "allowManagedExcludedCommandsOnly", Type: &boolean, Default: "false", Only: Managed, Strict: "true"},
	{Name: "enabledPlatforms", Type: &Type{Kind: List, Elem: &Type{Kind: String, Hints: []string{"macos", "linux", "wsl", "windows"}}}, Only: Managed, Lenient: true},
	{Name: "filesystem", Type: &filesystemBlock},
	{Name: "network", Type: &networkBlock},
	{Name: "credentials", Type: &credentialsBlock},
	{Name: "ignoreViolations", Type: &Type{Kind: Map, Elem: &texts}, Loosens: AnyValue},
	{Name: "enableWeakerNestedSandbox", Type: &boolean, Default: "false", OS: Linux, Loosens: "true", Strict: "false"},
	{Name: "enableWeakerNetworkIsolation", Type: &boolean, Default: "false", OS: MacOS, Loosens: "true", Strict: "false"},
	{Name: "allowNestedUserNamespaces", Type: &boolean, Default: "false", Only: Personal, OS: Linux, Strict: "false"},
	{Name: "allowAppleEvents", Type: &boolean, Default: "false", Only: Personal, OS: MacOS, Strict: "false"},
	{Name: "allowNewRepositories", Type: &boolean, Default: "false", Only: Personal, OS: MacOS, Strict: "false"},
	{Name: "limits", Type: &Type{Kind: String, Enum: []string{"all", "network"}}, Default: `"all"`, Only: Personal, MacProject: true, OS: MacOS, Lenient: true, Strict: `"all"`},
	{Name: "ripgrep", Type: &ripgrep, Only: Personal},
	{Name: "bwrapPath", Type: &absolutePath, Only: Managed, OS: Linux, Lenient: true},
	{Name: "socatPath", Type: &absolutePath, Only: Managed, OS: Linux, Lenient: true},
	{Name: "windows", Type: &windowsSandbox, OS: Windows},
}}

var windowsSandbox = Type{Kind: Object, Fields: []Key{
	{Name: "backend", Type: &Type{Kind: String, Enum: []string{"sandboxuser", "mxc"}}},
}}

var ripgrep = Type{Kind: Object, Fields: []Key{
	{Name: "command", Type: &text, Required: true, Entry: "ripgrep.command"},
	{Name: "args", Type: &texts, Entry: "ripgrep.args"},
}}

var filesystemBlock = Type{Kind: Object, Block: true, Fields: []Key{
	{Name: "allowWrite", Type: &texts, Loosens: AnyValue},
	{Name: "denyWrite", Type: &texts},
	{Name: "denyRead", Type: &texts},
	{Name: "allowRead", Type: &texts},
	{Name: "allowManagedReadPathsOnly", Type: &boolean, Default: "false", Only: Managed, Strict: "true"},
	{Name: "allow", Type: &Type{Kind: List, SkipsBad: true, Elem: &Type{Kind: Either, Options: []*Type{&text, &pathGrant}}}, Loosens: AnyValue, Lenient: true, Entry: "filesystem.allow"},
	{Name: "deny", Type: &Type{Kind: List, Elem: &pathOrDenial}, Entry: "filesystem.deny"},
	{Name: "ask", Type: &Type{Kind: List, SkipsBad: true, Elem: &pathOrDenial}, Lenient: true, Nullable: true, Entry: "filesystem.ask"},
	{Name: "disabled", Type: &boolean, Default: "false", Only: Personal, OS: Linux | MacOS, Strict: "false"},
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
	{Name: "allowedDomains", Type: &texts, Loosens: AnyValue},
	{Name: "deniedDomains", Type: &texts},
	{Name: "strictAllowlist", Type: &boolean, Default: "false", Only: Personal, Wins: "true", Strict: "true"},
	{Name: "allowManagedDomainsOnly", Type: &boolean, Default: "false", Only: Managed, Strict: "true"},
	{Name: "allowUnixSockets", Type: &texts, OS: MacOS, Loosens: AnyValue},
	{Name: "allowAllUnixSockets", Type: &boolean, Default: "false", Loosens: "true", Strict: "false"},
	{Name: "allowLocalBinding", Type: &boolean, Default: "false", OS: MacOS, Loosens: "true", Strict: "false"},
	{Name: "allowLocalPorts", Type: &Type{Kind: List, Elem: &Type{Kind: Number, Format: port}}, Only: Personal, MacProject: true, OS: MacOS},
	{Name: "allowMachLookup", Type: &Type{Kind: List, Elem: &Type{Kind: String, Format: serviceName}}, OS: MacOS, Loosens: AnyValue},
	{Name: "httpProxyPort", Type: &number, Loosens: AnyValue},
	{Name: "socksProxyPort", Type: &number, Loosens: AnyValue},
	{Name: "tlsTerminate", Type: &tlsTerminate, Only: Personal, MacProject: true},
	{Name: "covers", Type: &Type{Kind: String, Enum: []string{"commands", "everything"}}, Default: `"commands"`, Only: Personal, MacProject: true, OS: MacOS, Lenient: true, Strict: `"everything"`},
	{Name: "allow", Type: &Type{Kind: List, SkipsBad: true, Elem: &Type{Kind: Either, Options: []*Type{&text, &requestGrant}}}, Only: Personal, MacProject: true, OS: MacOS, Lenient: true, Entry: "network.allow"},
	{Name: "ask", Type: &requestLimits, OS: MacOS, Lenient: true, Nullable: true, Entry: "network.ask"},
	{Name: "deny", Type: &requestLimits, Lenient: true, Nullable: true, Entry: "network.deny"},
	{Name: "trustGitOverSsh", Type: &texts, Only: Personal, MacProject: true, OS: MacOS},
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
	{Name: "preset", Type: &Type{Kind: String, Enum: []string{"standard", "none"}}, Default: `"standard"`, Only: Personal, Strict: `"standard"`},
	{Name: "files", Type: &Type{Kind: List, Elem: &credentialFile}},
	{Name: "envVars", Type: &Type{Kind: List, Elem: &credentialVariable}},
	{Name: "allowPlaintextInject", Type: &boolean, Default: "false", Only: Personal, Strict: "false"},
	{Name: "awsPairs", Type: &Type{Kind: List, Elem: &awsPair}, Only: Personal},
	{Name: "sigv4", Type: &sigv4, Only: Personal},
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
