package credential

import (
	"encoding/base64"
	"path"
	"slices"
	"strconv"
	"strings"

	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/secret"
	"sandline/policy/internal/yamltree"
)

// A format is how a store is read.
type format uint8

const (
	opaque format = iota // not at all
	assignments
	registryURLs
	gitConfig
	xmlPasswords
	npmrc
	yarnrc
	pythonIndexes
	cargoConfig
	glabConfig
	// The rest hold little but secrets. Their copies are written afresh from what was understood.
	ghHosts
	cargoTokens
	netrc
)

// A reader marks the secrets of one text, and tells the inventory what else it learns.
type reader struct {
	*Inventory
	Template
	name string
	// literal is set where "$" has no meaning.
	literal bool
}

func (r *reader) read(f format) {
	switch f {
	case ghHosts:
		r.Template = r.rewriteGHHosts()
		return
	case cargoTokens:
		r.Template = r.rewriteCargoTokens()
		return
	case netrc:
		r.Template = r.rewriteNetrc()
		return
	case opaque, assignments:
	case registryURLs:
		r.markLogins(Registry)
	case gitConfig:
		r.markLogins(Forge)
		for s := range settings(r.Text) {
			if strings.EqualFold(s.key, "sslCAInfo") {
				r.trust(s.value)
			}
		}
	case xmlPasswords:
		r.markXML()
	case npmrc:
		r.markLogins(Registry)
		r.markNpmrc()
	case yarnrc:
		r.markLogins(Registry)
		r.markYarnrc(r.yaml(), Host{})
	case pythonIndexes:
		r.markLogins(Registry)
		r.readIndexes()
	case cargoConfig:
		r.markLogins(Registry)
		r.markCargoConfig()
	case glabConfig:
		r.markGlabConfig()
	}
	r.markAssignments()
	r.markLogins(AnyService)
	r.markByShape(r.name)
}

func (r *reader) isReference(value string) bool {
	return !r.literal && (strings.HasPrefix(value, "$") || strings.HasPrefix(value, "`") || strings.Contains(value, "${") || strings.Contains(value, "$("))
}

// markValue marks a value that belongs to a host. If it names a variable, that belongs there instead.
func (r *reader) markValue(value string, start int, p pair) {
	p.hosts = slices.DeleteFunc(p.hosts, func(h Host) bool { return h.Name == "" })
	if variable, found := variableIn(value); found && !r.literal {
		r.pairs[variable] = pair{append(p.hosts, r.pairs[variable].hosts...), max(p.service, r.pairs[variable].service), p.base64}
		return
	}
	hole := Hole{Start: start, End: start + len(value), Secret: Secret{Name: r.name, Value: value, Hosts: p.hosts, Service: p.service}}
	if decoded, err := base64.StdEncoding.DecodeString(value); p.base64 && err == nil {
		hole.Value, hole.Base64 = string(decoded), true
	}
	if value != "" {
		r.Mark(hole)
	}
}

func (r *reader) markAssignments() {
	for s := range definitions(r.Text) {
		quotedLiterally := s.start > 0 && r.Text[s.start-1] == '\''
		if (quotedLiterally || !r.isReference(s.value)) && !strings.HasPrefix(s.value, "(") && secret.IsVariable(s.key, s.value) {
			r.markValue(s.value, s.start, pair{})
		}
	}
}

func (r *reader) markXML() {
	for _, opening := range []string{"<password>", "<passphrase>", `Password" value="`} {
		for at := 0; strings.Contains(r.Text[at:], opening); {
			at += strings.Index(r.Text[at:], opening) + len(opening)
			if length := strings.IndexAny(r.Text[at:], `<"`); length > 0 && !r.isReference(r.Text[at:at+length]) {
				r.markValue(r.Text[at:at+length], at, pair{})
			}
		}
	}
}

// npmLogin reads a key such as "//example.com/path/:_authToken". One without an address is for the
// default registry.
func (r *reader) npmLogin(key string, registry Host) (p pair, isLogin bool) {
	scope, field := "", key
	if colon := strings.LastIndexByte(key, ':'); colon >= 0 {
		scope, field = key[:colon], key[colon+1:]
	}
	if strings.HasPrefix(scope, "//") {
		registry = hostIn(scope)
		registry.Plaintext = slices.Contains(r.registries, Host{Name: registry.Name, Port: registry.Port, Plaintext: true})
	}
	field = strings.ToLower(field)
	return pair{[]Host{registry}, Registry, field == "_password"}, field == "_authtoken" || field == "_auth" || field == "_password"
}

func (r *reader) markNpmrc() {
	var registry Host
	for s := range settings(r.Text) {
		if s.key == "registry" {
			registry = hostIn(s.value)
		}
	}
	for s := range settings(r.Text) {
		if p, isLogin := r.npmLogin(s.key, registry); isLogin {
			r.markValue(s.value, s.start, p)
		} else if s.key == "cafile" {
			r.trust(s.value)
		}
	}
}

func (r *reader) trust(file string) {
	if rest, found := strings.CutPrefix(file, "~/"); found {
		file = path.Join(r.machine.Home, rest)
	}
	if path.IsAbs(file) {
		r.Authorities = append(r.Authorities, file)
	}
}

// readIndexes reads pip's and uv's files. uv takes the password of a named index from a variable.
func (r *reader) readIndexes() {
	names, hosts := map[int]string{}, map[int]Host{}
	for s := range settings(r.Text) {
		switch s.key {
		case "name":
			names[s.block] = s.value
		case "url":
			hosts[s.block] = hostIn(s.value)
		case "cert":
			r.trust(s.value)
		}
	}
	for block, name := range names {
		if host := hosts[block]; host.Name != "" {
			r.pair("UV_INDEX_"+variableName(name)+"_PASSWORD", Registry, host)
		}
	}
}

func (r *reader) markCargoConfig() {
	for s := range settings(r.Text) {
		if name, found := strings.CutPrefix(s.section, "registries."); found && s.key == "index" {
			r.nameCargoRegistry(name, s.value)
		} else if s.section == "registries" { // name = { index = "..." }
			r.nameCargoRegistry(strings.TrimSuffix(s.key, ".index"), s.value)
		} else if s.key == "cainfo" {
			r.trust(s.value)
		}
	}
	for s := range settings(r.Text) {
		if s.key == "token" {
			r.markValue(s.value, s.start, pair{hosts: []Host{r.cargo[cargoName(s.section)]}, service: Registry})
		}
	}
}

func (inv *Inventory) nameCargoRegistry(name, index string) {
	if host := hostIn(index); host.Name != "" && strings.Contains(index, "://") {
		name = cargoName(name)
		inv.cargo[name] = host
		inv.pair("CARGO_REGISTRIES_"+name+"_TOKEN", Registry, host)
	}
}

func cargoName(section string) string {
	return variableName(strings.Trim(strings.TrimPrefix(section, "registries."), `"'`))
}

func (r *reader) rewriteCargoTokens() (rewritten Template) {
	for s := range settings(r.Text) {
		if host := r.cargo[cargoName(s.section)]; s.key == "token" && host.Name != "" {
			rewritten.write("[", s.section, "]\ntoken = \"")
			rewritten.writeSecret(Secret{Name: r.name, Value: s.value, Hosts: []Host{host}, Service: Registry})
			rewritten.Holes[len(rewritten.Holes)-1].Variable = "CARGO_REGISTRIES_" + cargoName(s.section) + "_TOKEN" // "init" moves CARGO_HOME
			rewritten.write("\"\n")
		}
	}
	return rewritten
}

// rewriteNetrc keeps the logins of registries. Tools send any login that they find, and a host that
// would serve a stranger refuses a wrong password.
func (r *reader) rewriteNetrc() (rewritten Template) {
	var entries []map[string]string
	words := strings.Fields(r.Text)
	for i := 0; i+1 < len(words); i++ {
		if words[i] == "machine" || words[i] == "default" {
			entries = append(entries, map[string]string{})
		}
		if len(entries) > 0 && (words[i] == "machine" || words[i] == "login" || words[i] == "password") {
			entries[len(entries)-1][words[i]] = strings.Trim(words[i+1], `"`)
			i++
		}
	}
	for _, entry := range entries {
		hosts := slices.DeleteFunc(slices.Clone(r.registries), func(h Host) bool { return !strings.EqualFold(h.Name, entry["machine"]) })
		if len(hosts) == 0 || entry["password"] == "" || entry["login"] == "" {
			continue
		}
		rewritten.write("machine ", entry["machine"], " login ", entry["login"], " password ")
		rewritten.writeSecret(Secret{Name: r.name, Value: entry["password"], Hosts: hosts, Service: Registry})
		rewritten.write("\n")
	}
	rewritten.markByShape(r.name) // a token may stand as the login
	return rewritten
}

// yaml gives the text's tree, or nil if it is broken.
func (r *reader) yaml() *jsontree.Node {
	root, _ := yamltree.Parse(r.Text, 0, len(r.Text))
	return root
}

func (r *reader) markNode(n *jsontree.Node, p pair) {
	if value := n.Text(); value != "" {
		if i := strings.Index(r.Text[n.Start:n.End], value); i >= 0 {
			r.markValue(value, n.Start+i, p)
		}
	}
}

func (r *reader) markYarnrc(block *jsontree.Node, host Host) {
	if server := block.Get("npmRegistryServer").Text(); server != "" {
		host = hostIn(server)
	}
	r.markNode(block.Get("npmAuthToken"), pair{hosts: []Host{host}, service: Registry})
	r.markNode(block.Get("npmAuthIdent"), pair{service: Registry})
	for _, scope := range block.Get("npmScopes").Members() {
		r.markYarnrc(scope, host)
	}
	for _, registry := range block.Get("npmRegistries").Members() {
		r.markYarnrc(registry, hostIn(registry.Name()))
	}
}

func (r *reader) markGlabConfig() {
	for _, account := range r.yaml().Get("hosts").Members() {
		r.markNode(account.Get("token"), pair{hosts: []Host{hostIn(account.Name()), hostIn(account.Get("api_host").Text())}, service: Forge})
	}
}

// rewriteGHHosts keeps each host's active account. A token that is not in the file is in the keyring.
func (r *reader) rewriteGHHosts() (rewritten Template) {
	for _, account := range r.yaml().Members() {
		host := hostIn(account.Name())
		token := Secret{Name: r.name, Value: account.Get("oauth_token").Text(), Hosts: gitHubHosts(host), Service: Forge}
		if host.Name == "" || token.Value == "" && account.Get("user").Text() == "" {
			continue
		}
		if token.Value == "" {
			token.Lookup = []string{"gh", "auth", "token", "--hostname=" + account.Name()}
		}
		rewritten.write(strconv.Quote(account.Name()), ":\n")
		for _, key := range []string{"user", "git_protocol"} {
			if value := account.Get(key).Text(); value != "" {
				rewritten.write("    ", key, ": ", strconv.Quote(value), "\n")
			}
		}
		rewritten.write("    oauth_token: ")
		rewritten.writeSecret(token)
		rewritten.write("\n")
	}
	return rewritten
}
