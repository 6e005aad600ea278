package setup

import (
	"slices"

	"sandline/policy/internal/amend"
	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/message"
)

// requireSandline adds the hook that makes plain Claude Code refuse. The local file gets it too,
// since a start in a subfolder reads that one, and not the shared one.
func requireSandline(s *config.Settings, shared, personal *config.File) (amend.Change, error) {
	command := config.RequireCommand(message.Printer{Language: s.Language}.Text(message.New("setup.refusal")))
	group := jsontree.Fields{{Name: "hooks", Value: []any{jsontree.Fields{{Name: "type", Value: "command"}, {Name: "command", Value: command}}}}}
	change := amend.Change{Edit: func(d *config.Draft) {
		for _, f := range []*config.File{shared, personal} {
			if !requiredBy(s, f) {
				d.Append(f, "hooks."+config.RequireEvent, group)
			}
		}
	}}
	if !requiredBy(amend.After(s, change.Edit), shared) {
		return change, message.New("setup.hooks-off", message.Text("file", s.Short(shared.Path))).Err()
	}
	change.Notes = []message.Message{message.New("setup.required-everywhere")}
	if shared.Scope.InRepository() {
		change.Notes = []message.Message{message.New("setup.required")}
	}
	return change, nil
}

func requiredBy(s *config.Settings, f *config.File) bool {
	return slices.ContainsFunc(s.Hooks(), func(h *config.Hook) bool { return h.RequiresSandline() && h.Value.File.Path == f.Path })
}
