// Package report puts the boundary in writing, for a reviewer who has never seen the settings.
package report

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf16"

	"sandline/policy/internal/config"
	"sandline/policy/internal/document"
	"sandline/policy/internal/redact"
	"sandline/policy/message"
)

// Render writes the report as "markdown", "html" or "json", in the language "en" or "ja".
func Render(s *config.Settings, format, lang string) (string, error) {
	if lang != "en" && lang != "ja" {
		return "", fmt.Errorf("a report is written in en or ja, not %q", lang)
	}
	words := language{redact.Printer(s)}
	words.printer.Language = message.Language(lang)
	var writer document.Writer
	switch format {
	case "markdown":
		writer = &document.Markdown{}
	case "html":
		writer = &document.HTML{Language: lang, Title: words.title()}
	case "json":
		text, err := json.MarshalIndent(gather(s, words), "", "  ")
		return spellUnsafe(string(text)) + "\n", err
	default:
		return "", fmt.Errorf("a report is written as markdown, html or json, not %q", format)
	}
	page{gather(s, words), words, writer}.write()
	return writer.String(), nil
}

// spellUnsafe escapes the characters that JSON may hold as they are, but that a terminal would obey.
func spellUnsafe(text string) string {
	var b strings.Builder
	for _, c := range text {
		if c == '\n' || !message.Unsafe(c) {
			b.WriteRune(c)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, c) {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
	}
	return b.String()
}

// facts is what every format says. Its JSON form is a promise to users. It holds no secret.
type facts struct {
	Version    int    `json:"version"`
	Language   string `json:"language"`
	Project    string `json:"project"`
	OS         string `json:"os"`
	ClaudeCode string `json:"claudeCode"`
	RepoOnly   bool   `json:"repoOnly"`
	Mode       string `json:"mode"`

	Files    []file     `json:"files"`
	Sandbox  sandbox    `json:"sandbox"`
	Summary  []answer   `json:"summary"`
	Never    []never    `json:"never"`
	Read     access     `json:"read"`
	Write    access     `json:"write"`
	Connect  access     `json:"connect"`
	Run      []entry    `json:"run"`
	Outside  []outsider `json:"outside"`
	Modes    []mode     `json:"modes"`
	Layers   []layers   `json:"layers"`
	Findings []finding  `json:"findings"`
	Accepted []finding  `json:"accepted"`
	Limits   []string   `json:"limits"`
}

// source is a place in a settings file. A default has none.
type source struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Setting string `json:"setting,omitempty"`
}

type file struct {
	Path   string `json:"path"`
	Scope  string `json:"scope"`
	Loaded bool   `json:"loaded"`
}

type sandbox struct {
	On        bool    `json:"on"`
	Source    *source `json:"source,omitempty"`
	FailsOpen bool    `json:"failsOpen"`
	// Retry is the status of the most open retry outside the sandbox.
	Retry    string  `json:"retry,omitempty"`
	Excluded []entry `json:"excluded"`
	Loosened []entry `json:"loosened"`
	// Hidden are the variables that commands do not get.
	Hidden []entry `json:"removedVariables"`
}

// answer is the most open route for one of the standing questions.
type answer struct {
	ID       string  `json:"id"`
	Question string  `json:"question"`
	Status   string  `json:"status"`
	Route    string  `json:"route,omitempty"`
	Source   *source `json:"source,omitempty"`
}

type never struct {
	Action string  `json:"action"`
	Target string  `json:"target"`
	Status string  `json:"status"`
	Source *source `json:"source"`
	// GitCopy is a command that reads git's copy of the target unasked.
	GitCopy string `json:"gitCopy,omitempty"`
}

// access lists what commands and what Claude Code's own tools may do.
type access struct {
	Commands []entry `json:"commands"`
	Tools    []entry `json:"tools"`
}

// entry is one setting or one default, and its effect: a route's status.
type entry struct {
	Subjects    []string `json:"subjects,omitempty"`
	Description string   `json:"description,omitempty"`
	Status      string   `json:"status,omitempty"`
	Source      *source  `json:"source,omitempty"`
}

type outsider struct {
	Kind          string  `json:"kind"`
	Name          string  `json:"name"`
	Runs          string  `json:"runs,omitempty"`
	NeedsApproval bool    `json:"needsApproval,omitempty"`
	Source        *source `json:"source"`
}

type mode struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Disabled    bool     `json:"disabled,omitempty"`
	Answers     []answer `json:"answers,omitempty"`
}

// layers says what stands in the way of one kind of action.
type layers struct {
	ID      string `json:"id"`
	Actor   string `json:"actor"`
	Sandbox bool   `json:"sandbox"`
	// Gated is false for what neither permission rules nor hooks are consulted on.
	Gated bool `json:"gated"`
	Rules int  `json:"rules"`
	Hooks int  `json:"hooks"`
}

type finding struct {
	Check    string  `json:"check"`
	Severity string  `json:"severity"`
	Value    string  `json:"value,omitempty"`
	Message  string  `json:"message"`
	Reason   string  `json:"reason,omitempty"`
	Source   *source `json:"source,omitempty"`

	detail document.Line
}
