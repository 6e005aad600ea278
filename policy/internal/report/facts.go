package report

import (
	doc "sandline/policy/internal/document"
	"sandline/policy/internal/reach"
	"sandline/policy/message"
)

// facts is what every format says. Its JSON form is a promise to users. It holds no secret.
type facts struct {
	Version    int    `json:"version"`
	Language   string `json:"language"`
	Project    string `json:"project"`
	OS         string `json:"os"`
	ClaudeCode string `json:"claudeCode"`
	RepoOnly   bool   `json:"repoOnly"`
	Mode       string `json:"mode"`
	Sandline   string `json:"sandline,omitempty"`
	Commit     string `json:"commit,omitempty"`
	Date       string `json:"date,omitempty"`
	// ModeIsImplicit is set if no setting chooses Mode.
	ModeIsImplicit bool `json:"modeIsImplicit,omitempty"`
	// Inside is set for a session under "sandline claude".
	Inside bool `json:"inside"`
	// Notes are what a reader may expect to hold, and does not.
	Notes  []string `json:"notes"`
	Unread []string `json:"unread"`

	// Period is set by --since.
	Period *period `json:"period,omitempty"`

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
	// Extensions are the skills, commands, subagents and CI jobs that allow or run more.
	Extensions []extension `json:"extensions"`
	// OtherFiles are those of skills, subagents, memory, plugins and workflows.
	OtherFiles []file `json:"otherFiles"`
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

// way names the skill, command or subagent that must be active first, and what that takes.
type way struct {
	Via   string `json:"via,omitempty"`
	Takes string `json:"takes,omitempty"`

	condition message.Message
}

func (w way) gated() bool { return w.Via != "" && w.Takes != reach.NoPrompt.String() }

type extension struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Takes is what starts it: a way's Takes, or the events of a workflow.
	Takes  string   `json:"takes"`
	Allows []string `json:"allows,omitempty"`
	Mode   string   `json:"mode,omitempty"`
	Runs   []string `json:"runs,omitempty"`
	Reads  []string `json:"reads,omitempty"`
	Source *source  `json:"source"`
}

type sandbox struct {
	On        bool    `json:"on"`
	Source    *source `json:"source,omitempty"`
	FailsOpen bool    `json:"failsOpen"`
	// Retry is the status of the most open retry outside the sandbox.
	Retry    string  `json:"retry,omitempty"`
	RetryWay way     `json:"retryWay,omitzero"`
	Excluded []entry `json:"excluded"`
	Loosened []entry `json:"loosened"`
	// Hidden are the variables that commands do not get.
	Hidden []entry `json:"removedVariables"`
	// Secrets are the variables that sandline's own sandbox takes for secrets.
	Secrets []entry `json:"secretVariables,omitempty"`
}

// answer is the most open route for one of the standing questions.
type answer struct {
	ID       string  `json:"id"`
	Question string  `json:"question"`
	Status   string  `json:"status"`
	Route    string  `json:"route,omitempty"`
	Source   *source `json:"source,omitempty"`
	way
	// Release is set if the status depends on the release of Claude Code.
	Release string `json:"release,omitempty"`
}

type never struct {
	Action string  `json:"action"`
	Target string  `json:"target"`
	Status string  `json:"status"`
	Source *source `json:"source"`
	// GitCopy is a command that reads git's copy of the target unasked.
	GitCopy string `json:"gitCopy,omitempty"`
	Strict  bool   `json:"strict,omitempty"`
	Route   string `json:"route,omitempty"`
	way
	// Outside counts what no route accounts for. NamedBy is a hook or server that spells out the target.
	Outside int     `json:"outside"`
	NamedBy *source `json:"namedBy,omitempty"`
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
	Kind          string `json:"kind"`
	Name          string `json:"name"`
	Runs          string `json:"runs,omitempty"`
	NeedsApproval bool   `json:"needsApproval,omitempty"`
	// Confined is set for what sandline's own sandbox holds.
	Confined bool `json:"confined,omitempty"`
	way
	Source *source `json:"source"`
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

	detail doc.Line
	cause  string
}
