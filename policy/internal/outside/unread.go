package outside

import (
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/script"
	"sandline/policy/message"
)

// Unread is Settings.Unread, and then the shell code of hooks, helpers, servers and skills that
// could not be examined. It is shared: do not change it.
func Unread(s *config.Settings) []config.Unread {
	type unread []config.Unread
	return config.Derive(s.Session(), func(s *config.Settings) unread {
		u := unreadCode{Settings: s, all: slices.Clip(s.Unread()), named: map[*config.File]bool{}}
		for _, c := range Commands(s) {
			// PowerShell is only searched for a few signs, as every other language is.
			if c.Value.Get("shell").Text() == "powershell" {
				c.Missed = nil
			}
			u.add(c.Line, c.Facts, c.Code())
		}
		for _, e := range s.Extensions() {
			for _, line := range e.Commands {
				facts, scripts := Inline(s, e, line)
				u.add(line, facts, scripts)
			}
		}
		return u.all
	})
}

type unreadCode struct {
	*config.Settings
	all   []config.Unread
	named map[*config.File]bool
}

func (u *unreadCode) add(command config.Value, facts script.Facts, scripts []Script) {
	if facts.Missed != nil {
		line, _ := command.File.Position(command.Start)
		why := message.New("source.unread-command", message.Number("line", line), message.Code("file", u.Short(command.File.Path)), message.Part("cause", message.Of(facts.Missed)))
		u.all = append(u.all, config.Unread{At: command, Why: why})
	}
	for _, code := range scripts {
		err := code.Missed
		if code.File.ReadError != nil && script.IsShell(code.How, "") {
			err = code.File.ReadError
		}
		if err != nil && !u.named[code.File] {
			u.named[code.File] = true
			u.all = append(u.all, u.UnreadFile(command, code.File.Path, message.Of(err)))
		}
	}
}
