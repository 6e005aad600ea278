package shim

import (
	"slices"

	"sandline/policy/message"
)

// Status says what typing "claude" starts. Its JSON form is a promise to users.
type Status struct {
	InEffect bool `json:"inEffect"`
	// Launcher is empty if none is installed, and Claude if no real one is found.
	Launcher string `json:"launcher,omitempty"`
	Claude   string `json:"claude,omitempty"`
	// ShadowedBy is the program that comes first on the PATH, or the start-up file with an alias.
	ShadowedBy string `json:"shadowedBy,omitempty"`

	byAlias bool
}

// Status looks at this process's PATH, which is that of the shell that started it.
func (p Place) Status() Status {
	var s Status
	s.Claude, _ = Find(Name)
	programs := onPath()
	first := slices.IndexFunc(programs, IsLauncher)
	switch {
	case first >= 0:
		s.Launcher = programs[first]
	case IsLauncher(p.Launcher()):
		s.Launcher = p.Launcher()
	}
	if first > 0 {
		s.ShadowedBy = programs[0]
	} else if first == 0 {
		s.ShadowedBy = findAlias()
		s.InEffect, s.byAlias = s.ShadowedBy == "", true
	}
	return s
}

// Describe gives a headline, and what to do about it.
func (s Status) Describe() (headline, detail message.Message) {
	switch {
	case s.Launcher == "":
		return message.New("shim.absent"), message.New("shim.how-to-install")
	case s.InEffect && s.Claude == "":
		return message.New("shim.in-effect"), message.New("shim.no-claude")
	case s.InEffect:
		return message.New("shim.in-effect"), message.New("shim.starts", message.Text("launcher", s.Launcher), message.Text("claude", s.Claude))
	case s.byAlias:
		return message.New("shim.not-in-effect"), message.New("shim.alias", message.Text("file", s.ShadowedBy))
	case s.ShadowedBy != "":
		return message.New("shim.not-in-effect"), message.New("shim.shadowed", message.Text("program", s.ShadowedBy), message.Text("launcher", s.Launcher))
	}
	return message.New("shim.not-in-effect"), message.New("shim.off-path", message.Text("launcher", s.Launcher))
}
