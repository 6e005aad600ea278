package policy

import (
	"slices"

	"sandline/policy/internal/grant"
	"sandline/policy/internal/reach"
	"sandline/policy/message"
)

// PathAccess is what a sandboxed command may do with one path.
type PathAccess struct {
	// Access is "hidden", "read-only" or "writable".
	Access string
	// Source is the rule or default that decides.
	Source Source
	// Routes are those by which plain Claude Code can still read a hidden path, or change a read-only
	// one, with no prompt. Their status is "open" or "classifier".
	Routes []Route
	// Text says all of this in a sentence or two.
	Text string
}

// PathAccess gives a function that answers for absolute paths. Trusted is as in SandboxOptions.
func (s *Snapshot) PathAccess(trusted bool) func(path string) PathAccess {
	files, p, sandboxed := s.commandAccess(trusted).Files(), s.printer(), s.Summary().Sandboxed
	return func(path string) PathAccess {
		access, action, verdict := "hidden", reach.Read, files.Read(path)
		if verdict.Allowed() {
			access, action, verdict = "read-only", reach.Write, files.Write(path)
		}
		if verdict.Allowed() {
			access = "writable"
		}
		found := PathAccess{Access: access, Source: Source{p.Text(verdict.Message()), locate(verdict.Value)}}
		if verdict.Value.Set() {
			found.Source.Rule = s.Mask(verdict.Rule())
		}
		sentences := []message.Message{message.Keyed("access", access, message.Part("rule", verdict.Message()))}
		if !verdict.Allowed() {
			answer, err := reach.Ask(s.settings, reach.Question{Action: action, Target: path})
			if err == nil {
				for _, r := range answer.Unprompted() {
					found.Routes = append(found.Routes, s.route(r))
				}
			}
			sentences = append(sentences, gapOf(found.Routes, sandboxed, err == nil))
		}
		found.Text = p.Text(message.Join(sentences...))
		return found
	}
}

func (s *Snapshot) commandAccess(trusted bool) *grant.Access {
	return grant.For(s.settings, grant.Profile{Subject: grant.Command, Trusted: trusted})
}

// gapOf says what a limit of the sandbox does not stop in plain Claude Code.
func gapOf(routes []Route, sandboxed, known bool) message.Message {
	kinds := map[string][]string{}
	for _, route := range routes {
		kinds[route.Status] = append(kinds[route.Status], route.Kind)
	}
	named := func(status string) []message.Message {
		return message.Each(slices.Compact(kinds[status]), func(kind string) message.Message { return message.Keyed("routes", kind) })
	}
	switch {
	case kinds["open"] != nil:
		return message.New("editor.open-routes", message.Choices("routes", named("open")))
	case kinds["classifier"] != nil:
		return message.New("editor.classified-routes", message.Choices("routes", named("classifier")))
	case !sandboxed:
		return message.New("editor.sandbox-off")
	case !known:
		return message.New("editor.routes-unknown")
	}
	return message.Message{}
}
