package check

import (
	"cmp"
	"slices"

	"sandline/policy/internal/decide"
	"sandline/policy/internal/outside"
	"sandline/policy/internal/ownfile"
	"sandline/policy/internal/reach"
	"sandline/policy/message"
)

func boundaryBreached() Check {
	return Check{ID: "boundary-breached", Level: Error, Summary: message.New("finding.boundary-breached"), run: (*pass).boundaryBreached}
}

// boundaryBreached judges what Claude Code would really load: a dropped file protects nothing.
func (p *pass) boundaryBreached() {
	for _, never := range ownfile.Of(p.actual).Nevers {
		question := reach.Question{Action: reach.Action(never.Verb), Target: never.Target}
		answer, err := reach.Ask(p.actual, question)
		if err != nil {
			p.report(never.Source, message.New("finding.never-unreadable", message.Part("cause", message.Of(err))))
			continue
		}
		if len(answer.Unprompted()) > 0 {
			p.openRoutes(never, question, answer)
		}
		p.pastTheRoutes(never, answer)
	}
}

func runReach(never ownfile.Never) message.Message {
	return message.New("finding.run-reach", message.Text("verb", never.Verb), message.Text("target", shorten(message.ShellWord(never.Target))))
}

func (p *pass) openRoutes(never ownfile.Never, question reach.Question, answer *reach.Answer) {
	open := answer.Unprompted()
	kinds := slices.CompactFunc(slices.Clone(open), func(a, b reach.Route) bool { return a.Kind == b.Kind })
	ways := message.Each(kinds, func(r reach.Route) message.Message { return r.Kind.Message() })
	var gate message.Message
	if easiest := answer.Widest(); easiest.Via != nil {
		gate = message.New("finding.breach-under", message.Part("extension", reach.Named(easiest.Via)))
	}
	var mode message.Message
	if decide.For(p.actual).StartsInAuto() && answer.Widest().Decision == decide.Classifier {
		mode = message.New("startmode.model-decides")
	} else if answer.Mode != defaultMode {
		mode = message.New("startmode.starts-in", message.Text("mode", answer.Mode))
	}
	f := p.report(never.Source, message.Join(breach(question, ways), gate, mode, runReach(never)))
	f.Value = never.Target
	if i := slices.IndexFunc(open, func(r reach.Route) bool { return r.Call.Tool != "" && r.Approver == nil }); i >= 0 {
		call := open[i].Call
		call.Via = viaOf(open[i].Via, open[i].Gate)
		f.Witness = witnessOf(call, open[i].Verdict)
	}
	for _, route := range open[:min(len(open), mostRelated)] {
		f.see(route.Source, message.New("finding.see-route", message.Part("way", route.Kind.Message())))
	}
	f.offer(p.closeRoutes(question.Action, answer))
}

// pastTheRoutes reports git's copy and whatever names the target from outside the sandbox. For a
// strict entry it reports all that runs there, and all that was not read.
func (p *pass) pastTheRoutes(never ownfile.Never, answer *reach.Answer) {
	var others []reach.Outsider
	for _, o := range answer.Outside() {
		switch {
		case o.Kind == reach.GitCopy && never.AcceptHistory.Set():
		case o.Kind == reach.GitCopy:
			f := p.report(never.Source, message.New("finding.git-has-copy", message.Code("target", never.Target), message.Code("command", o.Runs)))
			f.Value = "git:" + never.Target
			call := commandCall("Bash", o.Runs, answer.Mode)
			f.Witness = witnessOf(call, decide.For(p.actual).Decide(call))
		case o.NamesTarget:
			f := p.report(never.Source, message.New("finding.outsider-names", message.Code("command", o.Runs), message.Code("target", never.Target)))
			f.see(o.Source, message.New("finding.see-outsider")).Value = o.Runs
		default:
			others = append(others, o)
		}
	}
	if !never.Strict {
		return
	}
	if len(others) > 0 {
		names := message.Each(others, func(o reach.Outsider) message.Message { return message.Quoted(cmp.Or(o.Runs, o.Name)) })
		f := p.report(never.Source, message.Join(message.New("finding.strict-outside", message.ShortList("things", names), message.Code("target", never.Target)), runReach(never)))
		f.Value = "strict:" + never.Target
		for _, o := range others[:min(len(others), mostRelated)] {
			f.see(o.Source, message.New("finding.see-beyond"))
		}
	}
	for _, unread := range reach.Unread(p.actual) {
		if outside.WhyAccepted(p.actual, unread) != "" {
			continue
		}
		f := p.report(never.Source, message.Join(message.New("finding.strict-unread"), unread.Why))
		f.causedBy("unread").Value = "unread:" + never.Target
	}
}

func breach(q reach.Question, ways []message.Message) message.Message {
	switch q.Action {
	case reach.Read:
		return message.New("finding.can-read", message.Code("target", q.Target), message.ShortList("ways", ways))
	case reach.Write:
		return message.New("finding.can-write", message.Code("target", q.Target), message.ShortList("ways", ways))
	}
	return message.New("finding.can-connect", message.Code("target", q.Target), message.ShortList("ways", ways))
}
