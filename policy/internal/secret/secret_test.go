package secret

import (
	"strings"
	"testing"
)

// noise is made up. Vendor prefixes are joined to it at run time, so that no
// line of this file looks like a live token to a secret scanner.
const noise = "Zk8Qw2Lp7Xv4Nb6Rt1Ys9Hd3Fg5Jm0Ca2Ue4"

// In each text, « and » mark the secret.
var secrets = []string{
	`"Authorization": "Bearer «made-up-` + noise + `»"`,
	`"Authorization": "Basic «dXNlcjpodW50ZXIy»"`,
	`"Authorization": "token «` + noise + `»"`,
	`"Authorization": "Bearer ${TOKEN:-«` + noise + `»}"`,
	`"X-Api-Key": "«0f3a9c7e41b2»"`,
	`"DB_PASSWORD": "«correct horse \"battery\"»",`,
	`"clientSecret" : "«s3cr3t-value»"`,
	`"API_KEY": "${KEY:-«abc123def456»}"`,
	`"SECRET_KEY_BASE": "«` + noise + `»"`,
	`"EXA_KEY": "«3f2b8c1e-9a4d-4e7f-b6c5-1d2e3f4a5b6c»"`,
	`"ANYTHING": "«ghp_` + noise + `»"`,
	`"ANYTHING": "${X:-«ghp_` + noise + `»}"`,
	`"ID": "«AKIA` + `Q3EGRT5YUJ7KLM2N»"`,
	`"KEY": "«sk-ant-` + `api03-` + noise + `»"`,
	`"A": "«eyJ` + noise + `.` + noise + `.` + noise + `»"`,
	`"PEM": "-----BEGIN PRIVATE` + ` KEY-----«\n` + noise + `\n»-----END PRIVATE KEY-----"`,
	"[\"--api-key\",\n  \"«abc123def456»\"]",
	`"--token=«` + noise + `»"`,
	`Bash(PGPASSWORD=«hunter22» psql *)`,
	`Bash(PGPASSWORD=\"«hunter 22»\" psql *)`,
	`Bash(export GITHUB_TOKEN='«` + noise + `»')`,
	`Bash(curl -H \"X-Auth-Token: «` + noise + `»\" https://example.com)`,
	`Bash(curl -u deploy:«hunter22» https://example.com)`,
	`Bash(mysql -u root -p«hunter22» app)`,
	`Bash(sshpass -p '«hunter22»' ssh *)`,
	`postgres://app:«p@ssw0rd!»@db.example.com/app`,
	`https://«` + noise + `»@git.example.com/a.git`,
	`https://mcp.example.com/sse?api_key=«` + noise + `»&v=2`,
	`https://mcp.example.com/?key=«` + noise + `»`,
	`https://hooks.slack.com/` + `services/«T01/B02/` + noise + `»`,
}

var harmless = []string{
	`"Authorization": "Bearer ${NOTES_TOKEN}"`,
	`"Authorization": "Bearer $TOKEN"`,
	`"Authorization": "Bearer YOUR_TOKEN_HERE"`,
	`"API_KEY": "${API_KEY:-}"`,
	`"API_KEY": "<paste it here>"`,
	`"API_KEY": "", "MODEL": "claude-sonnet-4-5-20250929"`,
	`"API_KEY": "your-api-key-1"`,
	`"GITHUB_TOKEN": "ghp_` + `xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"`,
	`"TOKEN": "op://vault/item/field1"`,
	`"MAX_THINKING_TOKENS": "31999000"`,
	`"CLAUDE_CODE_API_KEY_HELPER_TTL_MS": "3600000"`,
	`"apiKeyHelper": "/opt/bin/get-key2.sh"`,
	`"GOOGLE_APPLICATION_CREDENTIALS": "/home/u/key-3f2b8c1e9a4d.json"`,
	`"STRIPE_PUBLISHABLE_KEY": "` + noise + `"`,
	`"npm_config_update_notifier_interval_days": "1"`,
	`"sha": "3b6446ad8a077bac56f4a4796c0b7fd88927fc8e"`,
	`"credentials": {"files": []}`,
	`"--token", "--verbose2"`,
	`"--api-key"], "env2value9": 1`,
	`"mcp__vault__get_token", "mcp__o3__search1"`,
	`Bash(gh auth token:*)`,
	`Bash(npm run token:generate-v2)`,
	`Bash(docker run -u 100000:100000 image)`,
	`Bash(mysql -p app_database)`,
	`postgres://postgres:postgres@localhost/app`,
	`postgres://app:${DB_PASSWORD}@localhost/app`,
	`ssh://git@example.com:2222/a.git`,
	`Basic authentication is off`,
}

func TestMaskHidesExactlyTheSecret(t *testing.T) {
	for _, marked := range secrets {
		before, rest, _ := strings.Cut(marked, "«")
		value, after, _ := strings.Cut(rest, "»")
		if got, want := Mask(before+value+after), before+Hidden+after; got != want {
			t.Errorf("Mask(%s)\n got %s\nwant %s", marked, got, want)
		}
	}
}

func TestHarmlessTextIsLeftAlone(t *testing.T) {
	for _, text := range harmless {
		if got := Mask(text); got != text {
			t.Errorf("Mask(%s) = %s", text, got)
		}
	}
}

func TestHideCutsThroughASecret(t *testing.T) {
	text := "TOKEN=" + noise + " run"
	if got := Hide(text, Find(text), 10, len(text)); got != Hidden+" run" {
		t.Errorf("got %q", got)
	}
}

func FuzzFind(f *testing.F) {
	for _, text := range append(harmless, secrets...) {
		f.Add(strings.NewReplacer("«", "", "»", "").Replace(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for _, m := range Find(text) {
			if m.Start < end || m.End <= m.Start || m.End > len(text) {
				t.Fatalf("match %+v after offset %d in %q", m, end, text)
			}
			end = m.End
		}
	})
}
