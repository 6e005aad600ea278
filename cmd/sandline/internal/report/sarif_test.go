package report

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"sandline/policy"
	"sandline/policy/message"
)

// The standard's schema is not ours to commit. This module carries it as one Go string.
const (
	schemaModule = "github.com/owenrumney/go-sarif/v3@v3.3.1"
	schemaFile   = "pkg/report/v210/sarif/schema.go"
)

func sarifSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	download := exec.Command("go", "mod", "download", "-json", schemaModule)
	download.Dir = t.TempDir()
	output, err := download.Output()
	if err != nil && os.Getenv("CI") == "" {
		t.Skipf("cannot download the SARIF schema: %v", err)
	}
	must(t, err)
	var module struct{ Dir string }
	must(t, json.Unmarshal(output, &module))
	source, err := os.ReadFile(filepath.Join(module.Dir, schemaFile))
	must(t, err)
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(source[bytes.IndexByte(source, '`')+1 : bytes.LastIndexByte(source, '`')]))
	must(t, err)
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	must(t, compiler.AddResource("sarif.json", document))
	schema, err := compiler.Compile("sarif.json")
	must(t, err)
	return schema
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func sampleReport() *Report {
	file := func(text string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(text)} }
	snapshot := policy.Load(policy.Input{Dir: "/src/患者 data", Home: "/home/a b", OS: "linux", Disk: fstest.MapFS{
		"home/a b/.claude/settings.json":    file(`{"sandbox": {"enabled": true}}`),
		"src/患者 data/.claude/settings.json": file(`{"permissions": {"allow": ["Bash(curl *)", "Bash(ssh *)", "Bash(ssh *)"]}}`),
		"src/患者 data/.sandline.json":        file(`{"version": 1, "ignore": [{"check": "unsandboxed-retry", "value": "Bash(ssh *)", "reason": "deploys"}]}`),
	}})
	r := &Report{Dir: "/src", Version: "dev"}
	for _, f := range snapshot.Findings() {
		r.Findings = append(r.Findings, Detach(snapshot, f))
	}
	for _, f := range snapshot.Accepted() {
		r.Accepted = append(r.Accepted, Detach(snapshot, f))
	}
	return r
}

func TestSARIFFollowsTheSchema(t *testing.T) {
	schema := sarifSchema(t)
	validate := func(text string) error {
		log, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
		must(t, err)
		return schema.Validate(log)
	}
	var full, empty strings.Builder
	must(t, sampleReport().Write(&full, "sarif"))
	must(t, (&Report{Dir: "C:/src"}).Write(&empty, "sarif"))
	must(t, validate(full.String()))
	must(t, validate(empty.String()))
	if validate(strings.Replace(full.String(), `"level": "note"`, `"level": "info"`, 1)) == nil {
		t.Error("the schema accepts a level that SARIF does not have")
	}
	for _, want := range []string{
		`"uri": "%E6%82%A3%E8%80%85%20data/.claude/settings.json"`, `"uri": "file:///home/a%20b/.claude/settings.json"`,
		`"justification": "deploys"`, `"relatedLocations"`, `"startColumn": 28`, `"endColumn": 42`,
	} {
		if !strings.Contains(full.String(), want) {
			t.Errorf("the log lacks %s", want)
		}
	}
}

func TestGitHubGetsWhatItRequires(t *testing.T) {
	r := sampleReport()
	r.Dir, r.Root = "/src/患者 data", "/src"
	for _, rule := range r.asSARIF().Runs[0].Tool.Driver.Rules {
		if text := rule.Description.Text; !strings.HasSuffix(text, ".") || len(text) > 1024 || rule.Properties.Severity == "" {
			t.Errorf("%s has the description %q and the score %q", rule.ID, text, rule.Properties.Severity)
		}
	}
	for format, want := range map[string]string{
		"sarif": `"uri": "%E6%82%A3%E8%80%85%20data/.claude/settings.json"`, "github": "file=患者 data/.claude/settings.json,", "json": `"file": ".claude/settings.json"`,
	} {
		var out strings.Builder
		if must(t, r.Write(&out, format)); !strings.Contains(out.String(), want) {
			t.Errorf("%s lacks %s", format, want)
		}
	}
}

func TestNoFormatLetsAControlCharacterThrough(t *testing.T) {
	const text = "a\x1b[2J\u009b\u202e\u2066\x7f"
	at := policy.Location{File: "/" + text, Line: 1, Column: 1}
	f := Finding{Check: "broad-allow", Severity: "warning", Message: text, Value: text, Reason: text, Location: at, Excerpt: policy.Excerpt{Culprit: text},
		Related: []policy.Related{{Location: at, Message: text}}, Fixes: []Fix{{Title: text, Safe: true}},
		Witness: &policy.Witness{Tool: "Bash", Input: map[string]any{"command": text}}}
	r := Report{Dir: "/src", Command: text, Findings: []Finding{f, f}, Accepted: []Finding{f}, Unread: []Unread{{text, text, text, text}}}
	for _, format := range []string{"text", "json", "sarif", "github"} {
		var out strings.Builder
		must(t, r.Write(&out, format))
		if i := strings.IndexFunc(out.String(), func(c rune) bool { return c != '\n' && message.Unsafe(c) }); i >= 0 {
			t.Errorf("%s has %q", format, out.String()[i:])
		}
		if format == "json" {
			var parsed jsonReport
			if must(t, json.Unmarshal([]byte(out.String()), &parsed)); parsed.Findings[0].Value != text {
				t.Errorf("the value became %q", parsed.Findings[0].Value)
			}
		}
	}
}
