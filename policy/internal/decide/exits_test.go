package decide

import (
	"testing"

	"pgregory.net/rapid"
)

func TestExits(t *testing.T) {
	for name, c := range map[string]struct {
		sandbox, permissions           object
		limit, unnamed, retry, outside Decision
	}{
		"defaults":         {object{}, object{}, Allow, Ask, Ask, Deny},
		"scoped allow":     {object{}, object{"allow": []string{"Bash(make *)"}}, Allow, Ask, Allow, Deny},
		"bare allow":       {object{}, object{"allow": []string{"Bash"}}, Allow, Ask, Ask, Deny},
		"the ask rule":     {object{}, object{"allow": []string{"Bash(make *)"}, "ask": []string{RetryRule}}, Ask, Ask, Ask, Deny},
		"retries off":      {object{"allowUnsandboxedCommands": false}, object{"allow": []string{"Bash(make *)"}}, Deny, Deny, Deny, Deny},
		"exclusion":        {object{"excludedCommands": []string{"docker *"}}, object{"deny": []string{RetryRule}}, Deny, Deny, Deny, Ask},
		"allowed, outside": {object{"excludedCommands": []string{"docker *"}}, object{"allow": []string{"Bash(docker ps)"}, "ask": []string{RetryRule}}, Ask, Ask, Ask, Allow},
	} {
		c.sandbox["enabled"] = true
		e := engine(object{"sandbox": c.sandbox, "permissions": c.permissions})
		limit, _ := e.RetryLimit()
		x := e.Exits("")
		got, want := [...]Decision{limit, x.AnyRetry.Decision, x.Retry.Decision, x.Excluded.Decision}, [...]Decision{c.limit, c.unnamed, c.retry, c.outside}
		if got != want {
			t.Errorf("%s: %v, want %v", name, got, want)
		}
	}
}

func TestNoRetryPassesItsLimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lists := object{}
		for _, name := range []string{"allow", "ask", "deny"} {
			lists[name] = append([]string{}, rapid.SliceOfN(rapid.SampledFrom(someRules), 0, 3).Draw(t, name)...)
		}
		e := engine(object{"permissions": lists, "sandbox": object{"enabled": true, "allowUnsandboxedCommands": rapid.Bool().Draw(t, "retries")}})
		exit := e.Exit(rapid.SampledFrom(someCommands).Draw(t, "command"), rapid.SampledFrom(Modes()).Draw(t, "mode"))
		if limit, _ := e.RetryLimit(); exit.Decision.Wider(limit) {
			t.Fatalf("%+v is past %s", exit, limit)
		}
	})
}
