package diff

import (
	"cmp"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/reach"
	"sandline/policy/message"
)

// A shift is a call that fares differently, with the settings that each side gives as its reasons.
type shift struct {
	Witness
	direction Direction
	summary   message.Message
	// weight says how telling the witness is.
	weight                      int
	reasonsBefore, reasonsAfter []config.Value
}

// cause identifies a change: many calls shift because of one setting.
type cause struct {
	direction Direction
	identity  string
}

// record files a shift under the setting that explains it, and keeps the most telling witness.
func (c *comparison) record(s shift) {
	at, removed := c.blame(s)
	key := cause{s.direction, s.summary.ID + " " + s.Call.Tool}
	wholeFile := at.Set() && c.after.broken(at.File) || !at.Set() && c.newlyBroken() != nil
	switch {
	case wholeFile && s.direction != Widened:
		return // That a broken file also loses its grants is no news worth telling.
	case wholeFile && at.Set():
		key.identity = at.File.Path
	case wholeFile:
		key.identity = c.newlyBroken().Path
	case at.Set():
		key.identity = identity(at)
	}
	change := c.byCause[key]
	if change == nil {
		change = &Change{Direction: s.direction, At: at, Removed: removed}
		if at.Set() {
			change.Subject = subjectOf(at)
		}
		c.changes, c.byCause[key] = append(c.changes, change), change
	}
	via := cmp.Or(c.after.Via, c.before.Via)
	// A witness that needs no skill is the plainer one.
	if change.Witness == nil || via == change.Via && s.weight > change.weight {
		change.Via, change.Gate = via, reach.GateOf(c.after.Settings, c.after.Via, "")
		if c.after.Via == nil {
			change.Gate = reach.GateOf(c.before.Settings, via, "")
		}
		change.Witness, change.weight = &s.Witness, s.weight
		if !wholeFile {
			change.Summary = s.summary
		}
	}
}

func subjectOf(v config.Value) string { return strings.TrimSpace(grant.Origin{Value: v}.Rule()) }

func (c *comparison) newlyBroken() *config.File {
	for _, f := range c.after.Files {
		if f.Kind == config.SettingsFile && failed(f) && !failed(c.before.File(f.Path)) {
			return f
		}
	}
	return nil
}

// blame finds the foremost reason that only one side has written down.
func (c *comparison) blame(s shift) (at config.Value, removed bool) {
	onlyIn := func(reasons []config.Value, i int, other side) bool {
		return i < len(reasons) && reasons[i].Set() && !other.counts[identity(reasons[i])]
	}
	for i := range max(len(s.reasonsBefore), len(s.reasonsAfter)) {
		if onlyIn(s.reasonsAfter, i, c.before) {
			return s.reasonsAfter[i], false
		}
		if onlyIn(s.reasonsBefore, i, c.after) {
			return s.reasonsBefore[i], true
		}
	}
	// A subagent's list of tools is to blame as a whole, since a tool is denied by its absence.
	if was, is := c.before.Via, c.after.Via; was != nil && is != nil && was.ToolsField.Set() && was.File.Text != is.File.Text {
		return cmp.Or(is.ToolsField, was.ToolsField), !is.ToolsField.Set()
	}
	return config.Value{}, false
}

// broken reports whether this side has a file of the other's, and Claude Code drops it.
func (s side) broken(f *config.File) bool {
	return slices.ContainsFunc(s.Files, func(own *config.File) bool { return own.Path == f.Path && failed(own) })
}
