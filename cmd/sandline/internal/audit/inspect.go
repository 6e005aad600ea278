package audit

import (
	"fmt"
	"slices"
	"strings"

	"sandline/policy"
	"sandline/policy/message"
)

// Unasked counts what gets outside the sandbox with nobody's approval but trust.
func Unasked(found policy.Inspection) (all, beforeTrust int) {
	for _, e := range found.Entries {
		if e.Unasked {
			all++
		}
		if e.Unasked && !e.NeedsTrust {
			beforeTrust++
		}
	}
	return all, beforeTrust
}

// InspectionText lays out an inspection for a terminal: the verdict, the warnings, and then what they rest on.
func (v View) InspectionText(found policy.Inspection, all bool) string {
	var b strings.Builder
	fmt.Fprintln(&b, v.Style.Bold(v.say(verdictOn(found))))
	for _, note := range found.Notes {
		fmt.Fprintln(&b, message.Escape(note))
	}
	if len(found.Findings) > 0 {
		fmt.Fprintf(&b, "\n%s\n", v.Style.Bold(v.say(message.New("inspect.findings"))))
	}
	for _, f := range found.Findings {
		fmt.Fprintf(&b, "  %s%s\n", message.Escape(f.Message), v.aside(f.Check+", "+v.line(f.Location)))
	}
	if len(found.Unread) > 0 {
		b.WriteByte('\n')
	}
	v.writeUnread(&b, found.Unread)
	for _, needsTrust := range []bool{false, true} {
		title := message.New("inspect.before-trust")
		if needsTrust {
			title = message.New("inspect.after-trust")
		}
		fmt.Fprintf(&b, "\n%s\n", v.Style.Bold(v.say(title)))
		v.writeEntries(&b, slices.DeleteFunc(slices.Clone(found.Entries), func(e policy.InspectionEntry) bool { return e.NeedsTrust != needsTrust }), all)
	}
	return b.String()
}

// mostInFull is how many of a kind are worth a row each.
const mostInFull = 3

// writeEntries sums up what many skills allow alike, unless all is set.
func (v View) writeEntries(b *strings.Builder, entries []policy.InspectionEntry, all bool) {
	if len(entries) == 0 {
		fmt.Fprintln(b, " ", v.say(message.New("inspect.nothing")))
	}
	alike := map[summary][]policy.InspectionEntry{}
	for _, e := range entries {
		if key, sums := summaryOf(e); sums && !all {
			alike[key] = append(alike[key], e)
		}
	}
	for i, e := range entries {
		if key, sums := summaryOf(e); sums && len(alike[key]) > mostInFull {
			if alike[key][0].Location == e.Location {
				v.writeSummary(b, alike[key])
			}
			continue
		}
		if i+1 < len(entries) && entries[i+1].Remark == e.Remark && (e.Kind == "mcp-server" || e.Kind == "workflow") {
			e.Remark = "" // the last of a run carries it for all
		}
		v.writeEntry(b, e)
	}
}

// A summary is what entries must share to be given one row.
type summary struct {
	kind, name string
	outside    bool
}

// summaryOf is false for whatever gets outside unasked, or runs there, which is always shown in full.
func summaryOf(e policy.InspectionEntry) (key summary, sums bool) {
	return summary{e.Kind, e.Name, e.Outside}, e.Via != "" && !e.Unasked && len(e.Lines) == 0 && (!e.Outside || e.Kind == "grant")
}

func (v View) writeSummary(b *strings.Builder, entries []policy.InspectionEntry) {
	sum := policy.InspectionEntry{Kind: entries[0].Kind, Name: entries[0].Name, Outside: entries[0].Outside}
	var names []string
	for _, e := range entries {
		_, name, _ := strings.Cut(e.Via, ":")
		names, sum.Subjects = append(names, name), append(sum.Subjects, e.Subjects...)
	}
	names, sum.Subjects = slices.Compact(names), slices.Compact(slices.Sorted(slices.Values(sum.Subjects)))
	sum.Condition = v.Printer.Text(message.New("inspect.under-many", message.ShortList("names", message.Each(names, message.Quoted))))
	if sum.Outside {
		sum.Remark = v.Printer.Text(message.New("inspect.broad-once-approved"))
	}
	v.writeEntry(b, sum)
}

func (v View) writeEntry(b *strings.Builder, e policy.InspectionEntry) {
	const mostSubjects, mostLines, longestLine = 8, 3, 160
	paint, subjects := unpainted, message.Each(e.Subjects, message.Verbatim)
	if e.Unasked {
		paint = v.Style.Red
	} else if e.Outside {
		paint = v.Style.Yellow
	}
	// What gets outside is never cut short, since the rest could be the point.
	if more := len(subjects) - mostSubjects; more > 1 && !e.Outside {
		subjects = append(subjects[:mostSubjects], message.New("inspect.more", message.Number("count", more)))
	}
	var texts []string
	for _, subject := range subjects {
		texts = append(texts, v.say(subject))
	}
	text := strings.Join(texts, ", ")
	if e.Name != "" {
		text = strings.TrimSuffix(message.Escape(e.Name)+": "+text, ": ")
	}
	lines := []string{text + v.place(e.Location)}
	if len(e.Subjects) == 1 && strings.Contains(e.Subjects[0], "\n") {
		// The bar keeps a script's lines from passing for ours.
		lines[0] = message.Escape(e.Name) + v.place(e.Location)
		for _, line := range message.EscapeLines(strings.ReplaceAll(e.Subjects[0], "\r\n", "\n"), "  ") {
			lines = append(lines, v.Style.Dim("|")+" "+line)
		}
	}
	lines = append(lines, message.Escape(e.Condition), message.Escape(e.Remark))
	for _, line := range e.Lines[:min(len(e.Lines), mostLines)] {
		lines = append(lines, v.Style.Dim(message.Escape(v.line(line.Location))+":")+" "+v.Style.Blue(message.Escape(message.Clip(line.Rule, longestLine))))
	}
	if more := len(e.Lines) - mostLines; more > 0 {
		lines = append(lines, v.Style.Dim(v.say(message.New("inspect.more-lines", message.Number("count", more)))))
	}
	v.row(b, paint, v.say(message.Keyed("labels", e.Kind)), lines...)
}

func verdictOn(found policy.Inspection) message.Message {
	var doubt message.Message
	if len(found.Unread) > 0 {
		doubt = message.New("inspect.unread")
	}
	switch all, early := Unasked(found); {
	case early > 0:
		return message.New("inspect.unasked-early", message.Number("count", all), message.Number("early", early))
	case all > 0:
		return message.New("inspect.unasked", message.Number("count", all))
	case len(found.Entries) > 0:
		return message.Join(message.New("inspect.only-grants"), doubt)
	case len(found.Unread) > 0:
		return message.Join(message.New("inspect.none-found"), doubt)
	}
	return message.New("inspect.clean")
}

type jsonEntry struct {
	Kind     string   `json:"kind"`
	Name     string   `json:"name,omitempty"`
	Subjects []string `json:"subjects,omitempty"`
	jsonPlace
	jsonWay
	NeedsTrust bool       `json:"needsTrust"`
	Outside    bool       `json:"outside"`
	Unasked    bool       `json:"unasked"`
	Lines      []jsonLine `json:"lines,omitempty"`
}

type jsonLine struct {
	Text string `json:"text"`
	jsonPlace
}

type jsonWarning struct {
	Check   string `json:"check"`
	Message string `json:"message"`
	jsonPlace
}

// InspectionJSON gives the value that --json prints.
func (v View) InspectionJSON(found policy.Inspection) any {
	entries, findings := []jsonEntry{}, []jsonWarning{}
	for _, e := range found.Entries {
		entry := jsonEntry{e.Kind, e.Name, e.Subjects, v.jsonPlace(e.Location), wayJSON(e.Way), e.NeedsTrust, e.Outside, e.Unasked, nil}
		for _, line := range e.Lines {
			entry.Lines = append(entry.Lines, jsonLine{line.Rule, v.jsonPlace(line.Location)})
		}
		entries = append(entries, entry)
	}
	for _, f := range found.Findings {
		findings = append(findings, jsonWarning{f.Check, f.Message, v.jsonPlace(f.Location)})
	}
	unasked, _ := Unasked(found)
	return struct {
		Version  int           `json:"version"`
		Unasked  bool          `json:"unasked"`
		Entries  []jsonEntry   `json:"entries"`
		Findings []jsonWarning `json:"findings"`
		Unread   []jsonUnread  `json:"unread"`
		Notes    []string      `json:"notes,omitempty"`
	}{1, unasked > 0, entries, findings, v.unreadJSON(found.Unread), found.Notes}
}
