package assist

import (
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/release"
	"sandline/policy/internal/schema"
	"sandline/policy/message"
)

// Hover explains what is at the offset, and gives the node that it is about. The node is nil if
// there is nothing to say.
func Hover(s *config.Settings, f *config.File, offset int) (Page, *jsontree.Node) {
	if f == nil {
		return nil, nil
	}
	for _, explain := range []func(*config.Settings, cursor) (Page, *jsontree.Node){ownPage, outsidePage, settingPage, extensionPage, workflowPage} {
		if p, n := explain(s, cursor{f, offset}); p != nil {
			return p, n
		}
	}
	return nil, nil
}

// settingPage explains a part of a file of settings or servers.
func settingPage(s *config.Settings, c cursor) (Page, *jsontree.Node) {
	at, found := spotAt(c.file, c.offset)
	if !found {
		return nil, nil
	}
	var p Page
	switch r := at.rule(); {
	case r != nil:
		p = rulePage(s, r)
	case at.onKey || at.Key != nil:
		p = keyPage(s, at)
	case at.isTextItem():
		p = entryPage(s, at)
	}
	if len(p) == 0 {
		return nil, nil
	}
	addCaveat(&p, s, at.Value)
	if at.onKey {
		return p, at.Key
	}
	return p, at.Node
}

func keyPage(s *config.Settings, at spot) (p Page) {
	_, row := typeOf(at.File).At(at.Node)
	contest := s.Contest(at.Value)
	switch {
	case row != nil:
		p.add(keyHeading(at.key, row))
		p.add(keyNotes(at.key, row)...)
	case contest.Single:
		p.add(message.Quoted(at.key))
	default:
		return nil
	}
	var value message.Message
	switch {
	case contest.Single:
		value = inEffect(s, at, row, contest)
	case contest.United:
		value = entriesByFile(s, contest.Items)
	case at.key == "sandbox":
		value = Summarize(s).Text
	default:
		return p
	}
	p.add(message.New("hover.in-effect", message.Part("value", value)))
	return p
}

func keyHeading(name string, row *schema.Key) message.Message {
	kind := row.Type.Message()
	if row.Default != "" {
		return message.New("hover.key-with-default", message.Code("key", name), message.Part("type", kind), message.Code("default", row.Default))
	}
	return message.New("hover.key", message.Code("key", name), message.Part("type", kind))
}

// keyNotes says what the key table knows.
func keyNotes(path string, row *schema.Key) []message.Message {
	notes := []message.Message{row.Description()}
	if row.Deprecated {
		notes = append(notes, message.New("hover.deprecated"))
	}
	if row.Only != 0 {
		notes = append(notes, message.New("hover.only-in", message.Part("scopes", row.Only.Message())))
	}
	if row.OS != 0 {
		notes = append(notes, message.New("hover.only-on", message.Part("systems", row.OS.Message())))
	}
	if since, dated := release.KeySince(path); dated {
		notes = append(notes, message.New("hover.since", message.Text("release", since.String())))
	}
	return notes
}

func inEffect(s *config.Settings, at spot, row *schema.Key, contest config.Contest) message.Message {
	winner := contest.Winner
	switch {
	case !winner.Set() && row != nil && row.Default != "":
		return message.New("hover.the-default", message.Code("value", row.Default))
	case !winner.Set():
		return message.New("hover.no-value")
	case winner.Name() != at.Name():
		return message.New("hover.because-of", message.Code("value", jsontree.Format(contest.On)), message.Code("key", winner.Name()), message.Part("place", place(s, winner)))
	}
	// Free text can be a secret that no scanner would know, so it is never repeated.
	value := message.New("hover.some-value")
	if row != nil && (row.Type.Kind == schema.Bool || row.Type.Kind == schema.Number || row.Type.Enum != nil || row.Type.Hints != nil) {
		value = message.New("hover.this-value", message.Code("value", jsontree.Format(winner.Node)))
	}
	if !same(winner, at.Value) {
		return message.New("hover.from-other", message.Part("value", value), message.Part("place", place(s, winner)), message.Part("scope", winner.File.Scope.Message()))
	}
	var beaten []message.Message
	for _, v := range contest.Values {
		if !same(v, winner) && jsontree.Format(v.Node) != jsontree.Format(winner.Node) {
			beaten = append(beaten, place(s, v))
		}
	}
	if len(beaten) > 0 {
		return message.New("hover.from-here-over", message.Part("value", value), message.List("places", beaten))
	}
	return message.New("hover.from-here", message.Part("value", value))
}

func entriesByFile(s *config.Settings, items []config.Value) message.Message {
	if len(items) == 0 {
		return message.New("hover.no-entries")
	}
	file := items[0].File
	n := slices.IndexFunc(items, func(v config.Value) bool { return v.File != file })
	if n < 0 {
		n = len(items)
	}
	share := message.New("hover.entries", message.Number("count", n), message.Part("file", whole(s.Short(file.Path))))
	if n == len(items) {
		return share
	}
	return message.New("hover.joined", message.Part("first", share), message.Part("rest", entriesByFile(s, items[n:])))
}

// Failure gives the line and cause for which Claude Code does not load a file, if it does not.
func Failure(f *config.File) message.Message {
	cause, at := f.Fault()
	if cause.IsZero() {
		return cause
	}
	line, _ := f.Position(at.Start)
	return message.New("hover.failure", message.Number("line", line), message.Part("cause", cause))
}

// addCaveat says so if Claude Code does not use the value as it stands.
func addCaveat(p *Page, s *config.Settings, v config.Value) {
	if failure := Failure(v.File); v.File.Status == config.Fatal {
		p.add(message.New("hover.does-not-start"), failure)
		return
	} else if !failure.IsZero() {
		p.add(message.New("hover.drops-file"), failure)
		return
	}
	for _, fault := range v.File.Schema.Faults {
		encloses := func(n *jsontree.Node) bool { return n.Start <= v.Start && v.End <= n.End }
		if fault.Loss != schema.LosesNothing && (encloses(fault.Lost) || slices.ContainsFunc(fault.Withheld, encloses)) {
			p.add(message.New("hover.not-as-written"), fault.Text)
			return
		}
	}
	if e := s.WhyIgnored(v); e.Applies() {
		p.add(message.New("hover.ignored", message.Part("why", e.Reason)))
	}
}
