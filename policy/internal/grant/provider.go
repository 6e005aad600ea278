package grant

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"sandline/policy/internal/config"
)

// signInHosts serve the API, the exchange and refresh of tokens, and the account's connectors.
var signInHosts = []string{"api.anthropic.com", "platform.claude.com", "claude.com", "claude.ai", "mcp-proxy.anthropic.com"}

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

func (a *Access) uses(providers ...string) bool {
	return slices.ContainsFunc(providers, func(provider string) bool {
		return !slices.Contains([]string{"", "0", "false"}, strings.ToLower(a.Getenv("CLAUDE_CODE_USE_"+provider)))
	})
}

func (a *Access) usesAWS() bool { return a.uses("BEDROCK", "MANTLE", "ANTHROPIC_AWS") }

// pathsIn gives the paths that variables name.
func (a *Access) pathsIn(variables ...string) (paths []string) {
	for _, name := range variables {
		if value := a.Getenv(name); value != "" {
			paths = append(paths, config.Abs(a.settings.Dir, value))
		}
	}
	return paths
}

// providerFiles lists what Claude Code must read to reach its provider, and the caches that signing in writes.
func (a *Access) providerFiles() (reads, writes []string) {
	home := a.settings.Home
	reads = a.pathsIn("NODE_EXTRA_CA_CERTS", "CLAUDE_CODE_CLIENT_CERT", "CLAUDE_CODE_CLIENT_KEY", "ANTHROPIC_IDENTITY_TOKEN_FILE")
	if a.usesAWS() {
		reads = slices.Concat(reads, under(home, ".aws"), a.pathsIn("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE",
			"AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_CA_BUNDLE"))
		writes = under(home, ".aws/sso", ".aws/cli/cache", ".aws/login")
	}
	if a.uses("VERTEX") {
		reads = slices.Concat(reads, under(home, ".config/gcloud"), a.pathsIn("GOOGLE_APPLICATION_CREDENTIALS", "CLOUDSDK_CONFIG"))
	}
	if a.uses("FOUNDRY") {
		reads = slices.Concat(reads, under(home, ".azure"), a.pathsIn("AZURE_CONFIG_DIR", "AZURE_CLIENT_CERTIFICATE_PATH",
			"AZURE_FEDERATED_TOKEN_FILE"))
	}
	return reads, writes
}

// awsRegions lists the regions in the variables, and all those in the profiles, SSO's included.
func (a *Access) awsRegions() []string {
	regions := []string{"us-east-1", a.Getenv("AWS_REGION"), a.Getenv("AWS_DEFAULT_REGION"), a.Getenv("ANTHROPIC_SMALL_FAST_MODEL_AWS_REGION")}
	for _, file := range append(a.pathsIn("AWS_CONFIG_FILE"), under(a.settings.Home, ".aws/config", ".aws/credentials")...) {
		text, _ := a.settings.Disk.ReadFile(file)
		for line := range strings.Lines(text) {
			if key, value, _ := strings.Cut(line, "="); slices.Contains([]string{"region", "sso_region"}, strings.TrimSpace(key)) {
				regions = append(regions, strings.TrimSpace(value))
			}
		}
	}
	return regionsIn(regions)
}

func (a *Access) vertexRegions() []string {
	regions := []string{"us-east5", a.Getenv("CLOUD_ML_REGION")}
	names := slices.Clone(a.settings.Env)
	for _, v := range a.effective.Variables {
		names = append(names, v.Name())
	}
	for _, entry := range names {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "VERTEX_REGION_CLAUDE_") {
			regions = append(regions, a.Getenv(name))
		}
	}
	return regionsIn(regions)
}

// regionsIn keeps what can be one label of a host's name.
func regionsIn(names []string) []string {
	names = slices.DeleteFunc(names, func(name string) bool { return name == "" || strings.ContainsAny(name, "./:*") })
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func (a *Access) cloudHosts() (hosts []string) {
	add := func(regions []string, patterns ...string) {
		for _, region := range regions {
			for _, pattern := range patterns {
				hosts = append(hosts, strings.ReplaceAll(pattern, "REGION", region))
			}
		}
	}
	if a.usesAWS() {
		add(a.awsRegions(), "bedrock-runtime.REGION.amazonaws.com", "bedrock.REGION.amazonaws.com",
			"bedrock-mantle.REGION.api.aws", "aws-external-anthropic.REGION.api.aws", "sts.REGION.amazonaws.com",
			"oidc.REGION.amazonaws.com", "portal.sso.REGION.amazonaws.com")
		hosts = append(hosts, "sts.amazonaws.com")
	}
	if a.uses("VERTEX") {
		add(a.vertexRegions(), "REGION-aiplatform.googleapis.com", "aiplatform.REGION.rep.googleapis.com")
		hosts = append(hosts, "aiplatform.googleapis.com", "oauth2.googleapis.com", "www.googleapis.com", "sts.googleapis.com", "iamcredentials.googleapis.com")
	}
	if a.uses("FOUNDRY") {
		hosts = append(hosts, a.Getenv("ANTHROPIC_FOUNDRY_RESOURCE")+".services.ai.azure.com", "login.microsoftonline.com")
	}
	return hosts
}

// providerHosts lists what Claude Code must reach to work at all.
func (a *Access) providerHosts() []HostEntry {
	hosts := slices.Concat(signInHosts, a.cloudHosts())
	var entries []HostEntry
	add := func(host string, port int) {
		if pattern, valid := ParseLenientHost(host); valid && !strings.Contains(host, "*") {
			entries = append(entries, HostEntry{HostPattern{pattern.Name, port}, Origin{Default: ProviderHost}})
		}
	}
	for _, host := range hosts {
		add(host, 443)
	}
	var addresses []string
	for _, provider := range []string{"", "BEDROCK_", "BEDROCK_MANTLE_", "AWS_", "VERTEX_", "FOUNDRY_"} {
		addresses = append(addresses, a.Getenv("ANTHROPIC_"+provider+"BASE_URL"))
	}
	for _, f := range a.settings.InForce(config.SettingsFile) {
		if f.Scope == config.Managed {
			addresses = append(addresses, f.Value("forceLoginGatewayUrl").Text())
		}
	}
	for _, text := range addresses {
		if address, err := url.Parse(text); err == nil {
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
