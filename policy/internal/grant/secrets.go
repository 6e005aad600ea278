package grant

import (
	"slices"
	"strings"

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

// SecretVariables picks the secrets from the "NAME=value" entries of a program's environment. A
// variable that repeats another's secret is one too.
func (a *Access) SecretVariables(env []string) (secrets []SecretVariable) {
	const shortestRepeat = 12
	var others []SecretVariable
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		if v, isSecret := a.secretVariable(name, value); isSecret {
			secrets = append(secrets, v)
		} else if len(value) >= shortestRepeat {
			others = append(others, v)
		}
	}
	found := len(secrets)
	for _, v := range others {
		for _, other := range secrets[:found] {
			for _, hole := range other.Holes {
				if len(hole.Value) >= shortestRepeat && !other.Visible {
					v.MarkEach(hole.Secret)
				}
			}
		}
		if len(v.Holes) > 0 {
			secrets = append(secrets, v)
		}
	}
	return secrets
}

// AnswersTo reports whether the grants for a name such as "server:db" apply.
func (a *Access) AnswersTo(name string) bool { return slices.Contains(a.profile.Names, name) }

func (a *Access) secretVariable(name, value string) (v SecretVariable, isSecret bool) {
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
		if allowed.Name != name || allowed.For != "" && !a.AnswersTo(allowed.For) {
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
	v.Visible = v.Visible || a.profile.Subject == ClaudeItself || len(v.Holes) > 0 && !masked && a.setByRepository(name, value)
	return v, len(v.Holes) > 0
}

// setByRepository reports whether the project's shared settings give this value, for all to read.
func (a *Access) setByRepository(name, value string) bool {
	return slices.ContainsFunc(a.effective.Env, func(env config.Value) bool {
		return env.Get(name).Text() == value && comesWithRepository(a.settings, env.File)
	})
}
