package vault

import (
	"encoding/json"
	"testing"

	"sandline/policy/credential"
)

func TestWhatCountsAsWriting(t *testing.T) {
	const asJSON, forge, registry = "application/json; charset=utf-8", credential.Forge, credential.Registry
	query := func(text string) string {
		body, _ := json.Marshal(map[string]any{"query": text, "variables": map[string]int{"n": 1}})
		return string(body)
	}
	for _, c := range []struct {
		service          credential.Service
		line, kind, body string
		writes           bool
	}{
		{registry, "GET /left-pad", "", "", false},
		{registry, "POST /npm/-/npm/v1/security/advisories/bulk", asJSON, "{}", false},
		{registry, "POST /-/npm/v1/security/../tokens/-/npm/v1/security/audits", asJSON, "{}", true},
		{registry, "PUT /left-pad", asJSON, "{}", true},
		{registry, "POST /legacy/", "multipart/form-data", "", true},
		{registry, "DELETE /api/v1/crates/a/1/yank", "", "", true},
		{credential.AnyService, "DELETE /", "", "", false},
		{forge, "GET /user?_method=DELETE", "", "", true},
		{forge, "POST /repos/a/b/issues", asJSON, query("{a}"), true},
		{forge, "POST /a.git/git-upload-pack", "application/x-git-upload-pack-request", "0000", false},
		{forge, "POST /api/v4/files/git-upload-pack", "application/x-git-upload-pack-request", "", true},
		{forge, "POST /a.git/info/lfs/objects/batch", "application/vnd.git-lfs+json", `{"operation": "download"}`, false},
		{forge, "POST /a.git/info/lfs/objects/batch", "application/vnd.git-lfs+json", `{"operation": "upload"}`, true},
		{forge, "POST /graphql", asJSON, query("fragment f on A{mutation}\n# mutation {\nquery Q($a: B = {c: \"}mutation{\\\"\"}) {...f}"), false},
		{forge, "POST /api/graphql", asJSON, query("{viewer{login}}"), false},
		{forge, "POST /graphql", asJSON, query("mutation{a}"), true},
		{forge, "POST /graphql", asJSON, query("query A{a},mutation B{b}"), true},
		{forge, "POST /graphql", asJSON, query("query A{a} #\rmutation B{b}"), true},
		{forge, "POST /graphql", asJSON, query(`query A{a(b:""" " """)} mutation B{b(c:""" " """)}`), true},
		{forge, "POST /graphql", asJSON, `{"query": "mutation{a}", "qu\u0065ry": "{a}"}`, true},
		{forge, "POST /graphql", asJSON, `{"query": "{a}", "_json": [{"query": "mutation{a}"}]}`, true},
		{forge, "POST /graphql", asJSON, `[{"query": "mutation{a}"}]`, true},
		{forge, "POST /graphql?query=mutation{a}", asJSON, query("{a}"), true},
		{forge, "POST /graphql", "application/x-www-form-urlencoded", `{"query": "{a(b:\"&query=mutation{a}&\")}"}`, true},
	} {
		x := lend(credential.Secret{Value: token, Service: c.service})
		_, err := x.send(c.line, c.body, "Authorization", x.placeholder, "Content-Type", c.kind)
		if (err != nil) != c.writes || (x.sent == nil) != c.writes || !c.writes && x.sentBody != c.body {
			t.Errorf("%s %s: %v", c.line, c.body, err)
		}
	}
}

func TestOverriddenMethodsAndPushesGetNoToken(t *testing.T) {
	x := lend(credential.Secret{Value: token, Service: credential.Forge})
	if _, err := x.send("GET /repos/a/b", "", "Authorization", x.placeholder, "X-HTTP-Method-Override", "DELETE"); err == nil {
		t.Error("an overridden method passed")
	}
	if _, err := x.send("POST /a.git/git-receive-pack", "", "Authorization", x.placeholder); err != nil || x.sent.Header.Get("Authorization") != x.placeholder {
		t.Errorf("a push: %v", err)
	}
}
