package assist

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/schema"
)

// Hover explains what is at the offset, in Markdown, and gives the node that it is about.
// The node is nil if there is nothing to say.
func Hover(s *config.Settings, f *config.File, offset int) (string, *jsontree.Node) {
	at, found := spotAt(f, offset)
	if !found {
		return "", nil
	}
	var p page
	switch r := at.rule(); {
	case r != nil:
		p = rulePage(s, r)
	case at.onKey || at.Key != nil:
		p = keyPage(s, at)
	case at.isTextItem():
		p = entryPage(s, at)
	}
	if len(p) == 0 {
		return "", nil
	}
	addCaveat(&p, s, at.Value)
	if at.onKey {
		return p.String(), at.Key
	}
	return p.String(), at.Node
}

func keyPage(s *config.Settings, at spot) page {
	var p page
	t, row := typeOf(at.File).At(at.Node)
	winner, competes := winnerOf(s, at)
	switch {
	case row != nil:
		p = rowPage(at.key, row)
	case competes:
		p.add("**%s**", code(at.key))
	case t != nil && at.serverName() == at.Name():
		return serverPage(s, at.Name())
	default:
		return nil
	}
	if competes {
		p.add("**In effect:** %s.", inEffect(s, at, row, winner))
	} else if t.Kind == schema.List && at.File.Kind == config.SettingsFile && schema.Lookup(at.Path()...) != nil {
		p.add("**In effect:** %s.", entriesByFile(s, s.List(at.key)))
	} else if at.key == "sandbox" {
		p.add("**In effect:** %s.", prose(Summarize(s).Text))
	}
	return p
}

// rowPage says what the key table knows.
func rowPage(name string, row *schema.Key) page {
	var p page
	head := "**" + code(name) + "**: " + prose(row.Type.String())
	if row.Default != "" {
		head += ", by default " + code(row.Default)
	}
	p.add("%s", head)
	notes := []string{prose(row.Description().String())}
	if row.Deprecated {
		notes = append(notes, "Deprecated.")
	}
	if row.Only != 0 {
		notes = append(notes, "Counts only in "+row.Only.String()+".")
	}
	if row.OS != 0 {
		notes = append(notes, "Only on "+row.OS.String()+".")
	}
	p.add("%s", strings.Join(notes, " "))
	return p
}

func inEffect(s *config.Settings, at spot, row *schema.Key, winner config.Value) string {
	switch {
	case !winner.Set() && row != nil && row.Default != "":
		return code(row.Default) + ", the default"
	case !winner.Set():
		return "no value"
	case winner.Name() != at.Name():
		on, _ := s.Bool(at.key)
		return code(jsontree.Format(on)) + ", because of " + code(winner.Name()) + " in " + place(s, winner)
	}
	// Free text can be a secret that no scanner would know, so it is never repeated.
	value := "the value"
	if row != nil && (row.Type.Kind == schema.Bool || row.Type.Kind == schema.Number || row.Type.Enum != nil || row.Type.Hints != nil) {
		value = code(jsontree.Format(winner.Node)) + ","
	}
	if !same(winner, at.Value) {
		return value + " from " + place(s, winner) + " (" + winner.File.Scope.String() + " settings), which wins over this one"
	}
	var beaten []string
	for _, v := range s.Values(at.key) {
		if !same(v, winner) && jsontree.Format(v.Node) != jsontree.Format(winner.Node) {
			beaten = append(beaten, place(s, v))
		}
	}
	if len(beaten) > 0 {
		return value + " from this file, which wins over " + strings.Join(beaten, " and ")
	}
	return value + " from this file"
}

func entriesByFile(s *config.Settings, items []config.Value) string {
	var shares []string
	for len(items) > 0 {
		file := items[0].File
		n := slices.IndexFunc(items, func(v config.Value) bool { return v.File != file })
		if n < 0 {
			n = len(items)
		}
		shares = append(shares, counted(n, "entry", "entries")+" from "+code(s.Short(file.Path)))
		items = items[n:]
	}
	if len(shares) == 0 {
		return "no entries"
	}
	return strings.Join(shares, ", joined with ")
}

// addCaveat says so if Claude Code does not use the value as it stands.
func addCaveat(p *page, s *config.Settings, v config.Value) {
	if cause, start, _ := v.File.Failure(); cause != "" {
		line, _ := v.File.Position(start)
		outcome := "drops this whole file"
		if v.File.Status == config.Fatal {
			outcome = "does not start"
		}
		p.add("**Claude Code %s.** Line %d: %s.", outcome, line, prose(cause))
		return
	}
	for _, fault := range v.File.Schema.Faults {
		encloses := func(n *jsontree.Node) bool { return n.Start <= v.Start && v.End <= n.End }
		if fault.Loss != schema.LosesNothing && (encloses(fault.Lost) || slices.ContainsFunc(fault.Withheld, encloses)) {
			p.add("**Not used as written:** %s.", prose(fault.String()))
			return
		}
	}
	if e := s.WhyIgnored(v); e.Applies() {
		p.add("**Ignored here:** %s.", prose(e.Why))
	}
}
