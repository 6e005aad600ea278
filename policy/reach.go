package policy

import (
	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/example"
	"sandline/policy/internal/reach"
)

// ReachQuestion asks how the agent could get at a path or host.
type ReachQuestion struct {
	// Action is "read", "write" or "connect".
	Action string
	// Target is a file or folder, which may start with "~/" or be relative to the start folder; or
	// a host, with or without a port.
	Target string
	// Mode is one of Modes. Empty means the one that a session starts in.
	Mode string
	// Inside asks about a session under "sandline claude".
	Inside bool
}

// Reach is every route to a target. Its texts have their secrets masked.
type Reach struct {
	// Target is the absolute path, or the host, that the question was taken to mean.
	Target string
	// Folder is set when the answer is about what the target holds.
	Folder bool
	Mode   string
	// Routes has every kind of route that applies, and an open kind once for each rule that opens it.
	Routes []Route
	// Outside lists what no route accounts for, since these limits do not bind it.
	Outside []Outsider
	// Caveats are sentences about what could make the answer wrong.
	Caveats []string
	// Unread is what could change the answer, and was not read or is not modelled.
	Unread []Unread
	// ClaudeCode is the release that the answer is for.
	ClaudeCode string
}

// Route is one way to a target.
type Route struct {
	// Kind is "file-tool", "web-fetch", "sandboxed-command", "unsandboxed-retry",
	// "excluded-command", "no-sandbox", "inline-command", "file-reference" or "confined-program".
	Kind string
	// Status is "open", "prompts", "blocked" or, where auto mode's model decides, "classifier".
	Status string
	// Subject is the very file, or host and port, that the witness goes for.
	Subject string
	Source  Source
	// Witness is nil where there is no such call to make. The sandbox may stop a call that is allowed.
	Witness *Witness
	Way
	// Release is set if the status depends on the release of Claude Code. It names the one judged.
	Release string
}

// Way says which skill, command or subagent must be active first. It is zero if none must.
type Way struct {
	// Via is "skill:NAME", "command:NAME" or "agent:NAME".
	Via string
	// Takes is "no-prompt", "skill-approval" or "typed-command", and Condition says both in words.
	Takes, Condition string
}

func (s *Snapshot) way(e *config.Extension, gate reach.Gate) Way {
	if e == nil {
		return Way{}
	}
	return Way{s.Mask(reach.Via(e)), gate.String(), s.printer().Text(reach.Under(e, gate))}
}

// Outsider is something that neither the sandbox nor a rule about paths and hosts limits.
type Outsider struct {
	// Kind is "hook", "helper", "mcp-server", "plugin", "setting" (one that loosens isolation),
	// "command" (a program that runs unasked, and whose powers are not known), "git-copy", "git-hook"
	// (code that git runs and commands can write) or "workflow".
	Kind     string
	Name     string
	Runs     string
	Location Location
	Way
	// Confined is set for what runs in sandline's sandbox, which lets it through to this target.
	Confined bool
	// NamesTarget is set if its command line spells out the target.
	NamesTarget bool
}

// Reach finds every route to a target. It fails only if the question cannot be understood.
func (s *Snapshot) Reach(q ReachQuestion) (Reach, error) {
	question := reach.Question{Action: reach.Action(q.Action), Target: q.Target, Mode: q.Mode, Inside: q.Inside}
	answer, err := reach.Ask(s.settings, question)
	if err != nil {
		return Reach{}, err
	}
	printer := s.printer()
	found := Reach{Target: s.Mask(answer.Target), Folder: answer.Folder, Mode: answer.Mode, ClaudeCode: string(s.settings.Version()),
		Unread: s.unseen(reach.Unread(s.settings))}
	turns := answer.Turns()
	for i, r := range answer.Routes {
		found.Routes = append(found.Routes, s.route(r))
		if turn, depends := turns[r.Kind]; depends {
			found.Routes[i].Release = printer.Text(turn.Message(s.settings))
		}
	}
	for _, o := range append(answer.Outside(), answer.CommandGrants()...) {
		found.Outside = append(found.Outside, Outsider{o.Kind, s.Mask(o.Name), s.Mask(o.Runs), locate(o.Source), s.way(o.Via, o.Gate), o.Confined, o.NamesTarget})
	}
	for _, caveat := range append(answer.SecretCaveats(), reach.Caveats(s.settings, question)...) {
		found.Caveats = append(found.Caveats, printer.Text(caveat))
	}
	return found, nil
}

func (s *Snapshot) route(r reach.Route) Route {
	return Route{
		Kind: string(r.Kind), Status: reach.Status(r.Decision), Subject: s.Mask(r.Subject),
		Source: Source{s.printer().Text(r.Why), locate(r.Source)}, Witness: witnessOf(r.Call, r.Verdict, s.Mask), Way: s.way(r.Via, r.Gate),
	}
}

func witnessOf(call decide.Call, verdict decide.Verdict, mask func(string) string) *Witness {
	if call.Tool == "" {
		return nil
	}
	input := make(map[string]any, len(call.Input))
	for name, value := range call.Input {
		if text, isText := value.(string); isText {
			value = mask(text)
		}
		input[name] = value
	}
	return &Witness{Tool: call.Tool, Input: input, Mode: verdict.Mode, Decision: string(verdict.Decision), Sandboxed: verdict.Sandboxed}
}

// Argument is what the witness acts on, in a line: its command, path or URL.
func (w Witness) Argument() string {
	return example.Subject(decide.Call{Tool: w.Tool, Input: w.Input})
}
