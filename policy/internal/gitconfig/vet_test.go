package gitconfig

import "testing"

const vetted = "[core]\n\tbare = false\n[remote \"origin\"]\n\turl = https://example.com/a\n[include]\n\tpath = x\n[alias]\n\ta = \"b \\\n c\"\n"

func riskOfText(before, after string) Risk {
	changes, plain := Vet(before, after)
	risk := Harmless
	for _, change := range changes {
		risk = max(risk, change.Risk)
	}
	if !plain {
		return Closed
	}
	return risk
}

func TestVetJudgesAddedLines(t *testing.T) {
	for added, want := range map[string]Risk{
		"": Harmless,
		"[branch \"a.b/c\"]\n\tremote = origin\n\tmerge = refs/heads/c\n": Harmless,
		"[user]\n\tname = \"a \\\"b\\\" #c\"\n":                           Harmless,
		"[branch \"a\"]\n\tremote = https://example.com/b\n":              Redirects,
		"[branch \"a\"]\n\tremote = new\n[remote \"new\"]\n\turl = x\n":   Redirects,
		"[remote \"origin\"]\n\turl = ssh://[::1]/a\n":                    Redirects,
		"[remote \"origin\"]\n\turl = ext::sh [\n":                        Closed,
		"[core]\n\tfsmonitor = x\n":                                       Closed,
		"[core]\n\thooksPath = .husky/_\n":                                RunsHooks,
		"[core]\n\thooksPath = ./hooks/\n":                                RunsHooks,
		"[core]\n\thooksPath = /tmp/hooks\n":                              Closed,
		"[core]\n\thooksPath = ~/hooks\n":                                 Closed,
		"[core]\n\thooksPath = link/../hooks\n":                           Closed,
		"[core]\n\tlogallrefupdates = true\n":                             Harmless,
		"[remote \"a\"]\n\tfetch = +refs/heads/*:refs/remotes/a/*\n":      Harmless,
		"[remote \"a\"]\n\tfetch = +refs/heads/*:refs/remotes/origin/*\n": Redirects,
		"[core]\n\tbare = true\n":                                         Closed,
		"[extensions]\n\trefstorage = files:///elsewhere\n":               Closed,
		"[core]\n\tfsmonitor\n":                                           Closed,
		"[user][core]\n\tname = x\n":                                      Closed,
		"[user]\n\tname = x\\\n":                                          Closed,
		"[user]\n\tname = \"x\n":                                          Closed,
		"[user]\n\tname = x\r[core]pager=x\n":                             Closed,
		"[branch \"a\x00\"]\n\tmerge = x\n":                               Closed,
		"[user \"x\"]\n\tname = x\n":                                      Closed,
		"[user]\n\tname = x":                                              Closed,
	} {
		if got := riskOfText(vetted, vetted+added); got != want {
			t.Errorf("%q has the risk %d, want %d", added, got, want)
		}
	}
}

func TestVetSeesOldLinesInNewPlaces(t *testing.T) {
	for _, pair := range [][2]string{
		{"[user]\n\tname = a\n[x]\n\tpager = b\n", "[user]\n\tname = a\n[core]\n\tpager = b\n"},
		{"[include]\n\tpath = a\n[core]\n\tpager = b\n", "[core]\n\tpager = b\n[include]\n\tpath = a\n"},
		{"[user]\n\tname = a \\\n[core]pager=b\n", "[user]\n[core]pager=b\n"},
		{"[core]\n\tbare\n", "[core]\n"},
	} {
		if got := riskOfText(pair[0], pair[1]); got != Closed {
			t.Errorf("%q to %q has the risk %d", pair[0], pair[1], got)
		}
	}
}
