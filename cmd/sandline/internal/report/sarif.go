package report

import (
	"net/url"
	"slices"
	"strings"

	pages "sandline/docs/checks"
	"sandline/policy"
)

type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver sarifDriver `json:"driver"`
	} `json:"tool"`
	Bases      map[string]sarifArtifact `json:"originalUriBaseIds"`
	ColumnKind string                   `json:"columnKind"`
	Results    []sarifResult            `json:"results"`
}

type sarifDriver struct {
	Name    string      `json:"name"`
	Version string      `json:"version"`
	Rules   []sarifRule `json:"rules"`
}

type sarifRule struct {
	ID            string    `json:"id"`
	Summary       sarifText `json:"shortDescription"`
	Help          sarifText `json:"help"`
	Configuration struct {
		Level string `json:"level"`
	} `json:"defaultConfiguration"`
}

type sarifText struct {
	Text     string `json:"text"`
	Markdown string `json:"markdown,omitempty"`
}

type sarifResult struct {
	RuleID       string             `json:"ruleId"`
	RuleIndex    int                `json:"ruleIndex"`
	Level        string             `json:"level"`
	Message      sarifText          `json:"message"`
	Locations    []sarifLocation    `json:"locations"`
	Related      []sarifLocation    `json:"relatedLocations,omitempty"`
	Suppressions []sarifSuppression `json:"suppressions,omitempty"`
}

type sarifSuppression struct {
	Kind          string `json:"kind"`
	Justification string `json:"justification"`
}

type sarifLocation struct {
	ID       int `json:"id,omitempty"`
	Physical struct {
		Artifact sarifArtifact `json:"artifactLocation"`
		Region   sarifRegion   `json:"region"`
	} `json:"physicalLocation"`
	Message *sarifText `json:"message,omitempty"`
}

type sarifArtifact struct {
	URI  string `json:"uri"`
	Base string `json:"uriBaseId,omitempty"`
}

type sarifRegion struct {
	StartLine   int `json:"startLine"`
	StartColumn int `json:"startColumn"`
	EndLine     int `json:"endLine,omitempty"`
	EndColumn   int `json:"endColumn,omitempty"`
}

const sourceRoot = "%SRCROOT%"

func (r *Report) asSARIF() sarifLog {
	run := sarifRun{
		Bases:      map[string]sarifArtifact{sourceRoot: {URI: fileURI(strings.TrimSuffix(r.Dir, "/") + "/")}},
		ColumnKind: "unicodeCodePoints",
		Results:    []sarifResult{},
	}
	run.Tool.Driver = sarifDriver{Name: "sandline", Version: r.Version}
	index := map[string]int{}
	for i, c := range policy.Checks() {
		page, _ := pages.Page(c.ID)
		rule := sarifRule{ID: c.ID, Summary: sarifText{Text: c.Summary}, Help: sarifText{page, page}}
		rule.Configuration.Level = sarifLevel(c.Severity)
		run.Tool.Driver.Rules, index[c.ID] = append(run.Tool.Driver.Rules, rule), i
	}
	for _, f := range slices.Concat(r.Findings, r.Accepted) {
		run.Results = append(run.Results, r.sarifResult(f, index[f.Check]))
	}
	return sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}}
}

func (r *Report) sarifResult(f Finding, ruleIndex int) sarifResult {
	at := r.sarifLocation(f.Location)
	at.Physical.Region.EndLine, at.Physical.Region.EndColumn = f.Excerpt.EndLine, f.Excerpt.EndColumn
	result := sarifResult{
		RuleID: f.Check, RuleIndex: ruleIndex, Level: sarifLevel(f.Severity),
		Message: sarifMessage(strings.Join(append([]string{f.Message}, advice(f)...), "\n")), Locations: []sarifLocation{at},
	}
	for i, related := range f.Related {
		at, message := r.sarifLocation(related.Location), sarifMessage(related.Message)
		at.ID, at.Message = i+1, &message
		result.Related = append(result.Related, at)
	}
	if f.Reason != "" {
		result.Suppressions = []sarifSuppression{{"external", f.Reason}}
	}
	return result
}

// sarifMessage keeps users' text from being read as a link, which SARIF writes [text](target).
func sarifMessage(text string) sarifText {
	return sarifText{Text: strings.ReplaceAll(text, "](", `\](`)}
}

func (r *Report) sarifLocation(at policy.Location) sarifLocation {
	var location sarifLocation
	location.Physical.Artifact = sarifArtifact{URI: fileURI(at.File)}
	if relative := Relative(r.Dir, at.File); relative != at.File {
		location.Physical.Artifact = sarifArtifact{(&url.URL{Path: relative}).String(), sourceRoot}
	}
	location.Physical.Region = sarifRegion{StartLine: at.Line, StartColumn: at.Column}
	return location
}

func fileURI(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(path, "/")}).String()
}

func sarifLevel(severity string) string {
	if severity == "info" {
		return "note"
	}
	return severity
}
