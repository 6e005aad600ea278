package schema

var sandboxBlock = Type{Kind: Object, Block: true, Fields: []Key{
	{Name: "enabled", Type: &boolean, Default: "false", Strict: "true", Doc: "Runs Bash commands inside the operating system's sandbox. The other sandbox keys do nothing without it."},
	{Name: "failIfUnavailable", Type: &boolean, Default: "false", Doc: "Refuses to start when the sandbox cannot. Otherwise commands run unsandboxed after a warning."},
	{Name: "autoAllowBashIfSandboxed", Type: &boolean, Default: "false", Strict: "false", Doc: "Runs sandboxed commands without a prompt, unless a deny rule or a specific ask rule matches."},
	{Name: "allowUnsandboxedCommands", Type: &boolean, Default: "true", Strict: "false", Doc: "Lets the agent retry a command outside the sandbox. A matching Bash allow rule approves that retry unasked. A repository cannot undo a false in user or managed settings."},
	{Name: "excludedCommands", Type: &texts, Loosens: AnyValue, Doc: "Bash patterns for commands that run outside the sandbox. Every command in a call must match, and the call still needs permission."},
	{Name: "allowManagedExcludedCommandsOnly", Type: &boolean, Default: "false", Only: Managed, Strict: "true", Doc: "Counts only the excluded commands that managed settings list."},
	{Name: "enabledPlatforms", Type: &Type{Kind: List, Elem: &Type{Kind: String, Hints: []string{"macos", "linux", "wsl", "windows"}}}, Only: Managed, Lenient: true, Doc: "Turns the sandbox off on every system that is not listed."},
	{Name: "filesystem", Type: &filesystemBlock, Doc: "What sandboxed commands may read and write. The Read and Edit tools follow permission rules instead."},
	{Name: "network", Type: &networkBlock, Doc: "Which hosts and sockets sandboxed commands may reach."},
	{Name: "credentials", Type: &credentialsBlock, Doc: "Files and environment variables kept from sandboxed commands."},
	{Name: "ignoreViolations", Type: &Type{Kind: Map, Elem: &texts}, Loosens: AnyValue, Doc: "For each command pattern, paths whose blocked accesses go unreported. They stay blocked."},
	{Name: "enableWeakerNestedSandbox", Type: &boolean, Default: "false", OS: Linux, Loosens: "true", Strict: "false", Doc: "Keeps the host's /proc, for containers that cannot mount a new one. Commands then see other processes."},
	{Name: "enableWeakerNetworkIsolation", Type: &boolean, Default: "false", OS: MacOS, Loosens: "true", Strict: "false", Doc: "Opens the system's certificate service, which Go programs need for TLS. Data can leave through it."},
	{Name: "allowNestedUserNamespaces", Type: &boolean, Default: "false", Only: Personal, OS: Linux, Strict: "false", Doc: "Lets commands create user namespaces, as Chromium does. A command can then get round path denials. A false counts from any file."},
	{Name: "allowAppleEvents", Type: &boolean, Default: "false", Only: Personal, OS: MacOS, Strict: "false", Doc: "Lets commands use open and osascript, and so start programs outside the sandbox."},
	{Name: "allowNewRepositories", Type: &boolean, Default: "false", Only: Personal, OS: MacOS, Strict: "false", Doc: "Lets commands clone or create git repositories in new folders, at some cost to the protection of git hooks."},
	{Name: "limits", Type: &Type{Kind: String, Enum: []string{"all", "network"}}, Default: `"all"`, Only: Personal, MacProject: true, OS: MacOS, Lenient: true, Strict: `"all"`, Doc: "With \"network\", only the network is confined and most files are open."},
	{Name: "ripgrep", Type: &ripgrep, Only: Personal, Doc: "The ripgrep that the sandbox uses to find protected files. It runs outside the sandbox."},
	{Name: "bwrapPath", Type: &absolutePath, Only: Managed, OS: Linux, Lenient: true, Doc: "Where bubblewrap is, instead of looking on PATH."},
	{Name: "socatPath", Type: &absolutePath, Only: Managed, OS: Linux, Lenient: true, Doc: "Where socat is, instead of looking on PATH."},
	{Name: "windows", Type: &windowsSandbox, OS: Windows, Doc: "Options for the sandbox on native Windows."},
}}

var windowsSandbox = Type{Kind: Object, Fields: []Key{
	{Name: "backend", Type: &Type{Kind: String, Enum: []string{"sandboxuser", "mxc"}}, Doc: "How commands are confined there."},
}}

var ripgrep = Type{Kind: Object, Fields: []Key{
	{Name: "command", Type: &text, Required: true, Doc: "The program."},
	{Name: "args", Type: &texts, Doc: "Arguments put before the search's own."},
}}

var filesystemBlock = Type{Kind: Object, Block: true, Fields: []Key{
	{Name: "allowWrite", Type: &texts, Loosens: AnyValue, Doc: "More paths that commands may write. Here /x is absolute, unlike in a permission rule."},
	{Name: "denyWrite", Type: &texts, Doc: "Paths that commands may not write, whatever allows them."},
	{Name: "denyRead", Type: &texts, Doc: "Paths hidden from commands. This does not stop the Read tool: that takes a Read deny rule."},
	{Name: "allowRead", Type: &texts, Doc: "Paths opened again inside a read denial. The narrower path wins."},
	{Name: "allowManagedReadPathsOnly", Type: &boolean, Default: "false", Only: Managed, Strict: "true", Doc: "Counts only the allowRead paths that managed settings list."},
	{Name: "allow", Type: &Type{Kind: List, SkipsBad: true, Elem: &Type{Kind: Either, Options: []*Type{&text, &pathGrant}}}, Loosens: AnyValue, Lenient: true, Doc: "Paths that commands may write, like allowWrite."},
	{Name: "deny", Type: &Type{Kind: List, Elem: &pathOrDenial}, Doc: "Paths that commands may neither read nor write. An entry with \"access\": \"write\" leaves reading alone."},
	{Name: "ask", Type: &Type{Kind: List, SkipsBad: true, Elem: &pathOrDenial}, Lenient: true, Nullable: true, Doc: "Paths closed to commands until you open them at a prompt."},
	{Name: "disabled", Type: &boolean, Default: "false", Only: Personal, OS: Linux | MacOS, Strict: "false", Doc: "Drops all limits on files and keeps those on the network."},
}}

var pathGrant = Type{Kind: Object, Closed: true, Fields: []Key{
	{Name: "path", Type: &oneOrMore, Required: true, Doc: "One path or several."},
}}

var pathOrDenial = Type{Kind: Either, Options: []*Type{&text, {Kind: Object, Fields: []Key{
	{Name: "path", Type: &oneOrMore, Required: true, Doc: "One path or several."},
	{Name: "access", Type: &Type{Kind: String, Enum: []string{"write"}}, Lenient: true, Doc: "Covers only writing. Without it, reading is covered too."},
	{Name: "reason", Type: &text, Lenient: true, Doc: "Shown in the prompt of an ask entry."},
	{Name: "yesLasts", Type: &Type{Kind: String, Enum: []string{"session"}}, Lenient: true, Doc: "Keeps an approval for this session instead of saving it."},
}}}}

var networkBlock = Type{Kind: Object, Block: true, Fields: []Key{
	{Name: "allowedDomains", Type: &texts, Loosens: AnyValue, Doc: "Hosts that commands reach without a prompt: example.com, *.example.com or an IP address, each with an optional :port. WebFetch allow rules add to it."},
	{Name: "deniedDomains", Type: &texts, Doc: "Hosts that commands never reach, whatever allows them."},
	{Name: "strictAllowlist", Type: &boolean, Default: "false", Only: Personal, Wins: "true", Strict: "true", Doc: "Refuses unlisted hosts in every mode instead of asking. The hosts that a repository lists then no longer count."},
	{Name: "allowManagedDomainsOnly", Type: &boolean, Default: "false", Only: Managed, Strict: "true", Doc: "Counts only the hosts that managed settings allow, and refuses the rest."},
	{Name: "allowUnixSockets", Type: &texts, OS: MacOS, Loosens: AnyValue, Doc: "Unix sockets that commands may connect to. Whatever listens there runs outside the sandbox."},
	{Name: "allowAllUnixSockets", Type: &boolean, Default: "false", Loosens: "true", Strict: "false", Doc: "Opens every Unix socket, Docker's and the SSH agent's included."},
	{Name: "allowLocalBinding", Type: &boolean, Default: "false", OS: MacOS, Loosens: "true", Strict: "false", Doc: "Lets commands listen on localhost, and reach every port there."},
	{Name: "allowLocalPorts", Type: &Type{Kind: List, Elem: &Type{Kind: Number, Format: port}}, Only: Personal, MacProject: true, OS: MacOS, Doc: "Localhost ports that commands may connect to directly."},
	{Name: "allowMachLookup", Type: &Type{Kind: List, Elem: &Type{Kind: String, Format: serviceName}}, OS: MacOS, Loosens: AnyValue, Doc: "System services that commands may talk to. A final * matches a prefix."},
	{Name: "httpProxyPort", Type: &number, Loosens: AnyValue, Doc: "The local port of your own HTTP proxy, which replaces the host filter."},
	{Name: "socksProxyPort", Type: &number, Loosens: AnyValue, Doc: "The local port of your own SOCKS5 proxy, which replaces the host filter."},
	{Name: "tlsTerminate", Type: &tlsTerminate, Only: Personal, MacProject: true, Doc: "Has the proxy open HTTPS traffic, which request rules and masked credentials need."},
	{Name: "covers", Type: &Type{Kind: String, Enum: []string{"commands", "everything"}}, Default: `"commands"`, Only: Personal, MacProject: true, OS: MacOS, Lenient: true, Strict: `"everything"`, Doc: "With \"everything\", the sandbox is on and the host list also binds WebFetch, language servers and plugin programs."},
	{Name: "allow", Type: &Type{Kind: List, SkipsBad: true, Elem: &Type{Kind: Either, Options: []*Type{&text, &requestGrant}}}, Only: Personal, MacProject: true, OS: MacOS, Lenient: true, Doc: "Hosts, or some requests to them, that need no prompt."},
	{Name: "ask", Type: &requestLimits, OS: MacOS, Lenient: true, Nullable: true, Doc: "Hosts, or some requests to them, that are refused until you approve them."},
	{Name: "deny", Type: &requestLimits, Lenient: true, Nullable: true, Doc: "Hosts, or some requests to them, that are always refused. Outside macOS only an entry for a whole host counts."},
	{Name: "trustGitOverSsh", Type: &texts, Only: Personal, MacProject: true, OS: MacOS, Doc: "Git servers, as host:port, whose SSH traffic is judged by repository."},
}}

var tlsTerminate = Type{Kind: Object, Fields: []Key{
	{Name: "caCertPath", Type: &filledText, Doc: "The certificate to sign with. Without it, one is made for the session."},
	{Name: "caKeyPath", Type: &filledText, Doc: "That certificate's private key."},
	{Name: "excludeDomains", Type: &texts, Doc: "Hosts whose traffic stays unopened."},
	{Name: "onlyWhereNeeded", Type: &boolean, Default: "false", Doc: "Opens traffic only to hosts that a request rule or a masked credential concerns."},
	{Name: "extraCaCertPaths", Type: &Type{Kind: List, Elem: &filledText}, Doc: "More certificate authorities for commands to trust, as PEM files."},
}}

var requestGrant = Type{Kind: Object, Closed: true, Fields: []Key{
	{Name: "domain", Type: &oneOrMore, Required: true, Doc: "One host or several."},
	{Name: "access", Type: &Type{Kind: String, Enum: []string{"read"}}, Doc: "Covers only GET and HEAD requests."},
	{Name: "path", Type: &oneOrMore, Doc: "URL paths, each with all below it."},
	{Name: "when", Type: &text, Doc: "A CEL condition on the request."},
}}

var requestLimits = Type{Kind: List, SkipsBad: true, Format: limits, Elem: &Type{Kind: Either, Options: []*Type{{Kind: String, Format: hostName}, {Kind: Object, Fields: []Key{
	{Name: "domain", Type: &oneOrMore, Required: true, Doc: "One host or several."},
	{Name: "access", Type: &Type{Kind: String, Enum: []string{"write"}}, Doc: "Leaves GET and HEAD requests alone."},
	{Name: "path", Type: &oneOrMore, Doc: "URL paths, each with all below it."},
	{Name: "when", Type: &text, Doc: "A CEL condition on the request."},
	{Name: "unless", Type: &anyList, Doc: "Requests that the entry leaves alone."},
	{Name: "reason", Type: &text, Doc: "Told to the agent and shown in the prompt."},
	{Name: "yesLasts", Type: &Type{Kind: String, Enum: []string{"request", "session"}}, Doc: "How long an approval holds."},
	{Name: "yesCovers", Type: &oneOrMore, Doc: "URL paths that one approval covers."},
}}}}}

var credentialsBlock = Type{Kind: Object, Block: true, Fields: []Key{
	{Name: "preset", Type: &Type{Kind: String, Enum: []string{"standard", "none"}}, Default: `"standard"`, Only: Personal, Strict: `"standard"`, Doc: "With \"standard\", the usual stores of SSH, cloud, Vault, Terraform and GnuPG credentials are hidden from commands."},
	{Name: "files", Type: &Type{Kind: List, Elem: &credentialFile}, Doc: "Credential files to hide or mask. A repository can only hide."},
	{Name: "envVars", Type: &Type{Kind: List, Elem: &credentialVariable}, Doc: "Environment variables to remove or mask. A repository can only remove."},
	{Name: "allowPlaintextInject", Type: &boolean, Default: "false", Only: Personal, Strict: "false", Doc: "Puts real credentials into plain HTTP requests too."},
	{Name: "awsPairs", Type: &Type{Kind: List, Elem: &awsPair}, Only: Personal, Doc: "Masked variables that together form an AWS key, so that the proxy can sign requests."},
	{Name: "sigv4", Type: &sigv4, Only: Personal, Doc: "What happens to AWS requests that the proxy cannot sign again."},
}}

var credentialFile = Type{Kind: Object, Format: credential, Fields: []Key{
	{Name: "path", Type: &filledText, Required: true, Doc: "The file, or with \"deny\" also a folder."},
	{Name: "maskDuplicates", Type: &boolean, Doc: "Also masks copies of the secret elsewhere in the file."},
}, More: [][]Key{credentialKeys}}

var credentialVariable = Type{Kind: Object, Format: credential, Fields: []Key{
	{Name: "name", Type: &variable, Required: true, Doc: "The variable."},
}, More: [][]Key{credentialKeys}}

var credentialKeys = []Key{
	{Name: "mode", Type: &Type{Kind: String, Enum: []string{"deny", "mask"}}, Required: true, Doc: "\"deny\" withholds it. \"mask\" shows commands a stand-in, which the proxy swaps for the real value."},
	{Name: "injectHosts", Type: &texts, Doc: "Hosts that receive the real value. Without it, every allowed host does."},
	{Name: "extract", Type: &Type{Kind: String, Format: capturing}, Doc: "A regular expression whose first group is the part to mask."},
	{Name: "onExtractNoMatch", Type: &Type{Kind: String, Enum: []string{"warn", "deny", "error"}}, Default: `"warn"`, Doc: "What happens when extract finds nothing. \"warn\" leaves the value exposed."},
	{Name: "decode", Type: &Type{Kind: String, Enum: []string{"jwt"}}, Doc: "Masks with a well-formed token of this kind."},
	{Name: "maskClaims", Type: &Type{Kind: List, Format: filled, Elem: &filledText}, Doc: "Masks only these claims of the decoded token."},
}

var awsPair = Type{Kind: Object, Fields: []Key{
	{Name: "accessKeyIdVar", Type: &variable, Required: true, Doc: "The variable with the key's id."},
	{Name: "secretAccessKeyVar", Type: &variable, Required: true, Doc: "The variable with the secret key."},
	{Name: "sessionTokenVar", Type: &variable, Doc: "The variable with the session token."},
}}

var sigv4 = Type{Kind: Object, Block: true, Fields: []Key{
	{Name: "streaming", Type: &denyOrPass, Default: `"deny"`, Strict: `"deny"`, Doc: "Uploads signed chunk by chunk."},
	{Name: "presigned", Type: &denyOrPass, Default: `"deny"`, Strict: `"deny"`, Doc: "URLs that carry their signature."},
	{Name: "sigv4a", Type: &denyOrPass, Default: `"deny"`, Strict: `"deny"`, Doc: "Requests with an asymmetric signature."},
}}

var denyOrPass = Type{Kind: String, Enum: []string{"deny", "passthrough"}}
