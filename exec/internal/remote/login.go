package remote

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"sandline/exec/internal/environ"
	"sandline/policy/message"
)

type login struct{ user, password string }

// secret is the password, unless the token stands in the user's place.
func (l login) secret() string {
	if l.password == "x-oauth-basic" {
		return l.user
	}
	return cmp.Or(l.password, l.user)
}

func (l *Logins) get(r repository) (login, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	known, found := l.byURL[r.helperURL()]
	return known, found
}

func (l *Logins) forget(r repository) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.byURL, r.helperURL())
}

// fill asks the user's credential helpers. They are never told to store or erase a login, so no
// command can change what they hold.
func (l *Lender) fill(ctx context.Context, c config, r repository) (found login, err error) {
	l.Logins.mu.Lock()
	defer l.Logins.mu.Unlock()
	if known, ok := l.Logins.byURL[r.helperURL()]; ok {
		return known, nil
	}
	cmd, err := l.Host.Command(ctx, "git", "credential", "fill")
	if err != nil {
		return found, err
	}
	env := environ.List(slices.DeleteFunc(cmd.Env, func(entry string) bool {
		return strings.HasPrefix(entry, "GIT_CONFIG") || strings.HasPrefix(entry, "GIT_DIR=") || strings.HasPrefix(entry, "GIT_TRACE")
	}))
	env = append(env, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_TERMINAL_PROMPT=0")
	cause := message.New("remote.helper-silent").Err()
	for _, s := range c {
		if section, _, _ := s.split(); section != "credential" && section != "http" && s.key != "core.askpass" {
			continue
		}
		if err := l.vetHelper(s); err != nil {
			cause = err
			continue
		}
		Configure(&env, s.key, s.value)
	}
	cmd.Env, cmd.Stdin = env, strings.NewReader("url="+r.helperURL()+"\n\n")
	output, err := cmd.Output() // its errors are dropped, since a helper may print what it holds
	if err != nil {
		return found, cause
	}
	for line := range strings.Lines(string(output)) {
		switch name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "="); name {
		case "username":
			found.user = value
		case "password":
			found.password = value
		}
	}
	if l.Conceal(found.secret()); l.Logins.byURL == nil {
		l.Logins.byURL = map[string]login{}
	}
	l.Logins.byURL[r.helperURL()] = found
	return found, nil
}

func (l *Lender) vetHelper(s setting) error {
	if !namesProgram(s.key) {
		return nil
	}
	return cmp.Or(l.Host.Vet(s.value), l.Host.Vet("git-credential-"+s.value))
}
