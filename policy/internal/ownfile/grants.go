package ownfile

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/message"
)

// A Grant gives one hook, server or helper more than commands get under "sandline claude".
type Grant struct {
	// For is "server:NAME", "hook:NAME", "helper:NAME" or "claude".
	For                  string
	Connect, Read, Write []config.Value
}

// Grants lists the well-formed entries of "grants", in the user's file and the project's.
func Grants(s *config.Settings) []Grant { return Of(s).Grants }

func (c *Contents) readGrant(entry config.Value) {
	c.onlyKeys(entry, "for", "connect", "read", "write", "reason")
	grantee := entry.Get("for").Text()
	kind, name, _ := strings.Cut(grantee, ":")
	if grantee != "claude" && (name == "" || !slices.Contains([]string{"server", "hook", "helper"}, kind)) {
		c.problem(entry, message.New("claude.bad-grantee"))
		return
	}
	grant := Grant{grantee, c.texts(entry.At("connect")), c.texts(entry.At("read")), c.texts(entry.At("write"))}
	if entry.File.Status == config.Loaded { // a broken file grants nothing
		c.Grants = append(c.Grants, grant)
	}
}

func (c *Contents) texts(list config.Value) []config.Value {
	if list.Set() && (!list.Is(jsontree.Array) || slices.ContainsFunc(list.Items(), func(n *jsontree.Node) bool { return n.Text() == "" })) {
		c.problem(list, message.New("claude.bad-grant-list", message.Text("key", list.Name())))
		return nil
	}
	var values []config.Value
	for _, item := range list.Items() {
		values = append(values, config.Value{File: list.File, Node: item})
	}
	return values
}
