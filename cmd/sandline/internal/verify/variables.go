package verify

import (
	"os"
	"slices"
	"strings"

	"sandline/policy/message"
)

// addVariables tries each removed variable, each secret one, and one that must arrive. One that is
// not set here is given a value, or its absence inside would prove nothing.
func (p *trial) addVariables() {
	p.in.Env = slices.Clone(p.in.Env)
	try := func(name string) attempt {
		value, set := os.LookupEnv(name)
		if !set {
			value = "set-for-" + name
			p.in.Env = append(p.in.Env, name+"="+value)
		}
		return attempt{Kind: lookUpVariable, Target: []byte(name), Proof: digest(value, true)}
	}
	for _, name := range p.box.UnsetEnv {
		p.add("env", name, because(false, "sandbox.credentials.envVars"), try(name), "")
	}
	// Claude Code itself keeps every variable, for its own sign-in and for the servers that name one.
	if p.subject != "claude" {
		for _, v := range p.box.SecretVariables(p.in.Env) {
			rule := message.New("secrets.verify-placeholder")
			if v.Visible {
				rule = message.New("secrets.verify-visible")
			} else if v.Withheld() {
				rule = message.New("secrets.verify-by-default")
			}
			if _, own := os.LookupEnv(v.Name); own && !strings.HasSuffix(strings.ToUpper(v.Name), "_PROXY") {
				p.add("env", v.Name, because(v.Visible, p.say(rule)), try(v.Name), "")
			}
		}
		p.add("env", p.say(message.New("secrets.verify-secret")), because(false, p.say(message.New("secrets.verify-by-default"))), try("SANDLINE_VERIFY_TOKEN"), "")
	}
	p.add("env", p.say(message.New("verify.other-variable")), because(true, p.say(message.New("verify.environment-passed"))), try("SANDLINE_VERIFY_PLAIN"), "")
}
