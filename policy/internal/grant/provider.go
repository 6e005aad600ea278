package grant

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// signInHosts serve the API, the exchange and refresh of tokens, and the account's connectors.
const signInHosts = "api.anthropic.com platform.claude.com claude.com claude.ai mcp-proxy.anthropic.com"

// Getenv reads a variable as Claude Code will see it, but without what an untrusted repository sets.
func (a *Access) Getenv(name string) string {
	for _, env := range a.effective.Env {
		if v := env.At(name); v.Set() && !a.settings.WhyIgnored(v).Applies() && (a.profile.Trusted || !v.File.Scope.InRepository()) {
			return v.Text()
		}
	}
	value, _ := a.settings.Getenv(name)
	return value
}

// providerHosts lists what Claude Code must reach to work at all.
func (a *Access) providerHosts() []HostEntry {
	hosts := strings.Fields(signInHosts)
	uses := func(provider string) bool {
		return !slices.Contains([]string{"", "0", "false"}, strings.ToLower(a.Getenv("CLAUDE_CODE_USE_"+provider)))
	}
	if uses("BEDROCK") {
		region := cmp.Or(a.Getenv("AWS_REGION"), a.Getenv("AWS_DEFAULT_REGION"), "us-east-1")
		for _, service := range []string{"bedrock-runtime", "bedrock", "sts"} {
			hosts = append(hosts, service+"."+region+".amazonaws.com")
		}
	}
	if uses("VERTEX") {
		region := cmp.Or(a.Getenv("CLOUD_ML_REGION"), "us-east5")
		hosts = append(hosts, "oauth2.googleapis.com", "aiplatform.googleapis.com", region+"-aiplatform.googleapis.com")
	}
	if uses("FOUNDRY") {
		hosts = append(hosts, a.Getenv("ANTHROPIC_FOUNDRY_RESOURCE")+".services.ai.azure.com", "login.microsoftonline.com")
	}
	var entries []HostEntry
	add := func(host string, port int) {
		if pattern, valid := ParseLenientHost(host); valid && !strings.Contains(host, "*") {
			entries = append(entries, HostEntry{HostPattern{pattern.Name, port}, Origin{Default: ProviderHost}})
		}
	}
	for _, host := range hosts {
		add(host, 443)
	}
	for _, provider := range []string{"", "BEDROCK_", "VERTEX_", "FOUNDRY_"} {
		if address, err := url.Parse(a.Getenv("ANTHROPIC_" + provider + "BASE_URL")); err == nil {
			add(address.Hostname(), portIn(address))
		}
	}
	return entries
}

func portIn(address *url.URL) int {
	if port, err := strconv.Atoi(address.Port()); err == nil && port != 0 {
		return port
	}
	if address.Scheme == "http" {
		return 80
	}
	return 443
}
