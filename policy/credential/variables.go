package credential

import (
	"cmp"
	"slices"
	"strings"

	"sandline/policy/internal/secret"
)

// registryVariables hold the addresses of registries, which may include a password.
var registryVariables = []string{
	"NPM_CONFIG_REGISTRY", "YARN_REGISTRY", "YARN_NPM_REGISTRY_SERVER", "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL",
	"UV_INDEX", "UV_DEFAULT_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL", "GOPROXY",
}

func gitHubHosts(site Host) []Host {
	api := []Host{{Name: "api." + site.Name}, {Name: "uploads." + site.Name}}
	switch {
	case site.Name == "github.com":
		return append(api, Host{Name: site.Name, Public: true}, Host{Name: "raw.githubusercontent.com", Public: true})
	case strings.HasSuffix(site.Name, ".ghe.com"):
		return append(api, site)
	}
	return []Host{site}
}

func (inv *Inventory) pairForges() {
	getenv := inv.machine.getenv
	public, own := Host{Name: "github.com"}, hostIn(cmp.Or(getenv("GH_HOST"), getenv("GITHUB_SERVER_URL")))
	if strings.HasSuffix(own.Name, ".ghe.com") {
		public = own
	}
	for _, name := range []string{"GH_TOKEN", "GITHUB_TOKEN", "GITHUB_PERSONAL_ACCESS_TOKEN", "GITHUB_PAT"} {
		inv.pair(name, Forge, gitHubHosts(public)...)
	}
	if own.Name != "" && own != public {
		inv.pair("GH_ENTERPRISE_TOKEN", Forge, own)
		inv.pair("GITHUB_ENTERPRISE_TOKEN", Forge, own)
	}
	if gitLab := hostIn(cmp.Or(getenv("GITLAB_HOST"), getenv("GL_HOST"), getenv("GITLAB_URI"), "gitlab.com")); gitLab.Name != "" {
		for _, name := range []string{"GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN", "GL_TOKEN"} {
			inv.pair(name, Forge, gitLab)
		}
	}
}

func namesRegistry(variable string) bool {
	for _, name := range registryVariables {
		if strings.EqualFold(name, variable) {
			return true
		}
	}
	return false
}

func (inv *Inventory) noteRegistryVariables() {
	for _, entry := range inv.machine.Env {
		name, value, _ := strings.Cut(entry, "=")
		if !strings.Contains(value, "://") {
			continue
		}
		if registry, found := strings.CutPrefix(name, "CARGO_REGISTRIES_"); found && strings.HasSuffix(name, "_INDEX") {
			inv.nameCargoRegistry(strings.TrimSuffix(registry, "_INDEX"), value)
		} else if namesRegistry(name) {
			for a := range addresses(value) {
				inv.registries = append(inv.registries, a.host)
			}
		}
	}
}

// Variable marks the secrets in a variable's value. An ordinary variable has none.
func (inv *Inventory) Variable(name, value string) Template {
	// What a value names is no part of the user's configuration, so the inventory must not learn from it.
	r := reader{Inventory: &Inventory{pairs: map[string]pair{}}, Template: Template{Text: value}, name: name, literal: true}
	p, paired := inv.pairs[name]
	if key, found := strings.CutPrefix(strings.ToLower(name), "npm_config_//"); found {
		p, paired = r.npmLogin("//"+key, Host{})
	}
	if paired || secret.IsVariable(name, value) {
		r.markValue(value, 0, pair{slices.Clone(p.hosts), p.service, p.base64})
		return r.Template
	}
	service := AnyService
	if strings.Contains(value, "://") && namesRegistry(name) {
		service = Registry
	}
	r.markLogins(service)
	// Shell functions and lists of paths hold words that only look like assignments.
	if !strings.HasPrefix(name, "BASH_FUNC_") && !strings.HasSuffix(name, "PATH") && name != "LS_COLORS" && !strings.HasPrefix(value, "/") {
		r.markByShape(name)
	}
	return r.Template
}

// ServiceOf tells what a secret is for that the user has sent to hosts of their own choice.
func (inv *Inventory) ServiceOf(s Secret) Service {
	if p, paired := inv.pairs[s.Name]; paired {
		return p.service
	}
	said := strings.ToLower(Prefix(s.Value) + "_" + s.Name + "_")
	says := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(said, word) })
	}
	isRegistry := func(h Host) bool {
		return slices.ContainsFunc(inv.registries, func(r Host) bool { return r.Name == h.Name })
	}
	switch {
	case says("ghp_", "gho_", "ghu_", "ghs_", "github_", "_gh_", "glpat-", "gitlab_", "gitea_", "forgejo_", "bitbucket_"):
		return Forge
	case says("npm_", "node_auth_", "yarn_", "pypi", "twine_", "_uv_", "_pip_", "poetry_", "cargo_", "_gem_", "nuget_") || slices.ContainsFunc(s.Hosts, isRegistry):
		return Registry
	}
	return AnyService
}
