package ownfile

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/message"
)

// SocketPrefix marks a Unix socket among the hosts of "connect".
const SocketPrefix = "unix:"

// A Grant gives one hook, server, helper or command more than other commands get.
type Grant struct {
	// For is "server:NAME", "hook:NAME", "helper:NAME", "command:PREFIX" or "claude".
	For string
	// Connect holds hosts, and Sockets the other entries of "connect", whose texts start with SocketPrefix.
	Connect, Sockets, Read, Write []config.Value
}

// Grants lists the well-formed entries of "grants", in the user's file and the project's.
func Grants(s *config.Settings) []Grant { return Of(s).Grants }

// IsGrantee reports whether a text can stand in "for".
func IsGrantee(who string) bool {
	kind, name, _ := strings.Cut(who, ":")
	return who == "claude" || strings.TrimSpace(name) != "" && slices.Contains([]string{"server", "hook", "helper", "command"}, kind)
}

func (c *Contents) readGrant(entry config.Value) {
	c.onlyKeys(entry, "for", "connect", "read", "write", "reason")
	grant := Grant{For: entry.Get("for").Text()}
	if !IsGrantee(grant.For) {
		c.problem(entry, message.New("own.bad-grantee"))
		return
	}
	for _, v := range c.texts(entry.At("connect")) {
		if strings.HasPrefix(v.Str, SocketPrefix) {
			grant.Sockets = append(grant.Sockets, v)
		} else {
			grant.Connect = append(grant.Connect, v)
		}
	}
	grant.Read, grant.Write = c.texts(entry.At("read")), c.texts(entry.At("write"))
	if grantsAnything(entry) {
		c.Grants = append(c.Grants, grant)
	}
}

func (c *Contents) texts(list config.Value) []config.Value {
	if list.Set() && (!list.Is(jsontree.Array) || slices.ContainsFunc(list.Items(), func(n *jsontree.Node) bool { return n.Text() == "" })) {
		c.problem(list, message.New("own.bad-list", message.Text("key", list.Name())))
		return nil
	}
	return list.List()
}
