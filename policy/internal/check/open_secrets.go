package check

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/credential"
	"sandline/policy/internal/config"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/secret"
	"sandline/policy/message"
)

func openSecrets() Check {
	return Check{ID: "open-secrets", Level: Warning, Summary: message.New("secrets.check-summary"), run: (*pass).openSecrets}
}

// reliesOnClaudesSandbox reports whether this machine's secrets have only Claude Code's own sandbox to hide them.
func (p *pass) reliesOnClaudesSandbox() bool {
	return p.sandboxed && !p.RepoOnly && p.LooseFile == "" && p.actual.OS != "windows" &&
		!slices.ContainsFunc(p.Hooks(), (*config.Hook).RequiresSandline)
}

func (p *pass) openSecrets() {
	file := p.mainFile()
	if file == nil || !p.reliesOnClaudesSandbox() {
		return
	}
	var shown, rules []string
	for _, place := range p.openSecretFiles() {
		pattern := p.rulePath(file, place)
		if p.Disk.IsDir(place) {
			pattern += "/**"
		}
		shown, rules = append(shown, p.Short(place)), append(rules, "Read("+pattern+")")
	}
	if len(shown) > 0 {
		p.reportAt(startOf(file, "permissions"), message.New("secrets.check-files", message.ShortList("files", plain(shown)))).
			offer(p.newRules(file, rule.Deny, rules...))
	}
	if names := p.openSecretVariables(); len(names) > 0 {
		p.reportAt(startOf(file, "sandbox"), message.New("secrets.check-variables", message.ShortList("names", plain(names)))).
			offer(p.withholding(file, names))
	}
}

// openSecretFiles lists the stores that hold something, and that sandboxed commands can read.
func (p *pass) openSecretFiles() []string {
	type openStores []string // two checks ask, and the search looks at some hundred places
	return config.Derive(p.actual, func(*config.Settings) openStores { return p.findOpenStores() })
}

func (p *pass) findOpenStores() (places []string) {
	if !p.reliesOnClaudesSandbox() {
		return nil
	}
	isOpen := func(file string) bool {
		info, err := p.Disk.Stat(file)
		return err == nil && (info.IsDir() || info.Size() > 0) && grant.Of(p.Settings).Files().Read(file).Allowed()
	}
	for _, store := range grant.Inventory(p.Settings).Private {
		if store.Kind == credential.History || !p.Disk.Exists(store.Path) || p.holdsNoKey(store) {
			continue
		}
		inside := []string{store.Path}
		if p.Disk.IsDir(store.Path) {
			inside = p.privateFilesIn(store.Path)
		}
		if slices.ContainsFunc(inside, isOpen) {
			places = append(places, store.Path)
		}
	}
	return places
}

// holdsNoKey recognises the files that tools fill in even when the keyring has their secret.
func (p *pass) holdsNoKey(store credential.Private) bool {
	if name := path.Base(store.Path); name == "hosts.yml" || name == "config.json" {
		text, _ := p.Disk.ReadFile(store.Path)
		return !strings.Contains(strings.ToLower(text), "token") && !strings.Contains(text, `"auth"`)
	}
	return false
}

// openSecretVariables leaves out what only might be a secret, which our own sandbox withholds too.
func (p *pass) openSecretVariables() (names []string) {
	for _, entry := range p.Env {
		name, value, _ := strings.Cut(entry, "=")
		listed := slices.ContainsFunc(p.sandbox.Credentials.Variables.Items, func(v config.Value) bool { return v.Get("name").Text() == name })
		scrubbed := p.Scrubbed() && (strings.HasPrefix(name, "ANTHROPIC_") || strings.HasPrefix(name, "CLAUDE_CODE_"))
		replaced := strings.HasSuffix(strings.ToUpper(name), "_PROXY") // by the sandbox's own
		if !listed && !scrubbed && !replaced && len(grant.Inventory(p.Settings).Variable(name, value).Holes) > 0 && len(secret.Find(entry)) > 0 {
			names = append(names, name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// withholding edits the user's own file, since the variables are theirs and not the project's. A
// token with a known host is masked, so that it still works there.
func (p *pass) withholding(near *config.File, names []string) Fix {
	const tlsKey = "sandbox.network.tlsTerminate"
	user := p.Main(config.SettingsFile, config.User)
	if !takesKeys(user) {
		return Fix{}
	}
	title := message.New("secrets.check-withhold", message.ShortList("names", plain(names)))
	return p.elsewhere(near, user, Fix{ID: "withhold-variables", Title: title, Change: func(d *config.Draft) {
		opensTLS := len(p.Written(tlsKey)) > 0
		for _, name := range names {
			entry := jsontree.Fields{{Name: "name", Value: name}, {Name: "mode", Value: "deny"}}
			if hosts := p.ownHosts(name); len(hosts) > 0 {
				entry = jsontree.Fields{entry[0], {Name: "mode", Value: "mask"}, {Name: "injectHosts", Value: hosts}}
				if !opensTLS {
					d.Set(user, tlsKey+".onlyWhereNeeded", true)
				}
				opensTLS = true
			}
			d.Append(user, p.sandbox.Credentials.Variables.Key, entry)
		}
	}})
}

func (p *pass) ownHosts(name string) (hosts []string) {
	value, _ := p.Getenv(name)
	if t := grant.Inventory(p.Settings).Variable(name, value); t.IsWhole() && !t.Holes[0].Base64 {
		for _, h := range t.Holes[0].Hosts {
			if !h.Public {
				hosts = append(hosts, grant.HostPattern{Name: h.Name, Port: h.Port}.String())
			}
		}
	}
	return hosts
}
