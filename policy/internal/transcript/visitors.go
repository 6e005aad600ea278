package transcript

import (
	"bytes"
	"path"
	"slices"

	"github.com/go-json-experiment/json"

	"sandline/policy/internal/config"
)

// A visitor is a conversation that started outside the project, and worked in it. Any transcript
// could be one, so the others' lines are searched for a sign of the project before they are parsed.

// signsOf gives texts of which every row that could show a visit has one.
func signsOf(s *config.Settings, tops []string) (signs [][]byte) {
	add := func(text, prefix string, whole bool) {
		quoted, _ := json.Marshal(text) // a name that is not UTF-8 gives a sign that every line has
		if !whole {
			quoted = bytes.Trim(quoted, `"`)
		}
		if sign := append([]byte(prefix), quoted...); !slices.ContainsFunc(signs, func(known []byte) bool { return bytes.Contains(sign, known) }) {
			signs = append(signs, sign)
		}
	}
	add("Grep", `"name":`, true)
	for _, top := range tops {
		if slices.ContainsFunc(tops, func(outer string) bool { return outer != top && config.Within(top, outer) }) {
			continue
		}
		add(path.Base(top), "", false)
		for dir := range config.Upward(path.Dir(top)) {
			if isWorkspace(s, tops, dir) {
				add(dir, `"cwd":`, true)
			}
		}
	}
	return signs
}

// isWorkspace picks a folder that holds the project, and is not one where people start for want of a better.
func isWorkspace(s *config.Settings, tops []string, dir string) bool {
	return Holds(dir, tops) && !config.Within(s.Home, dir) && path.Dir(dir) != dir
}

// Holds reports whether one of the tops lies in a folder.
func Holds(dir string, tops []string) bool {
	return slices.ContainsFunc(tops, func(top string) bool { return config.Within(top, dir) })
}

// passesOver reports whether a line is of a conversation that has not come to the project, and cannot show it come.
func (r *reader) passesOver(line []byte) bool {
	return r.session.foreign && !slices.ContainsFunc(r.signs, func(sign []byte) bool { return bytes.Contains(line, sign) })
}

// visits reports whether a row of another project's conversation makes a call that reaches this one.
func (r *reader) visits(row *row) bool {
	return row.Dir != "" && row.Time >= r.Since && slices.ContainsFunc(row.Message.Content, func(b block) bool {
		return b.Type == "tool_use" && (isWorkspace(r.settings, r.tops, row.Dir) || r.Reaches(&Call{Tool: b.Name, Input: b.Input, Dir: row.Dir}))
	})
}
