package history

import (
	"slices"

	"sandline/policy/internal/transcript"
	"sandline/policy/record"
)

// reachesProject reports whether a call names a part of the project, or searches a folder that holds it.
func (p *replay) reachesProject(call *transcript.Call) bool {
	s := p.today
	tops, commands := transcript.Tops(s), commandsOf(s, call)
	return slices.ContainsFunc(slices.Concat(mentionsIn(s, call, commands, "read"), mentionsIn(s, call, commands, "write")), func(m mention) bool {
		return transcript.InProject(tops, m.name) || transcript.InProject(tops, m.resolved) || call.Tool == "Grep" && transcript.Holds(m.resolved, tops)
	})
}

// otherSessions are the confined sessions of other projects. They are read only if a conversation
// comes from one, lest it be taken for unconfined.
type otherSessions struct {
	listed         []*record.Listed
	byConversation map[string][]*record.Listed
	taken          map[*record.Listed]bool
}

func (p *replay) noteVisit(conversation string, options Options) {
	o := &p.others
	if o.taken == nil {
		o.byConversation, o.taken = map[string][]*record.Listed{}, map[*record.Listed]bool{}
		for _, listed := range o.listed {
			// Damage is reported if the session is taken. Otherwise its calls count as not confined.
			_ = record.ReadSession(RecordFolder(p.today), listed, func(e *record.Entry) {
				if e.Kind == record.Conversation {
					o.byConversation[e.ID] = append(o.byConversation[e.ID], listed)
				}
			})
		}
	}
	for _, listed := range o.byConversation[conversation] {
		if !o.taken[listed] {
			o.taken[listed] = true
			p.readSession(listed, options)
		}
	}
}
