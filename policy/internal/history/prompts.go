package history

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/amend"
	"sandline/policy/internal/check"
	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/decision"
	"sandline/policy/internal/example"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/setup"
	"sandline/policy/internal/shell"
	"sandline/policy/internal/tidy"
	"sandline/policy/internal/transcript"
	"sandline/policy/message"
)

// A promptKey is shared by prompts that one change would end.
type promptKey struct {
	tool, subject string
	retry         bool
	// rule is the ask rule behind the prompt, if there is one.
	rule RuleKey
}

func (p *replay) notePrompt(call *transcript.Call, verdict decide.Verdict) {
	s, key := p.today, promptKey{tool: call.Tool, retry: isRetry(call) && !verdict.Sandboxed}
	if r := verdict.Because[0].Rule; r != nil {
		key.rule = KeyOf(r)
	}
	switch {
	case fileTool(call.Tool) != "":
		key.tool, key.subject = fileTool(call.Tool), s.Short(path.Dir(fileOf(s, call)))+"/"
		if file := fileOf(s, call); config.Within(file, s.Dir) && !strings.Contains(file[len(s.Dir):], "/.") {
			key.subject = "./"
		}
	case call.Tool == "WebFetch":
		key.subject = hostOf(subjectOf(call))
	case call.Tool == "Bash":
		var jobs []string
		for _, c := range askingCommands(s, call, verdict) {
			if words := tidy.Prefix(c); words != nil {
				jobs = append(jobs, strings.Join(words, " "))
			} else if words := c.Core().Args(); len(words) > 1 && words[0] == "git" {
				jobs = append(jobs, "git "+words[1])
			} else {
				jobs = append(jobs, c.Core().Name())
			}
		}
		key.subject = strings.Join(slices.Compact(jobs), ", ")
	default:
		key.subject = subjectOf(call)
	}
	key.subject = label(s, key.subject)
	if g := p.prompts.add(key, 0, call); g.sample == nil && len(subjectOf(call)) <= maxSample {
		g.sample = sampleOf(call)
	}
}

// sampleOf copies a call without the long inputs that no decision turns on, such as a file's content.
func sampleOf(call *transcript.Call) *transcript.Call {
	sample, subject := *call, subjectOf(call)
	sample.Input = map[string]any{}
	for name, value := range call.Input {
		switch value := value.(type) {
		case bool, float64:
			sample.Input[name] = value
		case string:
			if value == subject || len(value) <= 100 {
				sample.Input[name] = value
			}
		}
	}
	return &sample
}

// askingCommands gives the commands of a line that would prompt on their own or, if none would, all.
func askingCommands(s *config.Settings, call *transcript.Call, verdict decide.Verdict) []shell.Command {
	all := commandsOf(s, call)
	var asking []shell.Command
	for i, part := range verdict.Parts {
		if part.Decision != decision.Allow && i < len(all) {
			asking = append(asking, all[i])
		}
	}
	if asking == nil {
		return all
	}
	return asking
}

// explain says why today's settings raise a group's prompts, and what would end them.
func (g *group[K]) explain(s *config.Settings) (cause, cure message.Message) {
	if g.sample == nil {
		return message.New("history.cause-long"), message.Message{}
	}
	verdict := judge(s, g.sample)
	first := verdict.Because[0]
	cause = message.New("history.cause", message.Part("reason", first.Message))
	switch {
	case g.refused == g.count:
		return cause, message.New("history.cure-refused")
	case isRetry(g.sample) && !verdict.Sandboxed:
		return message.New("history.cause-retry"), message.New("history.cure-retry")
	case first.Rule != nil && first.Rule.Effect == rule.Ask:
		return cause, message.New("history.cure-ask-rule", message.Text("place", placeOf(s, first.Source)))
	}
	for _, c := range cures(s, g.sample, verdict) {
		if after := amend.After(s, c.Edit); judge(after, g.sample).Decision == decision.Allow && len(check.Introduced(s, after)) == 0 {
			return cause, c.Title
		}
	}
	return cause, message.New("history.cure-none")
}

// cures lists the changes that might end a prompt, the narrowest first.
func cures(s *config.Settings, call *transcript.Call, verdict decide.Verdict) []amend.Change {
	local := amend.FirstFile(s, config.Local, config.User)
	if local == nil {
		return nil
	}
	var changes []amend.Change
	addRules := func(rules ...string) {
		if len(rules) > 0 && !slices.Contains(rules, "") {
			title := message.New("history.cure-rules", message.List("rules", message.Each(rules, message.Quoted)))
			changes = append(changes, amend.Change{Title: title, Edit: func(d *config.Draft) {
				for _, text := range rules {
					d.Append(local, amend.ListOf(rule.Allow), text)
				}
			}})
		}
	}
	allow := func(action, target string) {
		request := setup.Request{Action: action, Target: target}
		if change, err := setup.Allow(s, request); err == nil {
			change.Title = message.New("history.cure-command", message.Text("command", request.Command(s)))
			changes = append(changes, change)
		}
	}
	switch file := fileOf(s, call); {
	case call.Tool == "Bash":
		var rules []string
		for _, c := range askingCommands(s, call, verdict) {
			if rules = append(rules, ""); tidy.Prefix(c) != nil {
				rules[len(rules)-1] = example.CommandRule("Bash", strings.Join(tidy.Prefix(c), " ")+" *")
			}
		}
		addRules(slices.Compact(rules)...)
		if change, err := setup.Init(s, setup.InitOptions{AutoAllow: true}); err == nil {
			change.Title = message.New("history.cure-auto-allow")
			changes = append(changes, change)
		}
	case fileTool(call.Tool) == "Edit" && config.Within(file, s.Dir):
		addRules("Edit(./**)")
	case fileTool(call.Tool) == "Edit":
		allow("write", path.Dir(file))
		allow("write", file)
	case fileTool(call.Tool) == "Read":
		if !s.Disk.IsDir(file) && path.Dir(file) != s.Home {
			allow("read", path.Dir(file))
		}
		allow("read", file)
	case call.Tool == "WebFetch":
		allow("connect", hostOf(subjectOf(call)))
	default:
		addRules(example.RuleFor(s, local, decide.Call{Tool: call.Tool, Input: call.Input}))
	}
	return changes
}
