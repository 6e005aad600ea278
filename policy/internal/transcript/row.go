package transcript

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A row is one line of a transcript. Only the fields named here are ever copied out of it.
type row struct {
	Type    string `json:"type"`
	Version string `json:"version"`
	UUID    string `json:"uuid"`
	Time    string `json:"timestamp"`
	Dir     string `json:"cwd"`
	Mode    string `json:"permissionMode"`
	Skill   string `json:"attributionSkill"`
	Agent   string `json:"attributionAgent"`
	Message struct {
		Content blocks `json:"content"`
	} `json:"message"`
	Sandboxed  *bool      `json:"sandboxed"`
	Permission permission `json:"permissionDecision"`
}

type block struct {
	Type  string         `json:"type"`
	ID    string         `json:"id"`
	Name  string         `json:"name"`
	Input map[string]any `json:"input"`
	// Answers is the id of the call whose result this is.
	Answers string `json:"tool_use_id"`
}

// blocks is a message's content. A plain string, which is what a person typed, has none.
type blocks []block

func (b *blocks) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() != '[' {
		return decoder.SkipValue()
	}
	return json.UnmarshalDecode(decoder, (*[]block)(b))
}

// parseRow uses the decoder that skips a value in one pass, since most of a transcript is output.
// Output that was cut short can end in half a character, so text need not be valid.
func parseRow(line []byte) (r row, err error) {
	err = json.Unmarshal(line, &r, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	return r, err
}

// holdsNoCalls picks the rows that are no message, and cannot be the only trace of a call. Each release
// of Claude Code brings new types of them.
func holdsNoCalls(rowType string, line []byte) bool {
	if rowType == "user" || rowType == "assistant" {
		return false
	}
	return isBookkeeping(rowType) || !mayHoldCall(line) && jsontext.Value(line).IsValid(jsontext.AllowInvalidUTF8(true))
}

// mayHoldCall looks for the type of a call's block, or for its arguments. Within a text, the quotes would be escaped.
func mayHoldCall(line []byte) bool {
	return slices.ContainsFunc([]string{`tool_use"`, `tool_call"`, `input":`, `Input":`, `"arguments":`}, func(sign string) bool { return bytes.Contains(line, []byte(sign)) })
}

// isBookkeeping picks the known types, some of which repeat calls.
func isBookkeeping(rowType string) bool {
	return strings.HasPrefix(rowType, "api-request") || slices.Contains([]string{
		"agent-color", "agent-name", "agent-setting", "ai-title", "artifact-autoreact-ledger", "artifact-comment-monitor",
		"atis-latch", "attachment", "attribution-snapshot", "bridge-session", "call-started", "content-replacement",
		"cost-state", "declined-call", "custom-title", "ended-by-model", "file-history-delta", "file-history-snapshot", "fork-context-ref",
		"frame-link", "history-suppression", "isolation-latch", "last-prompt", "marble-origami-commit", "marble-origami-reset",
		"marble-origami-snapshot", "memory-mode", "mode", "observer-ref", "permission-mode", "pr-link", "queue-operation",
		"relocated", "repl-mode", "summary", "system", "tag", "tools-used", "worktree-state",
	}, rowType)
}

// knownVersion accepts the major version whose format has been recorded.
func knownVersion(version string) bool { return strings.HasPrefix(version, "2.") }

type permission struct {
	Decision   string `json:"decision"`
	Source     string `json:"source"`
	RuleSource string `json:"ruleSource"`
}

func (p permission) outcome() Outcome {
	byPerson := strings.HasPrefix(p.Source, "user_")
	switch {
	case p.Decision == "accept" && byPerson:
		return Approved
	case p.Decision == "accept":
		return Allowed
	// A Read deny rule is recorded as the user's refusal, and only ruleSource gives it away.
	case p.Decision == "reject" && byPerson && p.RuleSource == "":
		return Refused
	case p.Decision == "reject":
		return Denied
	}
	return Unknown
}
