package report

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	pages "sandline/docs/checks"
	"sandline/policy"
	"sandline/policy/message"
)

const sourceRoot = "%SRCROOT%"

func (r *Report) asSARIF() sarifLog {
	run := sarifRun{
		Bases:      map[string]sarifArtifact{sourceRoot: {URI: fileURI(strings.TrimSuffix(r.root(), "/") + "/")}},
		ColumnKind: "unicodeCodePoints",
		Results:    []sarifResult{},
	}
	run.Tool.Driver = sarifDriver{Name: "sandline", Version: r.Version}
	index := map[string]int{}
	for i, c := range policy.Checks(string(r.Printer.Language)) {
		run.Tool.Driver.Rules, index[c.ID] = append(run.Tool.Driver.Rules, sarifRuleOf(c)), i
	}
	for _, f := range slices.Concat(r.Findings, r.Accepted) {
		run.Results = append(run.Results, r.sarifResult(f, index[f.Check]))
	}
	if len(r.Unread) > 0 {
		invocation := sarifInvocation{Successful: true}
		for _, unread := range r.Unread {
			invocation.Notifications = append(invocation.Notifications, sarifNotification{"warning", sarifMessage(unread.Message)})
		}
		run.Invocations = []sarifInvocation{invocation}
	}
	return sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}}
}

func sarifRuleOf(c policy.Check) sarifRule {
	page, _ := pages.Page(c.ID, "en")
	_, risk, _ := strings.Cut(page, "## Risk\n\n")
	risk, _, _ = strings.Cut(risk, "\n\n")
	risk = strings.ReplaceAll(risk, "\n", " ") + " "
	risk = risk[:strings.LastIndex(risk, ". ")+1] // whole sentences, not the words that lead into a table
	rule := sarifRule{ID: c.ID, Summary: sarifText{Text: c.Summary}, Help: sarifText{page, page}}
	rule.Description.Text = cmp.Or(risk, c.Summary)
	rule.Configuration.Level = sarifLevel(c.Severity)
	// GitHub shows these scores as high, medium and low.
	rule.Properties.Severity = map[string]string{"error": "8.0", "warning": "5.0", "info": "2.0"}[c.Severity]
	rule.Properties.Tags = []string{"security"}
	return rule
}

func (r *Report) sarifResult(f Finding, ruleIndex int) sarifResult {
	at := r.sarifLocation(f.Location)
	at.Physical.Region.EndLine, at.Physical.Region.EndColumn = f.Excerpt.EndLine, f.Excerpt.EndColumn
	result := sarifResult{
		RuleID: f.Check, RuleIndex: ruleIndex, Level: sarifLevel(f.Severity),
		Message: sarifMessage(append([]string{f.Message}, r.advice(f)...)...), Locations: []sarifLocation{at},
	}
	for i, related := range f.Related {
		at, note := r.sarifLocation(related.Location), sarifMessage(related.Message)
		at.ID, at.Message = i+1, &note
		result.Related = append(result.Related, at)
	}
	if f.Reason != "" {
		result.Suppressions = []sarifSuppression{{"external", message.Escape(f.Reason)}}
	}
	return result
}

// sarifMessage keeps users' text from being read as a link, which SARIF writes [text](target).
func sarifMessage(lines ...string) sarifText {
	for i, line := range lines {
		lines[i] = message.Escape(line)
	}
	return sarifText{Text: strings.ReplaceAll(strings.Join(lines, "\n"), "](", `\](`)}
}

func (r *Report) sarifLocation(at policy.Location) sarifLocation {
	var location sarifLocation
	location.Physical.Artifact = sarifArtifact{URI: fileURI(at.File)}
	if relative := message.FromFolder(at.File, r.root()); relative != at.File {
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
