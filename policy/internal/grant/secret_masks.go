package grant

import (
	"regexp"
	"slices"
	"strings"

	"sandline/policy/credential"
	"sandline/policy/internal/config"
	"sandline/policy/message"
)

// This file reads Claude Code's keys for masking: sandbox.credentials and sandbox.network.tlsTerminate.

// personal gives the strongest value of a key that is not a repository's.
func (a *Access) personal(key string) config.Value {
	for _, f := range a.settings.InForce(config.SettingsFile) {
		if v := f.Kept(key); v.Set() && !f.Scope.InRepository() {
			return v
		}
	}
	return config.Value{}
}

func (a *Access) tlsSetting(name string) config.Value {
	return a.personal("sandbox.network.tlsTerminate." + name)
}

// TLS says how the proxy opens connections.
type TLS struct {
	// CertFile and KeyFile, if set, are the user's own authority.
	CertFile, KeyFile string
	// Authorities are files of further certificates that the user trusts.
	Authorities []string
	// Excluded hosts are never opened.
	Excluded []credential.Host
}

// TLS gives the user's choices, and the authorities that their tools are configured to trust.
func (a *Access) TLS() TLS {
	paths := func(values ...config.Value) (files []string) {
		for _, p := range a.listed(slices.DeleteFunc(values, func(v config.Value) bool { return !v.Set() })) {
			files = append(files, p.literal().Path)
		}
		return files
	}
	tls := TLS{
		Authorities: slices.Concat(a.Files().inventory().Authorities, paths(a.tlsSetting("extraCaCertPaths").List()...)),
		Excluded:    a.secretHosts(a.tlsSetting("excludeDomains").List()),
	}
	if own := paths(a.tlsSetting("caCertPath"), a.tlsSetting("caKeyPath")); len(own) == 2 {
		tls.CertFile, tls.KeyFile = own[0], own[1]
	}
	return tls
}

func (a *Access) secretHosts(values []config.Value) (hosts []credential.Host) {
	plaintext := a.personal("sandbox.credentials.allowPlaintextInject").Value() == true
	for _, v := range values {
		if pattern, valid := ParseLenientHost(v.Text()); valid {
			hosts = append(hosts, credential.Host{Name: pattern.Name, Port: pattern.Port, Plaintext: plaintext})
		}
	}
	return hosts
}

// honoursMask reports whether a "mask" entry is applied as written. Any other is taken for "deny".
func (a *Access) honoursMask(entry config.Value) bool {
	switch {
	case entry.File.Scope.InRepository():
		a.note(entry.At("mode"), message.New("secrets.mask-in-repository"))
	case a.signsRequests(entry.Get("name").Text()):
		a.note(entry.At("mode"), message.New("secrets.mask-signs"))
	default:
		return true
	}
	return false
}

// signsRequests reports whether a variable is one of AWS's keys, which never travel as they are.
func (a *Access) signsRequests(name string) bool {
	for _, pair := range a.written("sandbox.credentials.awsPairs") {
		for _, member := range pair.Members() {
			if member.Text() == name {
				return true
			}
		}
	}
	return name == "AWS_ACCESS_KEY_ID" || name == "AWS_SECRET_ACCESS_KEY" || name == "AWS_SESSION_TOKEN"
}

func (a *Access) masks(list config.List) []config.Value {
	return slices.DeleteFunc(a.written(list.Key), func(v config.Value) bool {
		return v.Get("mode").Text() != "mask" || v.File.Scope.InRepository()
	})
}

// injectHosts gives the hosts of a mask. Claude Code's default is every allowed host. Ours is the
// secret's own, if known, and otherwise those that the user allows: a repository's do not count.
func (a *Access) injectHosts(entry config.Value, own []credential.Host) []credential.Host {
	if named := entry.At("injectHosts"); named.Set() {
		return a.secretHosts(named.List())
	}
	if len(own) > 0 {
		return own
	}
	return a.secretHosts(slices.DeleteFunc(a.written(allowHostKey), func(v config.Value) bool { return v.File.Scope.InRepository() }))
}

// mask marks the part of a text that an entry means. If it finds none, so is the whole, for no host.
func (a *Access) mask(entry config.Value, s credential.Secret) credential.Template {
	t := credential.Template{Text: s.Value}
	s.Hosts = a.injectHosts(entry, s.Hosts)
	for _, claim := range entry.Get("maskClaims").Items() {
		s.Claims = append(s.Claims, claim.Text())
	}
	pattern := entry.Get("extract").Text()
	switch {
	case pattern != "":
	case entry.Get("decode").Text() == "jwt":
		pattern = `(eyJ[\w-]+\.[\w-]+\.[\w-]*)`
	default:
		pattern = `(?s)(\S(?:.*\S)?)`
	}
	if extract, err := regexp.Compile(pattern); err == nil && extract.NumSubexp() > 0 {
		for _, at := range extract.FindAllStringSubmatchIndex(t.Text, -1) {
			if at[2] < at[3] {
				s.Value = t.Text[at[2]:at[3]]
				s.Service = a.Files().inventory().ServiceOf(s)
				t.Mark(credential.Hole{Start: at[2], End: at[3], Secret: s})
			}
		}
	}
	for _, hole := range slices.Clone(t.Holes) {
		t.MarkEach(hole.Secret) // "maskDuplicates" is always on
	}
	if len(t.Holes) == 0 && strings.TrimSpace(t.Text) != "" {
		return credential.Whole(credential.Secret{Name: s.Name, Value: t.Text})
	}
	return t
}

// maskedFiles gives the copies of the files that settings mask. The files themselves are hidden.
func (a *Access) maskedFiles() (copies []Copy) {
	f := a.Files()
	entries := a.written(a.effective.Sandbox.Credentials.Files.Key)
	for _, p := range a.listed(a.masks(a.effective.Sandbox.Credentials.Files)) {
		file := p.literal().Path
		real := f.disk().Resolve(file)
		denied := slices.ContainsFunc(a.listed(entries), func(other spelling) bool {
			return other.value.Get("mode").Text() != "mask" && config.Within(real, f.disk().Resolve(other.literal().Path))
		})
		text, err := f.disk().ReadFile(file)
		if err != nil || denied || f.mayChange(real) {
			continue
		}
		t := a.mask(p.value, credential.Secret{Name: f.short(file), Value: text})
		if !t.IsWhole() || len(t.Holes[0].Hosts) > 0 {
			copies = append(copies, Copy{credential.Store{Path: file}, t})
		}
	}
	return copies
}
