package exec

import (
	"cmp"
	"crypto/tls"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"sandline/exec/event"
	"sandline/exec/internal/environ"
	"sandline/exec/internal/proxy"
	"sandline/exec/internal/remote"
	"sandline/exec/internal/vault"
	"sandline/platform/plan"
	"sandline/policy/boundary"
	"sandline/policy/credential"
	"sandline/policy/message"
)

// sessionSecrets is what the programs of a session share.
type sessionSecrets struct {
	vault  vault.Vault
	logins remote.Logins

	mu sync.Mutex
	// authorities are by the file of the user's own certificate, or "" for the one that we make.
	authorities map[string]*proxy.Authority
	// mayWrite holds the tokens and hosts for which a person has allowed every write.
	mayWrite map[string]bool
	// asking is held during a question about a write, so that one answer covers one request.
	asking sync.Mutex
}

func (s *sessionSecrets) authority(choice boundary.TLS) (authority *proxy.Authority, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if known := s.authorities[choice.CertFile]; known != nil {
		return known, nil
	}
	if choice.CertFile == "" {
		authority, err = proxy.NewAuthority()
	} else if authority, err = proxy.LoadAuthority(choice.CertFile, choice.KeyFile); err != nil {
		err = message.New("secrets.own-authority", message.Text("file", choice.CertFile), message.Part("cause", message.Of(err))).Wrap(err)
	}
	if s.authorities == nil {
		s.authorities = map[string]*proxy.Authority{}
	}
	s.authorities[choice.CertFile] = authority
	return authority, err
}

// mask takes the secrets that we know out of what a program may have put into an event.
func (s *sessionSecrets) mask(e event.Event, p message.Printer) event.Event {
	e.Command, e.Path = s.vault.Mask(e.Command), s.vault.Mask(e.Path)
	e.Allow, e.Remedy = s.vault.Mask(e.Allow), s.vault.Mask(e.Remedy)
	if e.Text.IsZero() {
		return e
	}
	if text := e.Text.String(); s.vault.Mask(text) != text {
		e.Text = message.Verbatim(s.vault.Mask(p.Text(e.Text)))
	}
	return e
}

// secrets is what one launch withholds from its program, and lends to it.
type secrets struct {
	*launch
	kept   *sessionSecrets
	lender vault.Lender
	tls    boundary.TLS
	// env is the program's environment, with placeholders.
	env       environ.List
	variables []boundary.SecretVariable
	folder    sharedFolder
	// forGit, if set, is the interceptor for git's own connections.
	forGit proxy.Interceptor
	// trustWritten waits for the files that tell the program which authorities to trust.
	trustWritten func() error
	output       watchedOutput
}

func (l *launch) newSecrets(kept *sessionSecrets, env environ.List) *secrets {
	s := &secrets{launch: l, kept: kept, tls: l.boundary.TLS(), env: env, trustWritten: func() error { return nil }}
	s.lender = vault.Lender{Vault: &kept.vault, Permit: s.permit, Misplaced: s.explainMisplaced, Lookup: s.lookUp, Excluded: s.tls.Excluded}
	s.lender.AllClientsTrust = s.tls.CertFile != ""
	s.variables = l.boundary.SecretVariables(s.env)
	for _, v := range s.variables {
		for _, hole := range v.Holes {
			s.conceal(hole.Value)
		}
		if v.Withheld() {
			s.env.Unset(v.Name)
		} else if !v.Visible {
			s.env.Set(v.Name, v.Fill(s.placeholder))
		}
	}
	if l.program.isChild() {
		for _, granted := range l.boundary.GrantedSecrets() {
			s.conceal(granted.Value)
		}
	}
	return s
}

// conceal leaves out a password that is also in the project's path, or no path could be printed.
func (s *secrets) conceal(value string) {
	if !strings.Contains(s.options.Settings.Dir, value) {
		s.kept.vault.Conceal(value)
	}
}

// placeholder lends a secret to the program. Claude Code's own connections are never opened.
func (s *secrets) placeholder(hole credential.Hole) string {
	if s.program.Role != nil && !s.program.isChild() {
		hole.Hosts = nil
	}
	s.conceal(hole.Value)
	placeholder := s.lender.Lend(hole.Secret)
	if hole.Variable != "" && hole.Hosts != nil && s.env.Get(hole.Variable) == "" {
		s.env.Set(hole.Variable, placeholder)
	}
	return placeholder
}

// interceptGit lets intercept open git's connections, and adds files of authorities that git is
// configured to trust. It must come before addTo.
func (s *secrets) interceptGit(intercept proxy.Interceptor, authorities ...string) {
	s.forGit, s.tls.Authorities = intercept, slices.Concat(s.tls.Authorities, authorities)
}

// addTo puts the copies of files into the plan, and begins to write what opening TLS needs.
func (s *secrets) addTo(p *plan.Plan) error {
	s.lendToGit()
	copies := s.boundary.Copies()
	texts := make([]string, len(copies))
	for i, c := range copies {
		texts[i] = c.Fill(func(hole credential.Hole) string { return cmp.Or(s.reference(c, hole), s.placeholder(hole)) })
	}
	opens := s.lender.HasLent() || s.forGit != nil
	if len(copies) == 0 && !opens {
		return nil
	}
	if err := s.folder.make(p, s.options.Settings.OS); err != nil {
		return message.New("secrets.no-folder", message.Part("cause", message.Of(err))).Wrap(err)
	}
	for i, c := range copies {
		if err := s.show(p, c, texts[i]); err != nil {
			return message.New("secrets.no-folder", message.Part("cause", message.Of(err))).Wrap(err)
		}
	}
	if opens {
		trust, done := proxy.TrustFrom(s.fileIn, s.tls.Authorities...), make(chan error, 1)
		go func() { done <- s.writeTrust(trust) }() // while the sandbox starts
		s.trustWritten = sync.OnceValue(func() error { return <-done })
		s.nameTrust()
	}
	return nil
}

// fileIn reads a variable of the program's that names a file.
func (s *secrets) fileIn(name string) string {
	if file := s.env.Get(name); file == "" || path.IsAbs(file) {
		return file
	}
	return path.Join(s.workDir(), s.env.Get(name))
}

const allAuthorities, addedAuthorities = "authorities.pem", "added-authorities.pem"

func (s *secrets) writeTrust(trust *proxy.Trust) error {
	authority, err := s.kept.authority(s.tls)
	if err != nil {
		return err
	}
	added := append(authority.PEM(), trust.Added()...)
	return cmp.Or(s.folder.write(addedAuthorities, added), s.folder.write(allAuthorities, added),
		proxy.AppendSystem(path.Join(s.folder.outside, allAuthorities)))
}

func (s *secrets) nameTrust() {
	names := []string{"GIT_SSL_CAINFO"}
	if s.lender.HasLent() {
		names = proxy.BundleVariables()
		s.env.Set(proxy.NodeVariable, s.folder.path(addedAuthorities))
		if len(s.tls.Authorities) > 0 || s.env.Get("npm_config_cafile")+s.env.Get("NPM_CONFIG_CAFILE") != "" { // npm's own setting leaves out all others
			s.env.Unset("NPM_CONFIG_CAFILE")
			names = append(names, "npm_config_cafile")
		}
	}
	for _, name := range names {
		s.env.Set(name, s.folder.path(allAuthorities))
	}
}

// serve makes the proxy put in the secrets that were lent.
func (s *secrets) serve(server *proxy.Server) error {
	server.Upstream.Trust = proxy.TrustFrom(environ.List(s.options.Settings.Env).Get, s.tls.Authorities...)
	if s.forGit != nil {
		server.Interceptors = append(server.Interceptors, s.forGit)
	}
	server.Interceptors = append(server.Interceptors, s.lender.Intercept)
	server.Certify = func(host string) (*tls.Certificate, error) {
		authority, err := s.kept.authority(s.tls)
		if err != nil {
			return nil, err
		}
		return authority.Certify(host)
	}
	return s.trustWritten()
}

func (s *secrets) close() {
	if _ = s.trustWritten(); s.folder.outside != "" {
		os.RemoveAll(s.folder.outside)
	}
}
