// Package vault lets programs use secrets that they cannot see. They get placeholders; the proxy
// puts in the real value on the way to the secret's own host, and takes it out of what comes back.
package vault

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"strings"
	"sync"
	"sync/atomic"

	"sandline/policy/credential"
)

const (
	// mark is in every placeholder, so that whoever meets one can tell what it is.
	mark = "sandline"
	// leastRandom is how many characters of a placeholder tell it from the others.
	leastRandom = 8
)

// A Vault holds the secrets of one session. Its zero value is empty, and it is safe for concurrent use.
type Vault struct {
	mu sync.Mutex
	// placeholders are by value, so that a secret that stands in two places has one.
	placeholders map[string]string
	concealed    map[string]bool
	patterns     atomic.Pointer[[]pattern]
}

// Placeholder gives what programs see in a secret's place, the same all through the session. It is
// as long as the value, unless that is very short, and says nothing else of it but its issuer.
func (v *Vault) Placeholder(s credential.Secret) string {
	v.mu.Lock()
	defer v.mu.Unlock()
	key := s.Value + strings.Join(s.Lookup, " ")
	if v.placeholders[key] == "" {
		if v.placeholders == nil {
			v.placeholders = map[string]string{}
		}
		v.placeholders[key] = newPlaceholder(s)
	}
	return v.placeholders[key]
}

func newPlaceholder(s credential.Secret) string {
	if token, ok := fakeJWT(s); ok {
		return token
	}
	prefix := credential.Prefix(s.Value) + mark
	return prefix + random(max(len(s.Value)-len(prefix), leastRandom))
}

func random(length int) (text string) {
	for len(text) < length {
		text += rand.Text()
	}
	return text[:length]
}

// fakeJWT keeps a JSON Web Token well-formed, for clients that look inside.
func fakeJWT(s credential.Secret) (token string, ok bool) {
	encoding, parts := base64.RawURLEncoding, strings.Split(s.Value, ".")
	if len(parts) != 3 || !strings.HasPrefix(s.Value, "eyJ") {
		return "", false
	}
	var real map[string]json.RawMessage
	if payload, err := encoding.DecodeString(parts[1]); err != nil || json.Unmarshal(payload, &real) != nil {
		return "", false
	}
	claims := map[string]any{"sub": mark}
	for name, value := range real {
		if len(s.Claims) > 0 || name == "exp" {
			claims[name] = value
		}
	}
	for _, name := range s.Claims {
		claims[name] = mark
	}
	payload, err := json.Marshal(claims)
	return encoding.EncodeToString([]byte(`{"alg":"HS256","typ":"JWT"}`)) + "." + encoding.EncodeToString(payload) + "." + mark + random(35) + "A", err == nil
}

// Conceal has a value replaced in what programs print from now on.
func (v *Vault) Conceal(value string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.concealed[value] {
		return
	}
	if v.concealed == nil {
		v.concealed = map[string]bool{}
	}
	v.concealed[value] = true
	patterns := append(patternsOf(value, ""), v.known()...)
	v.patterns.Store(&patterns)
}

func (v *Vault) known() []pattern {
	if patterns := v.patterns.Load(); patterns != nil {
		return *patterns
	}
	return nil
}

// Mask replaces the secrets in a text.
func (v *Vault) Mask(text string) string { return replaceAll(text, v.known()) }
