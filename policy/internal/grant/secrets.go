package grant

import (
	"slices"

	"sandline/policy/credential"
	"sandline/policy/internal/config"
	"sandline/policy/internal/ownfile"
)

// SecretVariable is a variable that holds secrets, and what a program gets of it.
type SecretVariable struct {
	Name string
	credential.Template
	// Visible is set if the program gets the real value.
	Visible bool
}

// Withheld reports whether the variable is taken away. Otherwise it has placeholders, or is visible.
func (v SecretVariable) Withheld() bool {
	return !v.Visible && v.IsWhole() && len(v.Holes[0].Hosts) == 0
}

// SecretVariable judges one variable of a program's environment. It reports false for an ordinary one.
func (a *Access) SecretVariable(name, value string) (v SecretVariable, isSecret bool) {
	if !a.enforced() || value == "" {
		return v, false
	}
	inventory := a.Files().inventory()
	v = SecretVariable{Name: name, Template: inventory.Variable(name, value)}
	whole := credential.Secret{Name: name, Value: value}
	if v.IsWhole() {
		whole.Hosts = v.Holes[0].Hosts
	}
	masked := false
	for _, entry := range a.masks(a.effective.Sandbox.Credentials.Variables) {
		if entry.Get("name").Text() == name && !a.signsRequests(name) && !masked {
			v.Template, masked = a.mask(entry, whole), true
		}
	}
	for _, allowed := range ownfile.Of(a.settings).Secrets {
		if allowed.Name != name || allowed.For != "" && !slices.Contains(a.profile.Names, allowed.For) {
			continue
		}
		if len(v.Holes) == 0 {
			v.Template = credential.Whole(whole)
		}
		v.Visible = v.Visible || allowed.Visible
		for i := range v.Holes {
			s := &v.Holes[i].Secret
			s.Hosts = slices.Concat(s.Hosts, a.secretHosts(allowed.Hosts))
			s.Service = max(s.Service, inventory.ServiceOf(*s))
		}
	}
	v.Visible = v.Visible || a.profile.Subject == ClaudeItself || !masked && a.setByRepository(name, value)
	return v, len(v.Holes) > 0
}

// setByRepository reports whether the project's shared settings give this value, for all to read.
func (a *Access) setByRepository(name, value string) bool {
	return slices.ContainsFunc(a.effective.Env, func(env config.Value) bool {
		return env.File.Scope == config.Project && env.Get(name).Text() == value
	})
}
