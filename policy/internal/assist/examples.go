package assist

import (
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/example"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

// Every example is put to the engine, so a hover shows what all files together make of it and
// not what the one rule would.

func startMode(s *config.Settings) string { return decide.For(s).Mode("") }

func addExamples(p *Page, s *config.Settings, r *config.Rule) {
	call, found := example.Readable.Call(s, r)
	isCommand := r.Tool == "Bash" && (r.Kind == rule.OnCommand || r.Kind == rule.WholeTool)
	if !found || !isCommand && r.Kind != rule.OnPath && r.Kind != rule.OnDomain && !rule.IsMCP(r.Tool) {
		return
	}
	p.add(message.New("hover.examples", message.Code("mode", startMode(s))))
	subject, result := example.Subject(call), outcome(s, decide.For(s).Decide(call), r)
	switch {
	case isCommand:
		lines := []message.Message{commandExample(s, subject, r)}
		if near := nearMiss(s, r, subject); near != "" {
			lines = append(lines, message.New("hover.near-miss", message.Code("command", near), message.Part("outcome", commandOutcome(s, near, r))))
		}
		p.list(lines...)
		if r.Effect == rule.Allow {
			addExit(p, s, r, subject)
		}
	case r.Kind == rule.OnPath:
		p.list(message.New("hover.tool-on-file", message.Text("tool", r.Tool), message.Part("file", whole(subject)), message.Part("outcome", result)), commandAccess(s, subject))
	case r.Kind == rule.OnDomain:
		host := example.Readable.Host(string(r.Domain))
		p.list(message.New("hover.fetch", message.Code("host", host), message.Part("outcome", result)), connectExample(s, host, 0))
	default:
		p.list(message.New("hover.call", message.Code("call", call.Tool), message.Part("outcome", result)))
		p.add(message.New("hover.servers-run-outside"))
	}
}

// commandExample says what becomes of a command.
func commandExample(s *config.Settings, command string, about *config.Rule) message.Message {
	return message.New("hover.call", message.Code("call", command), message.Part("outcome", commandOutcome(s, command, about)))
}

func commandOutcome(s *config.Settings, command string, about *config.Rule) message.Message {
	verdict := decide.For(s).Bash(command, "", false)
	if verdict.Sandboxed && verdict.Decision == decide.Allow {
		return message.New("hover.in-sandbox", message.Part("outcome", outcome(s, verdict, about)))
	}
	return outcome(s, verdict, about)
}

// nearMiss gives a command much like the example that the rule leaves alone, or "".
func nearMiss(s *config.Settings, r *config.Rule, command string) string {
	if program, _, _ := strings.Cut(command, " "); r.Kind != rule.OnCommand || strings.ContainsAny(program, "/=") {
		return ""
	}
	for _, near := range []string{command + " --other", "/usr/bin/" + command, "sh -c '" + command + "'"} {
		if by := decide.For(s).Bash(near, "", false).Rule(); !r.Command.Match(near) && (by == nil || !same(by.Source, r.Source)) {
			return near
		}
	}
	return ""
}

// outcome words a verdict, and names the deciding rule unless it is the one being explained.
func outcome(s *config.Settings, verdict decide.Verdict, about *config.Rule) message.Message {
	words := message.New("hover.is-refused")
	switch verdict.Decision {
	case decide.Allow:
		words = message.New("hover.runs")
	case decide.Ask:
		words = message.New("hover.prompts")
	case decide.Classifier:
		words = message.New("hover.is-classified")
	case decide.RefuseToStart:
		words = message.New("hover.never-happens")
	}
	if by := verdict.Rule(); by != nil && (about == nil || !same(by.Source, about.Source)) {
		return message.New("hover.by-rule", message.Part("outcome", words), message.Code("rule", by.Text), message.Part("place", place(s, by.Source)))
	}
	return words
}

// addExit says whether a command that an allow rule covers can get out of the sandbox.
func addExit(p *Page, s *config.Settings, r *config.Rule, command string) {
	engine := decide.For(s)
	switch exit, retry := engine.ExitUnder(r, "", command), engine.Bash(command, "", true); {
	case engine.SandboxOn() && exit.Escapes() && !exit.Retry:
		p.add(message.New("hover.exit-excluded", message.Code("command", exit.Command)))
	case engine.Bash(command, "", false).Decision != decide.Allow:
	case !engine.SandboxOn():
		p.add(message.New("hover.exit-no-sandbox"))
	case exit.Escapes():
		p.add(message.New("hover.exit-retry", message.Code("rule", decide.RetryRule)))
	case retry.Sandboxed:
		p.add(message.New("hover.exit-off"))
	default:
		p.add(message.New("hover.exit-guarded", message.Part("outcome", outcome(s, retry, r))))
	}
}
