package check

import (
	"sandline/policy/internal/environ"
	"sandline/policy/message"
)

func riskyEnv() Check {
	return Check{ID: "risky-env", Level: Warning, Summary: message.New("finding.risky-env"), run: (*pass).riskyEnv}
}

func (p *pass) riskyEnv() {
	for _, v := range environ.Risky(p.Settings) {
		f := p.reportAt(keySpan(v.Value), message.Keyed("environ", string(v.Effect), message.Code("name", v.Name())))
		if f.Value = dotted(v.Value); v.Effect == environ.ChoosesModules {
			f.as(Info)
		}
		// Not safe: a proxy or a certificate may be what protects this traffic.
		f.offer(removal(v.Value).titled(message.New("findingfix.remove-variable")), p.moveToUser(v.Value))
	}
}
