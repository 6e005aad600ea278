package grant

import (
	"slices"
	"strings"

	"sandline/policy/credential"
)

// UserVariables gives the secrets among the variables of the user's environment and settings, by name.
func (a *Access) UserVariables() []SecretVariable {
	set, removed := a.Environment()
	env := slices.Clone(a.settings.Env)
	for _, v := range set {
		env = append(env, v.Name+"="+v.Text)
	}
	secrets := slices.DeleteFunc(a.SecretVariables(env), func(v SecretVariable) bool {
		return slices.ContainsFunc(removed, func(denied Variable) bool { return denied.Name == v.Name })
	})
	slices.Reverse(secrets) // the last entry of a name counts
	slices.SortStableFunc(secrets, func(x, y SecretVariable) int { return strings.Compare(x.Name, y.Name) })
	return slices.CompactFunc(secrets, func(x, y SecretVariable) bool { return x.Name == y.Name })
}

// Usable lists the secrets that commands can use without seeing them.
func (a *Access) Usable() (usable []credential.Secret) {
	var holes []credential.Hole
	for _, v := range a.UserVariables() {
		if !v.Visible {
			holes = append(holes, v.Holes...)
		}
	}
	for _, c := range a.Copies() {
		holes = append(holes, c.Holes...)
	}
	for _, hole := range holes {
		same := func(s credential.Secret) bool { return s.Name == hole.Name && slices.Equal(s.Hosts, hole.Hosts) }
		if len(hole.Hosts) > 0 && !slices.ContainsFunc(usable, same) {
			usable = append(usable, hole.Secret)
		}
	}
	return usable
}
