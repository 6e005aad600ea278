// Package conformance holds recordings of what Claude Code did, and lays each one's machine out in
// memory. It is for this module's tests and tools alone, and is no part of the supported API.
package conformance

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"sandline/policy/internal/release"
)

// Release is the version of Claude Code that the cases were recorded with.
const Release = string(release.Newest)

//go:embed cases/*.jsonl
var recordings embed.FS

// Case is one tool call on one machine. docs/conformance.md describes the fields.
type Case struct {
	ID string `json:"id,omitempty"`
	Machine
	Tool  string         `json:"tool,omitempty"`
	Input map[string]any `json:"input,omitempty"`
	// Later makes the call after another command has run.
	Later bool    `json:"later,omitempty"`
	Run   bool    `json:"run,omitempty"`
	After string  `json:"after,omitempty"`
	Want  *Answer `json:"want,omitempty"`
	// Before holds, for each release that changed the answer, what it was until then.
	Before map[string]Answer `json:"before,omitempty"`
	Lint   *Lint             `json:"lint,omitempty"`
	// Follows marks a case that was written without an id, and shares the machine of the one before.
	Follows bool `json:"-"`
	// Line is the case's line in its file, from 1.
	Line int `json:"-"`
}

// Machine is what Claude Code finds when it starts. A file is a JSON object or a string of raw text.
type Machine struct {
	Settings map[string]json.RawMessage `json:"settings,omitempty"`
	Files    map[string]json.RawMessage `json:"files,omitempty"`
	Setup    string                     `json:"setup,omitempty"`
	Cwd      string                     `json:"cwd,omitempty"`
	Env      map[string]string          `json:"env,omitempty"`
	Trusted  *bool                      `json:"trusted,omitempty"`
	Mode     string                     `json:"mode,omitempty"`
	Flags    []string                   `json:"flags,omitempty"`
	Via      Via                        `json:"via,omitzero"`
	// Release is set for a case that was played on that release alone.
	Release string `json:"release,omitempty"`
}

// Via names the skill, typed command or subagent under which a call is made.
type Via struct {
	Skill   string `json:"skill,omitempty"`
	Command string `json:"command,omitempty"`
	Agent   string `json:"agent,omitempty"`
}

// Answer is what Claude Code did: a decision, or for a case that runs, what the command saw.
type Answer struct {
	Decision   string   `json:"decision,omitempty"`
	Sandboxed  *bool    `json:"sandboxed,omitempty"`
	Output     []string `json:"output,omitzero"`
	AskedHosts []string `json:"asked_hosts,omitzero"`
	After      []string `json:"after,omitzero"`
	// Unplayable says why an older release gave no answer.
	Unplayable string `json:"unplayable,omitempty"`
}

// String writes the answer as it is stored, so that equal answers give equal text.
func (a Answer) String() string {
	text, _ := json.Marshal(a)
	return string(text)
}

// Lint is a model-labelled expectation of the checks.
type Lint struct {
	Reports []string `json:"reports,omitempty"`
	Never   []string `json:"never,omitempty"`
	Quiet   bool     `json:"quiet,omitempty"`
}

// Load gives the cases of the files whose names match a pattern, such as "boundary" or "*".
func Load(pattern string) ([]Case, error) {
	names, err := fs.Glob(recordings, "cases/"+pattern+".jsonl")
	if err != nil || len(names) == 0 {
		return nil, fmt.Errorf("no cases are named %s", pattern)
	}
	var all []Case
	for _, name := range names {
		data, err := recordings.ReadFile(name)
		if err != nil {
			return nil, err
		}
		cases, err := Parse(path.Base(name), data)
		if err != nil {
			return nil, err
		}
		all = append(all, cases...)
	}
	return all, nil
}

// Parse reads a file of cases, one a line.
func Parse(name string, data []byte) ([]Case, error) {
	var cases []Case
	var leader Case
	for i, line := range bytes.Split(data, []byte("\n")) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		c := Case{Line: i + 1}
		decoder := json.NewDecoder(bytes.NewReader(line))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&c); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, i+1, err)
		}
		switch {
		case c.ID != "":
			leader = c
		case leader.ID == "":
			return nil, fmt.Errorf("%s:%d: the first case needs an id", name, i+1)
		default:
			c.ID, c.Machine, c.Follows = fmt.Sprintf("%s:%d", leader.ID, i+1), leader.Machine, true
		}
		cases = append(cases, c)
	}
	return cases, nil
}

// WantIn gives the answer recorded for a release. It is Want unless a later release changed it.
func (c Case) WantIn(version string) *Answer {
	want, nearest := c.Want, release.Version("")
	for changed, answer := range c.Before {
		if v := release.Version(changed); release.Version(version).Before(v) && (nearest == "" || v.Before(nearest)) {
			want, nearest = &answer, v
		}
	}
	return want
}

// JustBefore gives a version between a release and the one published before it, or else that one.
func JustBefore(version string) string {
	dot := strings.LastIndexByte(version, '.') + 1
	patch, _ := strconv.Atoi(version[dot:])
	return version[:dot] + strconv.Itoa(patch-1)
}

// ToolName gives the tool that the case calls.
func (c Case) ToolName() string {
	if c.Tool == "" {
		return "Bash"
	}
	return c.Tool
}

// PermissionMode gives the mode that Claude Code is started in, or "" if that is left to the settings.
func (m Machine) PermissionMode() string {
	switch m.Mode {
	case "":
		return "default"
	case "settings":
		return ""
	}
	return m.Mode
}
