package audit

import (
	"fmt"
	"slices"
	"strings"

	"sandline/policy"
	"sandline/policy/message"
)

// Unprompted counts the routes on which nobody is asked about the call itself.
func Unprompted(found policy.Reach) int { return routesThat(found, "open", "classifier") }

func routesThat(found policy.Reach, statuses ...string) (n int) {
	for _, route := range found.Routes {
		if slices.Contains(statuses, route.Status) {
			n++
		}
	}
	return n
}

// ReachText lays out the routes for a terminal.
func (v View) ReachText(action string, found policy.Reach) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s %s\n\n", v.Style.Bold(v.say(v.question(action, found))), v.mode(found.Mode))
	const mostOfAKind = 5
	seen := map[string]int{}
	for i, route := range found.Routes {
		if seen[route.Kind]++; seen[route.Kind] <= mostOfAKind {
			v.writeRoute(&b, route)
		} else if i+1 == len(found.Routes) || found.Routes[i+1].Kind != route.Kind {
			v.row(&b, unpainted, "", v.say(message.New("audit.more-routes", message.Number("count", seen[route.Kind]-mostOfAKind))))
		}
	}
	if len(found.Outside) > 0 {
		fmt.Fprintf(&b, "\n%s\n", v.Style.Bold(v.say(message.New("audit.outside"))))
	}
	v.writeOutsiders(&b, found.Outside)
	if len(found.Unread) > 0 {
		b.WriteByte('\n')
	}
	v.writeUnread(&b, found.Unread)
	fmt.Fprintf(&b, "\n%s\n", v.Style.Bold(v.say(message.Join(conclusion(found), doubt(found)))))
	for _, caveat := range found.Caveats {
		fmt.Fprintln(&b, message.Escape(caveat))
	}
	return b.String()
}

func (v View) writeOutsiders(b *strings.Builder, outsiders []policy.Outsider) {
	const mostCommands = 8 // of those that skills allow, which can be hundreds
	commands := 0
	for _, o := range outsiders {
		text, remark := message.Verbatim(strings.TrimSuffix(o.Name+": "+o.Runs, ": ")), message.Message{}
		switch o.Kind {
		case "command":
			if o.Via != "" {
				commands++
			}
			if o.Via != "" && commands > mostCommands {
				continue
			}
			text = message.New("audit.unknown-command", message.Text("command", o.Runs))
		case "git-copy":
			text = message.New("audit.git-copy", message.Text("command", o.Runs))
		case "git-hook":
			text = message.New("audit.git-hook", message.Text("key", o.Name), message.Text("path", o.Runs))
		case "workflow":
			text = message.New("audit.workflow", message.Text("job", o.Name), message.Text("call", o.Runs))
		}
		if o.NamesTarget {
			remark = message.New("audit.names-target")
		} else if o.Confined {
			remark = message.New("audit.confined")
		}
		v.row(b, unpainted, v.say(message.Keyed("labels", o.Kind)), v.say(text)+v.place(o.Location), message.Escape(o.Condition), v.say(remark))
	}
	if commands > mostCommands {
		v.row(b, unpainted, "", v.say(message.New("audit.more-commands", message.Number("count", commands-mostCommands))))
	}
}

func (v View) question(action string, found policy.Reach) message.Message {
	target := message.Verbatim(v.short(found.Target))
	if found.Folder {
		target = message.New("audit.contents", message.Part("folder", target))
	}
	switch action {
	case "read":
		return message.New("audit.routes-read", message.Part("target", target))
	case "write":
		return message.New("audit.routes-write", message.Part("target", target))
	}
	return message.New("audit.routes-connect", message.Part("target", target))
}

func (v View) writeRoute(b *strings.Builder, route policy.Route) {
	paint := v.Style.Red
	switch route.Status {
	case "blocked":
		paint = v.Style.Green
	case "prompts":
		paint = v.Style.Yellow
	}
	v.row(b, paint, v.say(message.Keyed("labels", route.Status)), v.Style.Bold(v.say(message.Keyed("labels", route.Kind)))+v.aside(route.Release),
		message.Escape(route.Condition), message.Escape(route.Source.Rule)+v.place(route.Source.Location), v.call(route.Witness))
}

// conclusion never says that nothing can get there while something stands outside the limits.
func conclusion(found policy.Reach) message.Message {
	prompts, outsiders := routesThat(found, "prompts") > 0, len(found.Outside) > 0
	gated := 0
	for _, route := range found.Routes {
		if route.Status == "open" && route.Via != "" && route.Takes != "no-prompt" {
			gated++
		}
	}
	switch open := routesThat(found, "open") - gated; {
	case open > 0 && gated > 0:
		return message.New("audit.open-and-gated", message.Number("count", open), message.Number("gated", gated))
	case open > 0:
		return message.New("audit.open", message.Number("count", open))
	case gated > 0:
		return message.New("audit.gated", message.Number("count", gated))
	case Unprompted(found) > 0:
		return message.New("audit.classifier")
	case prompts && outsiders:
		return message.New("audit.prompts-but-outside")
	case prompts:
		return message.New("audit.prompts")
	case outsiders:
		return message.New("audit.blocked-but-outside")
	}
	return message.New("audit.blocked")
}

// doubt keeps a conclusion from standing as an all-clear over what was not read.
func doubt(found policy.Reach) message.Message {
	if len(found.Unread) == 0 || Unprompted(found) > 0 {
		return message.Message{}
	}
	return message.New("audit.unread-could-open")
}

type jsonRoute struct {
	Route   string `json:"route"`
	Status  string `json:"status"`
	Subject string `json:"subject,omitempty"`
	Because string `json:"because"`
	jsonPlace
	Witness *jsonWitness `json:"witness,omitempty"`
	jsonWay
	Release string `json:"release,omitempty"`
}

type jsonOutsider struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	Runs string `json:"runs,omitempty"`
	jsonPlace
	jsonWay
	Confined    bool `json:"confined,omitempty"`
	NamesTarget bool `json:"namesTarget,omitempty"`
}

// ReachJSON gives the value that --json prints.
func (v View) ReachJSON(action string, found policy.Reach) any {
	routes, outsiders := []jsonRoute{}, []jsonOutsider{}
	for _, r := range found.Routes {
		routes = append(routes, jsonRoute{r.Kind, r.Status, r.Subject, r.Source.Rule, v.jsonPlace(r.Source.Location), witnessJSON(r.Witness), wayJSON(r.Way), r.Release})
	}
	for _, o := range found.Outside {
		outsiders = append(outsiders, jsonOutsider{o.Kind, o.Name, o.Runs, v.jsonPlace(o.Location), wayJSON(o.Way), o.Confined, o.NamesTarget})
	}
	return struct {
		Version    int            `json:"version"`
		Action     string         `json:"action"`
		Target     string         `json:"target"`
		Folder     bool           `json:"folder"`
		Mode       string         `json:"mode"`
		Open       bool           `json:"open"`
		Routes     []jsonRoute    `json:"routes"`
		Outside    []jsonOutsider `json:"outside"`
		Caveats    []string       `json:"caveats"`
		Unread     []jsonUnread   `json:"unread"`
		ClaudeCode string         `json:"claudeCode"`
	}{1, action, found.Target, found.Folder, found.Mode, Unprompted(found) > 0, routes, outsiders, append([]string{}, found.Caveats...), v.unreadJSON(found.Unread), found.ClaudeCode}
}
