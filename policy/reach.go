package policy

import (
	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/example"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/outside"
	"sandline/policy/internal/reach"
	"sandline/policy/message"
)

// ReachQuestion asks how the agent could get at a path or host.
type ReachQuestion struct {
	// Action is "read", "write" or "connect".
	Action string
	// Target is a file or folder, which may start with "~/" or be relative to the start folder; or
	// a host, with or without a port.
	Target string
	// Mode is one of Modes. Empty leaves it to the settings.
	Mode string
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
}

// Route is one way to a target.
type Route struct {
	// Kind is "file-tool", "web-fetch", "sandboxed-command", "unsandboxed-retry",
	// "excluded-command" or "no-sandbox".
	Kind string
	// Status is "open", "prompts", "blocked" or, where auto mode's model decides, "classifier".
	Status string
	// Subject is the very file, or host and port, that the witness goes for.
	Subject string
	Source  Source
	// Witness is nil where there is no such call to make. The sandbox may stop a call that is allowed.
	Witness *Witness
}

// Outsider is something that neither the sandbox nor a rule about paths and hosts limits.
type Outsider struct {
	// Kind is "hook", "helper", "mcp-server", "plugin", "setting" (one that loosens isolation),
	// "command" (a program that runs unasked, and whose powers are not known) or "git-copy".
	Kind     string
	Name     string
	Runs     string
	Location Location
}

// Reach finds every route to a target. It fails only if the question cannot be understood.
func (s *Snapshot) Reach(q ReachQuestion) (Reach, error) {
	answer, err := reach.Ask(s.settings, reach.Question{Action: reach.Action(q.Action), Target: q.Target, Mode: q.Mode})
	if err != nil {
		return Reach{}, err
	}
	found := Reach{Target: s.Mask(answer.Target), Folder: answer.Folder, Mode: answer.Mode, Caveats: s.caveats(q)}
	for _, r := range answer.Routes {
		found.Routes = append(found.Routes, Route{string(r.Kind), reach.Status(r.Decision), s.Mask(r.Subject),
			Source{s.printer().Text(r.Why), locate(r.Source)}, witnessOf(r.Call, r.Verdict, s.Mask)})
	}
	for _, item := range outside.List(s.settings) {
		found.Outside = append(found.Outside, Outsider{string(item.Kind), s.Mask(item.Name), s.Mask(item.Runs), locate(item.Value)})
	}
	for _, r := range answer.Unknown {
		command, _ := r.Call.Input["command"].(string)
		found.Outside = append(found.Outside, Outsider{"command", r.Call.Tool, s.Mask(command), locate(r.Source)})
	}
	if command := answer.GitCopy(s.settings); command != "" {
		found.Outside = append(found.Outside, Outsider{Kind: "git-copy", Name: "Bash", Runs: s.Mask(command)})
	}
	if decide.For(s.settings).SandboxOn() {
		for _, v := range grant.Of(s.settings).Loosenings() {
			found.Outside = append(found.Outside, Outsider{Kind: "setting", Name: s.Mask(grant.Origin{Value: v}.Rule()), Location: locate(v)})
		}
	}
	return found, nil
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
	return &Witness{call.Tool, input, verdict.Mode, string(verdict.Decision), verdict.Sandboxed}
}

// Argument is what the witness acts on, in a line: its command, path or URL.
func (w Witness) Argument() string {
	return example.Subject(decide.Call{Tool: w.Tool, Input: w.Input})
}

func (s *Snapshot) caveats(q ReachQuestion) []string {
	var caveats []string
	for _, f := range s.settings.Files {
		if f.Kind == config.SettingsFile && f.Status == config.Dropped {
			caveats = append(caveats, s.printer().Text(message.New("reach.file-dropped", message.Text("file", s.settings.Short(f.Path)))))
		}
	}
	engine := decide.For(s.settings)
	if required, _ := s.settings.Bool("sandbox.failIfUnavailable"); engine.SandboxOn() && !required {
		caveats = append(caveats, s.printer().Text(message.New("reach.fails-open")))
	}
	if q.Mode == "" && !s.settings.Get("permissions.defaultMode").Set() && engine.Mode(decide.AutoMode) == decide.AutoMode {
		caveats = append(caveats, s.printer().Text(message.New("reach.starts-in-auto")))
	}
	return caveats
}
