package check

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/program"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/shell"
	"sandline/policy/message"
)

func riskyWorkflow() Check {
	return Check{ID: "risky-workflow", Level: Warning, Summary: message.New("finding.risky-workflow"), run: (*pass).riskyWorkflow}
}

func (p *pass) riskyWorkflow() {
	for _, w := range p.Workflows() {
		i := slices.IndexFunc(w.Events, func(event config.Value) bool { return carriesOutsidersText(event.Text()) })
		if i < 0 {
			continue
		}
		event, gated := w.Events[i], isGated(w)
		ci := newPass(p.actual.StartedWith(w.Flags))
		for _, hazard := range ci.hazardsIn(w.At) {
			says := message.New("finding.workflow-open", message.Code("event", event.Text()), message.Code("grant", hazard.grant), message.Part("power", hazard.power))
			if gated {
				says = message.New("finding.workflow-gated", message.Code("event", event.Text()), message.Code("grant", hazard.grant), message.Part("power", hazard.power))
			} else if label := formLabelIn(w); label != "" {
				says = message.Join(says, message.New("misread.form-label", message.Code("label", label)))
			}
			f := p.report(hazard.at, says).causedBy(w.At.File.Path).see(event, message.New("finding.see-event"))
			if f.Value = hazard.grant; gated {
				f.as(Info)
			} else if w.Outsiders.Set() {
				f.see(w.Outsiders, message.New("finding.see-outsiders")).
					offer(removal(w.Outsiders).titled(message.New("findingfix.remove-outsiders", message.Text("input", w.Outsiders.Name()))))
			}
		}
	}
}

// carriesOutsidersText leaves out pull_request, since a fork's run gets no secrets and so no Claude.
func carriesOutsidersText(event string) bool {
	return shell.OneOf(event, "issues", "issue_comment", "pull_request_target", "pull_request_review",
		"pull_request_review_comment", "discussion", "discussion_comment", "commit_comment")
}

// isGated reports whether it takes someone whom the repository trusts to start the step.
func isGated(w *config.Workflow) bool {
	if w.Action == "claude-code-action" && !w.AdmitsAnyone() || w.Job.Get("environment") != nil {
		return true
	}
	condition := w.Job.Get("if").Text() + " " + w.Step.Get("if").Text()
	checks := []string{"author_association", "actor ==", "login ==", "permission", "authorized", "head.repo.full_name ==", "head.repo.fork"}
	if formLabelIn(w) == "" {
		checks = append(checks, "label.name", "labels.*.name")
	}
	return slices.ContainsFunc(checks, func(check string) bool { return strings.Contains(condition, check) })
}

// formLabelIn gives a label that a step's conditions ask for, and that anyone can get by filling in a form.
func formLabelIn(w *config.Workflow) string {
	if !slices.ContainsFunc(w.Events, func(event config.Value) bool {
		return strings.HasPrefix(event.Text(), "issue") || strings.HasPrefix(event.Text(), "discussion")
	}) {
		return ""
	}
	condition := strings.ToLower(w.Job.Get("if").Text() + " " + w.Step.Get("if").Text())
	for _, label := range w.FormLabels {
		if name := strings.ToLower(label); strings.Contains(condition, "'"+name+"'") || strings.Contains(condition, `"`+name+`"`) {
			return label
		}
	}
	return ""
}

type workflowHazard struct {
	at    config.Value
	grant string
	power message.Message
}

// hazardsIn lists what the flags of one start hand over. A sandbox does not settle it, since a
// command in one still sees the job's variables. Tools for files are left out: changing the checkout
// is what such a job is for.
func (p *pass) hazardsIn(start config.Value) (hazards []workflowHazard) {
	add := func(at config.Value, grant string, power message.Message) {
		if !at.Set() || at.File.Path != start.File.Path {
			at = start
		}
		hazards = append(hazards, workflowHazard{at, grant, power})
	}
	anyCommand := message.New("finding.power-ci-command")
	if mode, source := p.engine.ChosenMode(); mode == bypass && (p.try(commandCall("Bash", "python3 -c 'print(1)'", bypass)).allowed() || p.try(fetchCall(bypass)).allowed()) {
		add(source, source.Text(), anyCommand)
		return hazards
	}
	for _, r := range p.Rules(rule.Allow) {
		if r.Source.File.Kind == config.SettingsFile && r.Source.File.Scope != config.Flag || !rule.IsShell(r.Tool) && r.Tool != "WebFetch" {
			continue
		}
		call, power := p.broadUse(allowance{Rule: r})
		if r.Kind == rule.WholeTool && rule.IsShell(r.Tool) || r.Kind == rule.OnCommand && p.worstOf(allowance{Rule: r}).Power >= program.Code {
			power = anyCommand
		}
		if call.Tool != "" && p.try(call).allowed() {
			add(r.Source, r.Text, power)
		}
	}
	return hazards
}
