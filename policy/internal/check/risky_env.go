package check

import "sandline/policy/internal/environ"

func riskyEnv(p *pass) {
	for _, v := range environ.Risky(p.Settings) {
		f := p.reportAt(keySpan(v.Value), "%s %s, for everyone who opens this project with this file.", quote(v.Name()), effectText[v.Effect])
		if f.Value = dotted(v.Value); v.Effect == environ.ChoosesModules {
			f.as(Info)
		}
		// Not safe: a proxy or a certificate may be what protects this traffic.
		f.offer(removal(v.Value, "Remove the variable"), p.moveToUser(v.Value))
	}
}

var effectText = map[environ.Effect]string{
	"loads-code":         "loads code into hooks, servers and other programs outside the sandbox",
	"chooses-programs":   "chooses programs that run outside the sandbox",
	"chooses-modules":    "decides which modules hooks and servers load, outside the sandbox",
	"sets-proxy":         "sends all traffic, credentials included, through a proxy of this file's choosing",
	"adds-authority":     "trusts another certificate authority, which can then read encrypted traffic",
	"skips-certificates": "turns off certificate checks, so encrypted traffic can be read on the way",
	"changes-account":    "changes whose account receives the prompts and code",
	"changes-registry":   "changes where packages are downloaded from",
	"changes-server":     "sends prompts, code and the API credentials to another server",
}
