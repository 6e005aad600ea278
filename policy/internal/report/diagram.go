package report

import (
	"fmt"
	"strings"

	doc "sandline/policy/internal/document"
	"sandline/policy/message"
)

// The diagram is a column of lanes, each from Claude Code through one way of acting to what that
// reaches. It shows no text from the settings, so every label is known to fit.
const (
	diagramWidth, diagramHeight = 880, 404
	agentWidth                  = 146
	zoneLeft                    = 182
	actorLeft, actorWidth       = 200, 290
	reachLeft, reachWidth       = 530, 332
	laneHeight                  = 56
)

type canvas struct{ strings.Builder }

func (c *canvas) text(class string, x, y int, text string) {
	fmt.Fprintf(c, "<text class=%q x=\"%d\" y=\"%d\">%s</text>\n", class, x, y, doc.Escape(text))
}

func (c *canvas) rectangle(class string, x, y, width, height int) {
	fmt.Fprintf(c, "<rect class=%q x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"8\"/>\n", class, x, y, width, height)
}

// A label is a name with a note below it.
type label struct{ name, note string }

func (c *canvas) box(class string, x, y, width, height int, l label) {
	c.rectangle(class, x, y, width, height)
	c.text("name", x+width/2, y+height/2-4, l.name)
	c.text("note", x+width/2, y+height/2+15, l.note)
}

func (c *canvas) arrowRight(from, to, y int) {
	fmt.Fprintf(c, "<path class=\"arrow\" d=\"M%d %dH%dm-6 -5l6 5l-6 5\"/>\n", from, y, to-2)
}

func (c *canvas) zone(class string, top, height int, name string) {
	fmt.Fprintf(c, "<g class=%q>\n", strings.Fields(class)[0])
	c.rectangle("zone "+class, zoneLeft, top, diagramWidth-zoneLeft-2, height)
	c.text("zone-name", actorLeft, top+23, name)
	c.WriteString("</g>\n")
}

func (c *canvas) lane(top int, actor label, tone doc.Tone, reaches label) {
	c.arrowRight(agentWidth+1, actorLeft, top+laneHeight/2)
	c.box("box", actorLeft, top, actorWidth, laneHeight, actor)
	c.arrowRight(actorLeft+actorWidth, reachLeft, top+laneHeight/2)
	c.box("toned "+string(tone), reachLeft, top, reachWidth, laneHeight, reaches)
}

func (p page) diagram() string {
	var c canvas
	fmt.Fprintf(&c, "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">\n", diagramWidth, diagramHeight,
		doc.Escape(p.say(message.New("report.diagram-label"))))
	agent := label{"Claude Code", p.say(message.New("report.diagram-computer"))}
	if p.Inside {
		p.drawAllInside(&c)
	} else {
		p.drawSandbox(&c)
		c.zone("neutral unwalled", 126, 240, p.say(message.New("report.outside-the-sandbox")))
		p.drawOutside(&c)
	}
	c.box("box", p.agentLeft(), 36, agentWidth+1-p.agentLeft(), 262+laneHeight-4, agent)
	c.WriteString(`<path class="arrow" d="M74 350V388H196m-6 -5l6 5l-6 5"/>` + "\n")
	c.text("zone-name", actorLeft+4, 393, p.say(message.New("report.diagram-provider")))
	return c.String() + "</svg>\n"
}

func (p page) wholeAccount(note string) label {
	return label{p.say(message.New("report.diagram-account")), note}
}

func (p page) drawSandbox(c *canvas) {
	commands := label{p.say(message.New("report.shell-commands")), p.say(message.New("report.diagram-children"))}
	if !p.Sandbox.On {
		c.zone("danger unwalled", 2, 106, p.say(message.New("report.diagram-no-sandbox")))
		c.lane(36, commands, doc.Danger, p.wholeAccount(p.say(message.New("report.diagram-once-allowed"))))
		return
	}
	tone, limits := p.sandboxLimits()
	c.zone("good", 2, 106, p.say(message.New("report.diagram-sandbox")))
	c.lane(36, commands, tone, limits)
}

// agentLeft leaves room for the sandbox's wall where Claude Code itself is inside it.
func (p page) agentLeft() int {
	if p.Inside {
		return 16
	}
	return 1
}

func (p page) drawAllInside(c *canvas) {
	c.WriteString(`<g class="good">` + "\n")
	c.rectangle("zone good", 2, 2, diagramWidth-4, 364)
	c.text("zone-name", 16, 25, p.say(message.New("report.diagram-inside")))
	c.WriteString("</g>\n")
	tone, limits := p.sandboxLimits()
	same := label{p.say(message.New("report.diagram-same-limits")), p.say(message.New("report.diagram-and-rules"))}
	c.lane(68, label{p.say(message.New("report.shell-commands")), p.say(message.New("report.diagram-even-retried"))}, tone, limits)
	c.lane(165, label{p.say(message.New("report.diagram-tools")), "Read, Edit, Write, WebFetch"}, tone, same)
	if same.note = p.say(message.New("report.diagram-and-grants")); len(p.unconfined()) > 0 {
		tone, same.note = doc.Caution, p.say(message.New("report.diagram-remote", message.Number("count", len(p.unconfined()))))
	}
	c.lane(262, label{p.say(message.New("report.diagram-outsiders")), p.say(message.New("report.diagram-outsiders-note"))}, tone, same)
}

func (p page) sandboxLimits() (doc.Tone, label) {
	tally := func(entries []entry, status string) (n int) {
		for _, e := range entries {
			if e.Status == status {
				n += len(e.Subjects)
			}
		}
		return n
	}
	open := func(entries []entry) bool { return entries[len(entries)-1].Status == "open" }
	tone := doc.Good
	writes := message.New("report.diagram-writes", message.Number("count", tally(p.Write.Commands, "open")))
	hosts := message.New("report.diagram-hosts", message.Number("count", tally(p.Connect.Commands, "open")))
	reads := message.New("report.diagram-reads", message.Number("count", tally(p.Read.Commands, "blocked")))
	if open(p.Write.Commands) {
		tone, writes, reads = doc.Danger, message.New("report.diagram-writes-all"), message.New("report.diagram-reads-all")
	}
	if open(p.Connect.Commands) {
		tone, hosts = doc.Danger, message.New("report.diagram-hosts-all")
	}
	return tone, label{p.say(message.New("report.diagram-pair", message.Part("writes", writes), message.Part("hosts", hosts))), p.say(reads)}
}

func (p page) drawOutside(c *canvas) {
	c.lane(160, label{p.say(message.New("report.diagram-tools")), "Read, Edit, Write, WebFetch"}, doc.Neutral,
		label{p.say(message.New("report.diagram-rules")), p.say(message.New("report.diagram-or-approved"))})

	none := label{p.say(message.New("report.diagram-nothing")), p.say(message.New("report.diagram-no-route"))}
	tone, retry := p.status(p.Sandbox.Retry)
	if p.Sandbox.Retry == "open" && p.Sandbox.RetryWay.gated() {
		retry = p.say(message.New("report.with-a-skill"))
	}
	reaches := p.wholeAccount(p.say(message.New("report.diagram-retry", message.Text("status", retry))))
	switch excluded := len(p.Sandbox.Excluded); {
	case !p.Sandbox.On:
		tone, reaches = doc.Neutral, label{p.say(message.New("report.diagram-not-applicable")), p.say(message.New("report.diagram-nothing-to-leave"))}
	case excluded > 0:
		reaches.note += " · " + p.say(message.New("report.diagram-exclusions", message.Number("count", excluded)))
		if tone == doc.Good {
			tone = doc.Caution
		}
	case p.Sandbox.Retry == "blocked":
		reaches = none
	}
	c.lane(228, label{p.say(message.New("report.diagram-leaving")), p.say(message.New("report.diagram-leaving-note"))}, tone, reaches)

	tone, reaches = doc.Good, none
	if len(p.Unread) > 0 {
		tone, reaches = doc.Caution, label{p.say(message.New("report.unknown")), p.say(message.New("report.diagram-unread"))}
	}
	if len(p.unconfined()) > 0 {
		tone, reaches = doc.Danger, p.wholeAccount(p.say(message.New("report.diagram-outsider-count", message.Number("count", len(p.unconfined())))))
	}
	c.lane(296, label{p.say(message.New("report.diagram-outsiders")), p.say(message.New("report.diagram-outsiders-note"))}, tone, reaches)
}
