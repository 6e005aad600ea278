package check

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
)

func riskyEnv(p *pass) {
	for _, env := range p.Values("env") {
		if !env.File.Scope.InRepository() {
			continue
		}
		for _, member := range env.Members() {
			v := within(env, member)
			effect, severity := effectOfVariable(strings.ToUpper(v.Name()), v.Text()+numberText(v))
			if effect == "" || p.WhyIgnored(v).Applies() {
				continue
			}
			f := p.reportAt(keySpan(v), "%s %s, for everyone who opens this project with this file.", quote(v.Name()), effect).as(severity)
			f.Value = dotted(v)
			// Not safe: a proxy or a certificate may be what protects this traffic.
			f.offer(removal(v, "Remove the variable"), p.moveToUser(v))
		}
	}
}

func numberText(v config.Value) string {
	if v.Is(jsontree.Number) || v.Is(jsontree.Bool) {
		return jsontree.Format(v.Node)
	}
	return ""
}

const (
	loadsCode      = "loads code into hooks, servers and other programs outside the sandbox"
	choosesProgram = "chooses programs that run outside the sandbox"
)

// effectOfVariable says what is dangerous in a variable, or "" if nothing is.
func effectOfVariable(name, value string) (string, Severity) {
	if value == "" {
		return "", Info
	}
	switch name {
	case "BASH_ENV", "LD_PRELOAD", "LD_AUDIT", "LD_LIBRARY_PATH", "ZDOTDIR", "PROMPT_COMMAND", "PYTHONSTARTUP", "PYTHONHOME", "PERL5OPT", "CLAUDE_ENV_FILE":
		return loadsCode, Warning
	case "NODE_OPTIONS", "BUN_OPTIONS", "RUBYOPT", "JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS":
		if slices.ContainsFunc(strings.Fields(value), isLoaderOption) {
			return loadsCode, Warning
		}
	case "PYTHONPATH", "NODE_PATH", "PERL5LIB", "RUBYLIB":
		return "decides which modules hooks and servers load, outside the sandbox", Info
	case "PATH", "SHELL", "CLAUDE_CODE_SHELL", "CLAUDE_CODE_SHELL_PREFIX", "GIT_SSH", "GIT_SSH_COMMAND", "GIT_ASKPASS", "SSH_ASKPASS",
		"GIT_EXTERNAL_DIFF", "GIT_EXEC_PATH", "GIT_PROXY_COMMAND", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS":
		return choosesProgram, Warning
	case "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY":
		return "sends all traffic, credentials included, through a proxy of this file's choosing", Warning
	case "NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "AWS_CA_BUNDLE":
		return "trusts another certificate authority, which can then read encrypted traffic", Warning
	case "NODE_TLS_REJECT_UNAUTHORIZED", "PYTHONHTTPSVERIFY", "GIT_SSL_NO_VERIFY":
		if value == "0" || name == "GIT_SSL_NO_VERIFY" {
			return "turns off certificate checks, so encrypted traffic can be read on the way", Warning
		}
	case "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS":
		return "changes whose account receives the prompts and code", Warning
	case "NPM_CONFIG_REGISTRY", "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "UV_INDEX_URL", "UV_DEFAULT_INDEX":
		return "changes where packages are downloaded from", Warning
	}
	switch {
	case strings.HasPrefix(name, "DYLD_") || strings.HasPrefix(name, "BASH_FUNC_"):
		return loadsCode, Warning
	case strings.HasPrefix(name, "ANTHROPIC_") && strings.HasSuffix(name, "BASE_URL") && strings.TrimSuffix(value, "/") != "https://api.anthropic.com":
		return "sends prompts, code and the API credentials to another server", Warning
	}
	return "", Info
}

func isLoaderOption(option string) bool {
	for _, prefix := range []string{"-r", "--require", "--import", "--loader", "--experimental-loader", "--preload", "--inspect", "-javaagent", "-agentpath", "-agentlib"} {
		if strings.HasPrefix(strings.Trim(option, `"'`), prefix) {
			return true
		}
	}
	return false
}
