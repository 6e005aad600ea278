package ownfile

import (
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/schema"
	"sandline/policy/message"
)

// personal passes on a value of the user's file. A repository's is reported and dropped, however
// far it is trusted: a pull must not be able to approve a push or give a secret away.
func (c *Contents) personal(v config.Value) config.Value {
	if v.Set() && v.File.Scope.InRepository() {
		c.problem(config.Value{File: v.File, Node: v.Key}, message.New("own.only-personal", message.Text("key", v.Name())))
		return config.Value{}
	}
	return v
}

// ProjectKey names the project under "projects": its main checkout, which its worktrees and
// subfolders share, or else the start folder.
func ProjectKey(s *config.Settings) string {
	if root := s.Repository.MainRoot; root != "" && root != s.Home {
		return s.Disk.Resolve(root)
	}
	return s.Disk.Resolve(s.Dir)
}

func (c *Contents) readProjects(projects config.Value) {
	if !projects.Is(jsontree.Object) {
		c.problem(projects, message.New("own.bad-projects"))
		return
	}
	here := ProjectKey(c.settings)
	for _, member := range projects.Members() {
		switch section := (config.Value{File: projects.File, Node: member}); {
		case !member.Is(jsontree.Object) || !config.IsAbs(member.Name()):
			c.problem(section, message.New("own.bad-projects"))
		case config.Abs("/", member.Name()) == here:
			c.onlyKeys(section, "grants", "show", "push", "secrets", trustedKey)
			c.readSection(section)
			c.readTrusted(section.At(trustedKey))
		}
	}
}

// A Push approves pushes to some branches of the project's own remotes. It approves no deletion.
// Its text is a branch's name, in which * stands for any characters, slashes included.
type Push struct{ config.Value }

// Covers reports whether the pattern matches a branch, named without "refs/heads/".
func (p Push) Covers(branch string) bool { return rule.MatchStars(p.Str, branch) }

// IsBranchPattern reports whether a text could match a branch. It follows git-check-ref-format, and
// refuses what would be read as a refspec or a full name.
func IsBranchPattern(text string) bool {
	for name := range strings.SplitSeq(text, "/") {
		if name == "" || name[0] == '.' || strings.HasSuffix(name, ".lock") {
			return false
		}
	}
	return !strings.ContainsAny(text, ` ~^:?[\`) && !strings.ContainsAny(text[:1], "+-") && !strings.ContainsFunc(text, message.Unsafe) &&
		!strings.Contains(text, "..") && !strings.Contains(text, "@{") && !strings.HasSuffix(text, ".") && !strings.HasPrefix(text, "refs/")
}

func (c *Contents) readPush(pattern config.Value) {
	if !IsBranchPattern(pattern.Str) {
		c.problem(pattern, message.New("own.bad-push"))
	} else if grantsAnything(pattern) {
		c.Pushes = append(c.Pushes, Push{pattern})
	}
}

// A Secret lets a secret variable be used: passed in as it is if Visible, and otherwise sent to Hosts only.
type Secret struct {
	Name    string
	Visible bool
	Hosts   []config.Value
	// For is as in Grant, or empty for every command.
	For    string
	Source config.Value
}

func (c *Contents) readSecret(entry config.Value) {
	secret := Secret{Name: entry.Get("name").Text(), Visible: entry.Get("visible").Value() == true, For: entry.Get("for").Text(), Source: entry}
	secret.Hosts = c.texts(entry.At("hosts"))
	switch {
	case !c.onlyKeys(entry, "name", "visible", "hosts", "for", "reason"): // a misspelt "for" must not widen the entry to every command
	case !schema.IsIdentifier(secret.Name):
		c.problem(entry, message.New("own.secret-no-name"))
	case secret.Visible == (len(secret.Hosts) > 0):
		c.problem(entry, message.New("own.secret-no-use"))
	case entry.At("for").Set() && !IsGrantee(secret.For):
		c.problem(entry, message.New("own.bad-grantee"))
	case grantsAnything(entry):
		c.Secrets = append(c.Secrets, secret)
	}
}
