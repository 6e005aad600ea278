package check

// All lists the checks in the order in which they run and are documented.
func All() []Check {
	return []Check{
		{"unsandboxed-retry", Error, "An allow rule or bypass mode approves a retry outside the sandbox.", unsandboxedRetry},
		{"broad-allow", Warning, "With no sandbox, an allow rule hands over the network, any code, root or every file.", broadAllow},
		{"no-sandbox", Info, "The sandbox is off.", noSandbox},
		{"sandbox-not-enabled", Warning, "Sandbox keys are set, but no file turns it on.", sandboxNotEnabled},
		{"sandbox-fails-open", Warning, "Commands run unsandboxed wherever the sandbox cannot start.", sandboxFailsOpen},
		{"protection-overridden", Warning, "A repository's file undoes a user's protection.", protectionOverridden},
		{"excluded-command", Warning, "An exclusion runs any code, or runs unasked, outside the sandbox.", excludedCommand},
		{"broad-write", Warning, "A write grant covers files that later run outside the sandbox.", broadWrite},
		{"open-network", Warning, "Sandboxed commands can reach every host.", openNetwork},
		{"weakened-isolation", Warning, "A switch or socket leads out of the sandbox.", weakenedIsolation},
		{"bypass-mode", Warning, "Sessions start in bypassPermissions mode.", bypassMode},
		{"readable-credentials", Info, "Credential files exist here, and nothing hides them.", readableCredentials},
		{"one-sided-denial", Warning, "A path is denied to commands but not to the file tools, or the reverse.", oneSidedDenial},
		{"writable-helper", Warning, "A hook, status line or MCP server runs a script that sandboxed commands can rewrite.", writableHelper},
		{"remote-code", Error, "Something outside the sandbox downloads code and runs it.", remoteCode},
		{"risky-env", Warning, "A repository's env loads code, or redirects traffic or credentials.", riskyEnv},
		{"outside-sandbox", Info, "Hooks and MCP servers run where the sandbox does not reach.", outsideSandbox},
		{"literal-secret", Error, "A secret is written into a rule, variable, header, URL or argument.", literalSecret},
		{"invalid-json", Error, "A file is not strict JSON, so all of it is lost.", invalidJSON},
		{"invalid-value", Error, "A value has the wrong form, which can cost the whole file.", invalidValue},
		{"duplicate-key", Error, "A key appears twice, so its earlier value is lost.", duplicateKey},
		{"unknown-key", Warning, "A key is misspelt, misplaced or unknown.", unknownKey},
		{"ignored-in-scope", Warning, "A key or value has no effect in this file.", ignoredInScope},
		{"ignored-on-platform", Info, "A key or value has no effect on some OS.", ignoredOnPlatform},
		{"ineffective-rule", Warning, "A rule or entry cannot match what it seems to name.", ineffectiveRule},
		{"misanchored-path", Warning, "A path points elsewhere than it seems to.", misanchoredPath},
		{"shadowed-rule", Warning, "A deny or ask rule always beats this allow rule.", shadowedRule},
		{"ask-overrides-deny", Warning, "An exact ask rule turns a wildcard deny into a prompt.", askOverridesDeny},
		{"evadable-deny", Info, "An ordinary respelling gets past a Bash deny rule.", evadableDeny},
		{"mcp-invalid", Error, "An MCP server, or the whole .mcp.json, is skipped.", mcpInvalid},
		{"mcp-unpinned", Warning, "An MCP server is fetched with no fixed version.", mcpUnpinned},
		{"mcp-plain-http", Warning, "An MCP server on another machine is reached without encryption.", mcpPlainHTTP},
		{"mcp-auto-approved", Warning, "Every project MCP server is approved in advance.", mcpAutoApproved},
		{"boundary-breached", Error, "Something that .sandline.json says must never be reachable needs no prompt.", boundaryBreached},
		// Last, since it settles which of the other findings are accepted.
		{"unused-ignore", Warning, "An entry of .sandline.json accepts a finding that is not there.", unusedIgnore},
	}
}
