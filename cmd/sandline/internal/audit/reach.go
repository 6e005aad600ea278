package audit

import (
	"fmt"
	"slices"
	"strings"

	"sandline/policy"
	"sandline/policy/message"
)

// Unprompted counts the routes that need no person's approval.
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
	target := message.Escape(v.short(found.Target))
	if found.Folder {
		target = "what is in " + target
	}
	if action == "connect" {
		action = "connect to"
	}
	fmt.Fprintf(&b, "%s %s\n\n", v.Style.Bold("Routes to "+action+" "+target), v.Style.Dim("("+found.Mode+" mode)"))
	const mostOfAKind = 5
	seen := map[string]int{}
	for i, route := range found.Routes {
		if seen[route.Kind]++; seen[route.Kind] <= mostOfAKind {
			v.writeRoute(&b, route)
		} else if i+1 == len(found.Routes) || found.Routes[i+1].Kind != route.Kind {
			fmt.Fprintf(&b, "%s and %d more of this kind; --json lists them\n", indent, seen[route.Kind]-mostOfAKind)
		}
	}
	if len(found.Outside) > 0 {
		fmt.Fprintf(&b, "\n%s\n", v.Style.Bold("Outside these limits"))
	}
	for _, o := range found.Outside {
		text := strings.TrimSuffix(o.Name+": "+o.Runs, ": ")
		switch o.Kind {
		case "command":
			text = "`" + o.Runs + "` runs unasked, and sandline does not know what it can do"
		case "git-copy":
			text = "git keeps a copy, which `" + o.Runs + "` reads unasked"
		}
		fmt.Fprintf(&b, "  %-10s %s%s\n", o.Kind, message.Escape(text), v.place(o.Location, ""))
	}
	fmt.Fprintf(&b, "\n%s\n", v.Style.Bold(conclusion(found)))
	for _, caveat := range found.Caveats {
		fmt.Fprintln(&b, message.Escape(caveat))
	}
	return b.String()
}

const indent = "            "

func (v View) writeRoute(b *strings.Builder, route policy.Route) {
	paint := v.Style.Red
	switch route.Status {
	case "blocked":
		paint = v.Style.Green
	case "prompts":
		paint = v.Style.Yellow
	}
	fmt.Fprintf(b, "  %s %s\n", paint(fmt.Sprintf("%-10s", route.Status)), v.Style.Bold(routeName(route.Kind)))
	fmt.Fprintf(b, "%s %s%s\n", indent, message.Escape(route.Source.Rule), v.place(route.Source.Location, ""))
	if route.Witness != nil {
		fmt.Fprintf(b, "%s %s\n", indent, v.Style.Blue(describe(route.Witness)))
	}
}

func routeName(kind string) string {
	switch kind {
	case "file-tool":
		return "file tools"
	case "web-fetch":
		return "WebFetch"
	case "no-sandbox":
		return "command, with no sandbox"
	}
	return strings.ReplaceAll(kind, "-", " ")
}

// conclusion never says that nothing can get there while something stands outside the limits.
func conclusion(found policy.Reach) string {
	var text string
	switch open := routesThat(found, "open"); {
	case open > 0:
		return "Open: " + count(open, "route") + " with no prompt."
	case Unprompted(found) > 0:
		return "No person is asked: auto mode's model decides."
	case routesThat(found, "prompts") > 0:
		text = "Each of these routes is blocked or needs a person's approval"
	default:
		text = "Each of these routes is blocked"
	}
	if len(found.Outside) > 0 {
		return text + ", but what is listed as outside could still get there."
	}
	return text + "."
}

type jsonRoute struct {
	Route   string `json:"route"`
	Status  string `json:"status"`
	Subject string `json:"subject,omitempty"`
	Because string `json:"because"`
	jsonPlace
	Witness *jsonWitness `json:"witness,omitempty"`
}

type jsonOutsider struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	Runs string `json:"runs,omitempty"`
	jsonPlace
}

// ReachJSON gives the value that --json prints.
func (v View) ReachJSON(action string, found policy.Reach) any {
	routes, outsiders := []jsonRoute{}, []jsonOutsider{}
	for _, r := range found.Routes {
		routes = append(routes, jsonRoute{r.Kind, r.Status, r.Subject, r.Source.Rule, v.jsonPlace(r.Source.Location), witnessJSON(r.Witness)})
	}
	for _, o := range found.Outside {
		outsiders = append(outsiders, jsonOutsider{o.Kind, o.Name, o.Runs, v.jsonPlace(o.Location)})
	}
	return struct {
		Version int            `json:"version"`
		Action  string         `json:"action"`
		Target  string         `json:"target"`
		Folder  bool           `json:"folder"`
		Mode    string         `json:"mode"`
		Open    bool           `json:"open"`
		Routes  []jsonRoute    `json:"routes"`
		Outside []jsonOutsider `json:"outside"`
		Caveats []string       `json:"caveats"`
	}{1, action, found.Target, found.Folder, found.Mode, Unprompted(found) > 0, routes, outsiders, append([]string{}, found.Caveats...)}
}
