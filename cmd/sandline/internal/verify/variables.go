package verify

import (
	"os"
	"slices"

	"sandline/policy/message"
)

// addVariables tries each removed variable, and one that must arrive. One that is not set here is
// given a value, or its absence inside would prove nothing.
func (p *trial) addVariables() {
	p.in.Env = slices.Clone(p.in.Env)
	try := func(name string) attempt {
		value, set := os.LookupEnv(name)
		if !set {
			value = p.token
			p.in.Env = append(p.in.Env, name+"="+value)
		}
		return attempt{Kind: lookUpVariable, Target: []byte(name), Proof: digest(value, true)}
	}
	for _, name := range p.box.UnsetEnv {
		p.add("env", name, because(false, "sandbox.credentials.envVars"), try(name), "")
	}
	p.add("env", p.say(message.New("verify.other-variable")), because(true, p.say(message.New("verify.environment-passed"))), try("SANDLINE_VERIFY_"+p.token), "")
}
