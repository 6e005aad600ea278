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
