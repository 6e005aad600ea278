package vault

import (
	"bytes"
	"context"
	"encoding/base64"
	"net/http"
	"slices"
	"strings"
	"sync"

	"sandline/exec/internal/proxy"
	"sandline/policy/credential"
)

// A Use is one request that would carry a secret.
type Use struct {
	Secret credential.Secret
	Target proxy.Target
	// Write is set if the request could change something at a registry or a forge. It shows the request.
	Write string
}

// A Lender holds the secrets that one program may use. Lend must not be called once it intercepts.
type Lender struct {
	Vault *Vault
	// Permit decides on each use, and may wait for a person. The client is shown the error.
	Permit func(context.Context, Use) error
	// Misplaced hears of a placeholder that was left as it is, since it was not in a header for its own host.
	Misplaced func(Use)
	// Lookup runs the command that prints a secret's value.
	Lookup func(ctx context.Context, argv []string) (string, error)
	// Excluded hosts are never opened.
	Excluded []credential.Host
	// AllClientsTrust is set if the authority is the user's own, which even Java may know.
	AllClientsTrust bool

	loans []*loan
}

type loan struct {
	credential.Secret
	placeholder string

	mu       sync.Mutex
	found    string // by Lookup
	patterns []pattern
}

// Lend gives the placeholder of a secret, which the program can then use at the secret's hosts.
func (l *Lender) Lend(s credential.Secret) (placeholder string) {
	placeholder = l.Vault.Placeholder(s)
	if len(s.Hosts) > 0 {
		l.loans = append(l.loans, &loan{Secret: s, placeholder: placeholder})
	}
	return placeholder
}

// HasLent reports whether the program can use any secret.
func (l *Lender) HasLent() bool { return len(l.loans) > 0 }

// readsVariables recognises the clients that are sure to trust the authorities that variables name.
func readsVariables(agent string) bool {
	return strings.HasPrefix(agent, "git/") || strings.HasPrefix(agent, "curl/")
}

// isJava recognises the clients that read no variable to learn which authorities to trust. Their
// connections stay closed, so that they work as far as they can without a secret.
func isJava(agent string) bool {
	return strings.Contains(agent, "Java") || strings.Contains(agent, "JDK") || strings.HasPrefix(agent, "Gradle/") || strings.HasPrefix(agent, "okhttp/")
}

// Intercept is a [proxy.Interceptor].
func (l *Lender) Intercept(c proxy.Connection) proxy.Middleware {
	var own []*loan
	for _, loan := range l.loans {
		if slices.ContainsFunc(loan.Hosts, func(h credential.Host) bool {
			return h.Covers(c.Host, c.Port, c.Secure) && (!h.Public || readsVariables(c.Agent))
		}) {
			own = append(own, loan)
		}
	}
	excluded := slices.ContainsFunc(l.Excluded, func(h credential.Host) bool { return h.Matches(c.Host) })
	if own == nil || c.Secure && (excluded || isJava(c.Agent) && !l.AllClientsTrust) {
		return nil
	}
	// Of two loans of one value, that whose writes need consent decides.
	slices.SortStableFunc(own, func(a, b *loan) int { return int(b.Service) - int(a.Service) })
	return func(next http.RoundTripper) http.RoundTripper {
		return proxy.RoundTripFunc(func(r *http.Request) (*http.Response, error) { return l.send(next, r, c.Target, own) })
	}
}

func (l *Lender) send(next http.RoundTripper, r *http.Request, target proxy.Target, own []*loan) (*http.Response, error) {
	var patterns []pattern
	for _, loan := range own {
		if len(loan.placesIn(r.Header)) > 0 && !isPush(r) {
			logins, err := l.inject(r, target, loan)
			if err != nil {
				return nil, err
			}
			patterns = append(patterns, logins...)
		}
		patterns = append(patterns, loan.spellings()...)
	}
	for _, loan := range l.loans {
		if l.Misplaced != nil && !isPush(r) && (len(loan.placesIn(r.Header)) > 0 || strings.Contains(r.URL.RawQuery, loan.placeholder)) {
			l.Misplaced(Use{Secret: loan.Secret, Target: target})
		}
	}
	return scrubbed(next, r, func() []pattern { return patterns })
}

// inject puts in the real value. It gives the Basic logins that it made, which an answer must not repeat.
func (l *Lender) inject(r *http.Request, target proxy.Target, loan *loan) (logins []pattern, err error) {
	write, err := describeWrite(r, loan.Service)
	if err != nil {
		return nil, err
	}
	value, err := loan.value(r.Context(), l)
	if err != nil {
		return nil, err
	}
	if err := l.Permit(r.Context(), Use{loan.Secret, target, write}); err != nil {
		return nil, proxy.Refuse(err)
	}
	for _, field := range loan.placesIn(r.Header) {
		if login, isBasic := basicLogin(*field); isBasic && strings.Contains(login, loan.placeholder) {
			encoded := base64.StdEncoding.EncodeToString([]byte(strings.ReplaceAll(login, loan.placeholder, value)))
			*field, logins = "Basic "+encoded, append(logins, pattern{[]byte(encoded), bytes.Repeat([]byte("*"), len(encoded))})
		} else {
			*field = strings.ReplaceAll(*field, loan.placeholder, value)
		}
	}
	if loan.Service != credential.Registry { // whose installers read parts of archives
		r.Header.Del("Range") // or an echo could be fetched in pieces too small to recognise
	}
	return logins, nil
}

func (l *loan) value(ctx context.Context, lender *Lender) (string, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.Value == "" && l.found == "" {
		value, err := lender.Lookup(ctx, l.Lookup)
		if err != nil {
			return "", err
		}
		lender.Vault.Conceal(value)
		l.found, l.patterns = value, nil
	}
	return l.Value + l.found, nil
}

func (l *loan) spellings() []pattern {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.patterns == nil {
		value := l.Value + l.found
		l.patterns = patternsOf(value, l.placeholder)
		if login, isBasic := basicLogin("Basic " + value); isBasic { // as npm's _auth is
			_, password, _ := strings.Cut(login, ":")
			l.patterns = append(l.patterns, patternsOf(password, "")...)
		}
	}
	return l.patterns
}

// placesIn finds the header values that hold the placeholder and may be given the real value.
func (l *loan) placesIn(header http.Header) (fields []*string) {
	for name, values := range header {
		for i, value := range values {
			login, _ := basicLogin(value)
			if (strings.Contains(value, l.placeholder) || strings.Contains(login, l.placeholder)) && authenticates(name, l.Service) {
				fields = append(fields, &values[i])
			}
		}
	}
	return fields
}

func basicLogin(value string) (login string, isBasic bool) {
	scheme, encoded, _ := strings.Cut(value, " ")
	if !strings.EqualFold(scheme, "Basic") {
		return "", false
	}
	decoded, err := base64.StdEncoding.DecodeString(strings.TrimSpace(encoded))
	return string(decoded), err == nil && strings.Contains(string(decoded), ":")
}

// authenticates reports whether a header may carry a secret. Hosts log or store the others, where a
// command could fetch the value in some form that we do not recognise.
func authenticates(name string, service credential.Service) bool {
	name = strings.ToLower(name)
	if service != credential.AnyService {
		return name == "authorization" || name == "private-token" || name == "job-token" || name == "deploy-token"
	}
	for _, prefix := range []string{"accept", "content-", "if-", "user-agent", "referer", "origin", "from", "range", "link", "slug", "forwarded", "x-forwarded-", "trace"} {
		if strings.HasPrefix(name, prefix) {
			return false
		}
	}
	return !strings.Contains(name, "-meta") && !strings.Contains(name, "request-id") && !strings.Contains(name, "correlation")
}
