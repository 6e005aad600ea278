package ownfile

import (
	"path"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/message"
)

// A Show puts From, read-only, where the hidden Path is. Both are absolute, with their links not
// followed. It hides nothing itself, and must have no effect unless Path is hidden and From readable.
type Show struct {
	Path, From string
	Source     config.Value
}

func (c *Contents) readShow(entry config.Value) {
	c.onlyKeys(entry, "path", "from", "reason")
	if entry.Get("path").Text() == "" || entry.Get("from").Text() == "" {
		c.problem(entry, message.New("own.show-incomplete"))
		return
	}
	show := Show{c.absolute(entry.At("path")), c.absolute(entry.At("from")), entry}
	if fault := show.Fault(entry.File); !fault.IsZero() {
		c.problem(entry, message.New("own.shows-nothing", message.Part("why", fault)))
	} else if grantsAnything(entry) {
		c.Shows = append(c.Shows, show)
	}
}

// Fault says why a file cannot hold this entry, or is zero.
func (s Show) Fault(f *config.File) message.Message {
	project := path.Dir(f.Path)
	switch {
	case config.Within(s.From, s.Path) || config.Within(s.Path, s.From):
		return message.New("own.show-overlaps")
	case f.Scope.InRepository() && (!config.Within(s.Path, project) || !config.Within(s.From, project)):
		return message.New("own.show-outside")
	}
	return message.Message{}
}

// absolute reads a path, which may start from the home folder or from that of its file.
func (c *Contents) absolute(v config.Value) string {
	return c.settings.Locate(path.Dir(v.File.Path), strings.TrimSuffix(v.Str, "/**"))
}
