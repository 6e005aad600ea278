package ownfile

import (
	"sandline/policy/internal/config"
	"sandline/policy/message"
)

// An Allowance is one thing that a file lets through, for diff and hover to describe.
type Allowance struct {
	// Subject is short, and the same wherever and however the entry is written.
	Subject string
	Effect  message.Message
	Source  config.Value
}

// Allowances lists every grant, approved push, usable secret and accepted copy.
func (c *Contents) Allowances() []Allowance {
	var all []Allowance
	for _, g := range c.Grants {
		for _, list := range [][]config.Value{g.Read, g.Write, g.Connect, g.Sockets} {
			for _, v := range list {
				verb := v.Parent.Name()
				all = append(all, Allowance{verb + " " + v.Str + " for " + g.For, message.Keyed("own.may", verb, message.Code("who", g.For), message.Code("target", v.Str)), v})
			}
		}
	}
	for _, p := range c.Pushes {
		all = append(all, Allowance{"push " + p.Str, message.New("own.pushes", message.Code("pattern", p.Str)), p.Value})
	}
	for _, s := range c.Secrets {
		all = append(all, s.allowances()...)
	}
	for _, n := range c.Nevers {
		if n.AcceptHistory.Set() && n.Verb == "read" {
			all = append(all, Allowance{"acceptHistory " + n.Target, message.New("own.history-accepted", message.Code("target", n.Target)), n.AcceptHistory})
		}
	}
	return all
}

func (s Secret) allowances() []Allowance {
	subject, who := "secret "+s.Name, message.New("own.every-command")
	if s.For != "" {
		subject, who = subject+" for "+s.For, message.Quoted(s.For)
	}
	if s.Visible {
		return []Allowance{{subject, message.New("own.secret-visible", message.Code("name", s.Name), message.Part("who", who)), s.Source}}
	}
	var all []Allowance
	for _, host := range s.Hosts {
		effect := message.New("own.secret-sent", message.Code("name", s.Name), message.Part("who", who), message.Code("host", host.Str))
		all = append(all, Allowance{subject + " to " + host.Str, effect, host})
	}
	return all
}
