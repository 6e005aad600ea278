package check

import (
	"sandline/policy/internal/config"
	"sandline/policy/internal/redundant"
	"sandline/policy/message"
)

func redundantRule() Check {
	return Check{ID: "redundant-rule", Level: Info, Summary: message.New("tidy.check"), run: (*pass).redundantRule}
}

func (p *pass) redundantRule() {
	for _, r := range redundant.Rules(p.Settings) {
		if r.By != nil && r.By.Text == r.Text && r.By.Source.File == r.Source.File {
			continue // shadowed-rule reports repeats
		}
		f := p.report(r.Source, message.New("tidy.finding", message.Code("rule", r.Text), message.Part("why", r.Why))).alike()
		if r.By != nil {
			f.see(r.By.Source, message.New("tidy.see-broader"))
		}
		// Not safe: it neither tightens nor repairs, and what is gone may come back.
		f.offer(Fix{ID: "remove", Title: message.New("tidy.remove"), Change: func(d *config.Draft) { d.Remove(r.Source) }})
	}
}
