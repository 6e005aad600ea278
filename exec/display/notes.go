package display

import (
	"cmp"
	"time"

	"sandline/exec/event"
	"sandline/policy/message"
)

// At most maxExplanations notes about blocks appear in one period.
const (
	explanationPeriod = 30 * time.Second
	maxExplanations   = 12
)

// Notes gives a listener that shows notes and explains blocks, each in one line that is safe to
// print on a terminal. It speaks once about a topic, and cuts a flood short.
func Notes(p message.Printer, show func(line string)) func(event.Event) {
	explained := seen[string]{}
	var periodStart time.Time
	inPeriod := 0
	return func(e event.Event) {
		if e.Kind != event.Note && (!e.Blocked || e.Harmless) {
			return
		}
		topic := Topic(e)
		if topic == "" {
			show(p.Escaped(e.Text))
			return
		}
		if explained[topic] {
			return
		}
		if e.Time.Sub(periodStart) > explanationPeriod {
			periodStart, inPeriod = e.Time, 0
		}
		switch inPeriod++; {
		case inPeriod <= maxExplanations:
			explained.add(topic)
			show(p.Escaped(e.Text))
		case inPeriod == maxExplanations+1:
			show(p.Escaped(message.New("run.too-many-blocks")))
		}
	}
}

// Topic is equal for events that need one explanation, such as blocks that one grant would end.
func Topic(e event.Event) string {
	switch {
	case !e.Blocked || e.Topic != "":
		return e.Topic
	case e.Allow != "":
		return string(e.Kind) + " " + e.Allow
	}
	return cmp.Or(e.Path, e.Text.String())
}
