package credential

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"sandline/policy/message"
)

// An Inventory is what a machine's configuration says of its secrets.
type Inventory struct {
	// Private lists the stores that commands must not read, which leaves out settings with no secret in them.
	Private []Private
	// Authorities are files of certificates that the user's tools are told to trust.
	Authorities []string

	machine Machine
	// pairs says where the value of a variable belongs.
	pairs map[string]pair
	// registries are the hosts that packages come from, and cargo those that Cargo knows by name.
	registries []Host
	cargo      map[string]Host
}

// Private is a store that is withheld.
type Private struct {
	Store
	// Copy, if set, is what a tool needs to find in the file's place.
	Copy *Template
}

type pair struct {
	hosts   []Host
	service Service
	base64  bool
}

// Files gives a survey the text of files.
type Files interface {
	ReadFile(path string) (string, error)
	// Foreign reports whether a repository or a sandboxed command could have written the file.
	// Such a file does not say where any other secret goes.
	Foreign(path string) bool
}

// maxSettingsSize bounds the search of a file of settings. A larger one is withheld whole.
const maxSettingsSize = 1 << 20

// Survey reads the stores that a tool needs part of.
func (m Machine) Survey(stores []Store, files Files) *Inventory {
	inv := &Inventory{machine: m, pairs: map[string]pair{}, cargo: map[string]Host{}}
	inv.pairForges()
	inv.noteRegistryVariables()
	for _, store := range stores {
		if store.format == opaque {
			inv.Private = append(inv.Private, Private{Store: store})
			continue
		}
		text, err := files.ReadFile(store.Path)
		if err != nil || len(text) > maxSettingsSize || strings.Contains(text, "\x00") {
			if !store.Mixed() || !errors.Is(err, fs.ErrNotExist) {
				inv.Private = append(inv.Private, Private{Store: store})
			}
			continue
		}
		learner := inv
		if files.Foreign(store.Path) {
			learner = &Inventory{machine: m, pairs: map[string]pair{}, cargo: map[string]Host{}}
		}
		r := reader{Inventory: learner, Template: Template{Text: text}, name: message.FromHome(store.Path, m.Home)}
		if r.read(store.format); len(r.Holes) > 0 || !store.Mixed() {
			inv.Private = append(inv.Private, Private{store, &r.Template})
		}
	}
	return inv
}

// pair records that a variable's value belongs to a host.
func (inv *Inventory) pair(variable string, service Service, hosts ...Host) {
	p := inv.pairs[variable]
	p.hosts, p.service = append(slices.Clip(p.hosts), hosts...), max(p.service, service)
	inv.pairs[variable] = p
}

// InFile lists the secrets in a text of NAME=value lines, such as a .env file, and any others that
// their shape gives away. A file of one word is taken for a token.
func InFile(name, text string) []Secret {
	r := reader{Inventory: &Inventory{}, Template: Template{Text: text}, name: name}
	r.read(assignments)
	if words := strings.Fields(text); len(words) == 1 && !strings.ContainsAny(strings.TrimRight(words[0], "="), "=:") {
		return []Secret{{Name: name, Value: words[0]}}
	}
	for line := range strings.Lines(text) {
		if fields := strings.SplitN(strings.TrimSpace(line), ":", 5); len(fields) == 5 && strings.HasSuffix(name, "pgpass") {
			r.MarkEach(Secret{Name: name, Value: fields[4]})
		}
	}
	// A development password is often the name of the database or its user too, and then no secret.
	ordinary := map[string]bool{}
	for s := range definitions(text) {
		ordinary[s.value] = ordinary[s.value] || strings.HasSuffix(s.key, "_NAME") || strings.HasSuffix(s.key, "_DB") || strings.Contains(s.key, "_USER") && !strings.Contains(s.key, "_USER_")
	}
	var secrets []Secret
	for _, hole := range r.Holes {
		if !ordinary[hole.Value] {
			secrets = append(secrets, hole.Secret)
		}
	}
	return secrets
}
