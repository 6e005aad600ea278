// Package display turns a session's events into what people and their scripts see. The session
// reports everything; repeats and floods are dropped here.
package display

import (
	"time"

	"sandline/exec/event"
	"sandline/policy/boundary"
	"sandline/policy/message"
)

// Line is one decision of the sandbox, as a line of --events and in the editor's protocol.
type Line struct {
	Kind     event.Kind        `json:"kind"`
	Host     string            `json:"host,omitempty"`
	Port     int               `json:"port,omitempty"`
	Path     string            `json:"path,omitempty"`
	Name     string            `json:"name,omitempty"`
	Decision boundary.Decision `json:"decision"`
	Blocked  bool              `json:"blocked"`
	Rule     string            `json:"rule,omitempty"`
	File     string            `json:"file,omitempty"`
	Line     int               `json:"line,omitempty"`
	Message  string            `json:"message,omitempty"`
	Harmless bool              `json:"harmless,omitempty"`
	Allow    string            `json:"allow,omitempty"`
	Command  string            `json:"command,omitempty"`
	Source   string            `json:"source,omitempty"`
	// Time is when this first happened.
	Time time.Time `json:"time,omitzero"`
}

// Lines gives a listener that passes on each distinct connection, blocked write, hidden file met and use of a secret.
func Lines(p message.Printer, show func(Line)) func(event.Event) {
	sent := seen[Line]{}
	return func(e event.Event) {
		if e.Kind != event.Network && e.Kind != event.Write && e.Kind != event.Read && e.Kind != event.Secret {
			return
		}
		line := Line{
			Kind: e.Kind, Host: e.Host, Port: e.Port, Path: p.Text(message.Verbatim(e.Path)), Name: e.Name, Decision: e.Decision, Blocked: e.Blocked,
			Rule: e.Rule, File: e.File, Line: e.Line, Message: p.Escaped(e.Text), Harmless: e.Harmless, Allow: e.Allow, Command: e.Remedy, Source: e.Source,
		}
		if sent.add(line) {
			line.Time = e.Time
			show(line)
		}
	}
}

// All gives a listener that calls each of several. Nil ones are left out.
func All(listeners ...func(event.Event)) func(event.Event) {
	return func(e event.Event) {
		for _, listener := range listeners {
			if listener != nil {
				listener(e)
			}
		}
	}
}

// maxRemembered bounds the memory that a command can use up by being blocked.
const maxRemembered = 10_000

// seen is a set that starts afresh when it is full.
type seen[T comparable] map[T]bool

func (s seen[T]) add(item T) (isNew bool) {
	if s[item] {
		return false
	}
	if len(s) == maxRemembered {
		clear(s)
	}
	s[item] = true
	return true
}
