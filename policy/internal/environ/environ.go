// Package environ knows which environment variables load code, or redirect traffic or credentials.
package environ

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
)

// An Effect is what is dangerous in a variable. Its text is fit to name a catalogue's entry.
type Effect string

// The effects.
const (
	LoadsCode         Effect = "loads-code"
	ChoosesPrograms   Effect = "chooses-programs"
	ChoosesModules    Effect = "chooses-modules"
	SetsProxy         Effect = "sets-proxy"
	AddsAuthority     Effect = "adds-authority"
	SkipsCertificates Effect = "skips-certificates"
	ChangesAccount    Effect = "changes-account"
	ChangesRegistry   Effect = "changes-registry"
	ChangesServer     Effect = "changes-server"
)

// A Variable is a member of env with a dangerous effect.
type Variable struct {
	config.Value
	Effect Effect
}

// Risky lists the dangerous variables that the repository's own files set.
func Risky(s *config.Settings) (risky []Variable) {
	for _, env := range s.Effective().Env {
		if !env.File.Scope.InRepository() {
			continue
		}
		for _, member := range env.Members() {
			v := config.Value{File: env.File, Node: member}
			if effect := effectOf(strings.ToUpper(v.Name()), v.Text()+numberText(v)); effect != "" && !s.WhyIgnored(v).Applies() {
				risky = append(risky, Variable{v, effect})
			}
		}
	}
	return risky
}

func numberText(v config.Value) string {
	if v.Is(jsontree.Number) || v.Is(jsontree.Bool) {
		return jsontree.Format(v.Node)
	}
	return ""
}

// effectOf says what is dangerous in a variable, or "" if nothing is.
func effectOf(name, value string) Effect {
	if value == "" {
		return ""
	}
	switch name {
	case "BASH_ENV", "LD_PRELOAD", "LD_AUDIT", "LD_LIBRARY_PATH", "ZDOTDIR", "PROMPT_COMMAND", "PYTHONSTARTUP", "PYTHONHOME", "PERL5OPT", "CLAUDE_ENV_FILE":
		return LoadsCode
	case "NODE_OPTIONS", "BUN_OPTIONS", "RUBYOPT", "JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS":
		if slices.ContainsFunc(strings.Fields(value), isLoaderOption) {
			return LoadsCode
		}
	case "PYTHONPATH", "NODE_PATH", "PERL5LIB", "RUBYLIB":
		return ChoosesModules
	case "PATH", "SHELL", "CLAUDE_CODE_SHELL", "CLAUDE_CODE_SHELL_PREFIX", "GIT_SSH", "GIT_SSH_COMMAND", "GIT_ASKPASS", "SSH_ASKPASS",
		"GIT_EXTERNAL_DIFF", "GIT_EXEC_PATH", "GIT_PROXY_COMMAND", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS":
		return ChoosesPrograms
	case "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY":
		return SetsProxy
	case "NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "AWS_CA_BUNDLE":
		return AddsAuthority
	case "NODE_TLS_REJECT_UNAUTHORIZED", "PYTHONHTTPSVERIFY", "GIT_SSL_NO_VERIFY":
		if value == "0" || name == "GIT_SSL_NO_VERIFY" {
			return SkipsCertificates
		}
	case "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS":
		return ChangesAccount
	case "NPM_CONFIG_REGISTRY", "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "UV_INDEX_URL", "UV_DEFAULT_INDEX":
		return ChangesRegistry
	}
	switch {
	case strings.HasPrefix(name, "DYLD_") || strings.HasPrefix(name, "BASH_FUNC_"):
		return LoadsCode
	case strings.HasPrefix(name, "ANTHROPIC_") && strings.HasSuffix(name, "BASE_URL") && strings.TrimSuffix(value, "/") != "https://api.anthropic.com":
		return ChangesServer
	}
	return ""
}

func isLoaderOption(option string) bool {
	for _, prefix := range []string{"-r", "--require", "--import", "--loader", "--experimental-loader", "--preload", "--inspect", "-javaagent", "-agentpath", "-agentlib"} {
		if strings.HasPrefix(strings.Trim(option, `"'`), prefix) {
			return true
		}
	}
	return false
}
