// Package credential knows where a machine keeps its secrets, and which host each belongs to.
// The sandbox, "init" and "check" all take that from here.
package credential

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

	"sandline/policy/internal/secret"
)

// A Secret is a value that commands must not see.
type Secret struct {
	// Name is the variable or the file that holds it.
	Name  string
	Value string
	// Lookup, if set, is a command that prints the value, which is kept in the system's keyring.
	Lookup []string
	// Claims, if set, are the only claims of a JSON Web Token that its placeholder must not repeat.
	Claims []string
	// Hosts are where the real value may go. With none, it goes nowhere.
	Hosts   []Host
	Service Service
}

// A Host is a place that a secret belongs to.
type Host struct {
	// Name is a host's name or address, "*.example.com" or "*".
	Name string
	// Port is 0 for the protocol's usual port.
	Port int
	// Plaintext lets the secret go there without TLS too.
	Plaintext bool
	// Public marks a host from which much is downloaded that needs no secret, by programs that might not
	// accept the proxy's certificate. Only those known to accept it are given the secret there.
	Public bool
}

// Matches reports whether a host has this name, whatever the port.
func (h Host) Matches(name string) bool {
	return h.Name == name || h.Name == "*" || strings.HasPrefix(h.Name, "*.") && strings.HasSuffix(name, h.Name[1:])
}

// Covers reports whether a secret may go over a connection, which is secure if it has TLS.
func (h Host) Covers(name string, port int, secure bool) bool {
	if secure {
		return h.Matches(name) && port == cmp.Or(h.Port, 443)
	}
	return h.Plaintext && h.Matches(name) && port == cmp.Or(h.Port, 80)
}

// A Service is the kind of server that a secret is for, which decides what counts as writing.
type Service uint8

const (
	// AnyService is one that the user named. Nothing is known of its requests.
	AnyService Service = iota
	// Registry serves packages.
	Registry
	// Forge is GitHub, GitLab or another host of repositories.
	Forge
)

// A Template is a text in which the secrets are marked.
type Template struct {
	Text string
	// Holes are in order, and do not overlap.
	Holes []Hole
}

// A Hole is the place of a secret: the bytes Text[Start:End].
type Hole struct {
	Start, End int
	Secret
	// Base64 is set if the text holds the value in that encoding.
	Base64 bool
	// Variable, if set, gives a tool the same secret where it cannot find the file.
	Variable string
}

// Whole makes a template of a text that is one secret.
func Whole(s Secret) Template {
	return Template{s.Value, []Hole{{End: len(s.Value), Secret: s}}}
}

// IsWhole reports whether the text is one secret and nothing else.
func (t Template) IsWhole() bool {
	return len(t.Holes) == 1 && t.Holes[0].End-t.Holes[0].Start == len(t.Text)
}

// Fill gives the text with a placeholder in place of each secret.
func (t Template) Fill(placeholder func(Hole) string) string {
	var filled strings.Builder
	at := 0
	for _, hole := range t.Holes {
		text := placeholder(hole)
		if hole.Base64 {
			text = base64.StdEncoding.EncodeToString([]byte(text))
		}
		filled.WriteString(t.Text[at:hole.Start] + text)
		at = hole.End
	}
	return filled.String() + t.Text[at:]
}

// Mark adds a hole, unless it overlaps one that is there.
func (t *Template) Mark(hole Hole) {
	i, _ := slices.BinarySearchFunc(t.Holes, hole.Start, func(h Hole, start int) int { return cmp.Compare(h.End, start+1) })
	if i == len(t.Holes) || t.Holes[i].Start >= hole.End {
		t.Holes = slices.Insert(t.Holes, i, hole)
	}
}

// MarkEach marks every place where a secret's value stands.
func (t *Template) MarkEach(s Secret) {
	for at := 0; s.Value != ""; {
		i := strings.Index(t.Text[at:], s.Value)
		if i < 0 {
			return
		}
		at += i + len(s.Value)
		t.Mark(Hole{Start: at - len(s.Value), End: at, Secret: s})
	}
}

// markByShape marks what else looks like a secret. Those belong to no host.
func (t *Template) markByShape(name string) {
	for _, m := range secret.Find(t.Text) {
		if strings.HasSuffix(strings.TrimRight(t.Text[:m.Start], `='"`), "alias "+m.Name) {
			continue
		}
		t.Mark(Hole{Start: m.Start, End: m.End, Secret: Secret{Name: name, Value: t.Text[m.Start:m.End]}})
	}
}

// write appends plain text, and writeSecret a hole.
func (t *Template) write(text ...string) { t.Text += strings.Join(text, "") }

func (t *Template) writeSecret(s Secret) {
	t.Holes = append(t.Holes, Hole{Start: len(t.Text), End: len(t.Text) + len(s.Value), Secret: s})
	t.Text += s.Value
}

// Prefix gives the start of a token that names its issuer, such as "ghp_". Some tools insist on it.
func Prefix(value string) string { return secret.Prefix(value) }
