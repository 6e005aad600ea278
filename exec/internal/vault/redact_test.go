package vault

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"sandline/policy/credential"
)

const token = "ghp_Zx81Zx81Zx81Zx81Zx81Zx81Zx81Zx81Zx81"

func TestPlaceholders(t *testing.T) {
	var v, other Vault
	s := credential.Secret{Value: token}
	got := v.Placeholder(s)
	if len(got) != len(token) || !strings.HasPrefix(got, "ghp_sandline") || got != v.Placeholder(s) || got == other.Placeholder(s) {
		t.Errorf("the placeholder is %q", got)
	}
	encode := base64.RawURLEncoding.EncodeToString
	jwt := "eyJhbGciOiJSUzI1NiJ9." + encode([]byte(`{"exp":5,"iss":"me","key":"hunter"}`)) + ".c2lnbmF0dXJl"
	for claims, want := range map[string]string{"": `{"exp":5,"sub":"sandline"}`, "key": `{"exp":5,"iss":"me","key":"sandline","sub":"sandline"}`} {
		got := new(Vault).Placeholder(credential.Secret{Value: jwt, Claims: strings.Fields(claims)})
		if parts := strings.Split(got, "."); len(parts) != 3 || parts[1] != encode([]byte(want)) || strings.Contains(jwt, parts[2]) {
			t.Errorf("masking %q gives %s", claims, got)
		}
	}
}

func TestUsualSpellingsAreReplaced(t *testing.T) {
	const value = `p@ss/"wo&rd"-4417-8830-5521`
	var v Vault
	v.Conceal(value)
	v.Conceal("short")
	quoted, _ := json.Marshal(value)
	for _, text := range []string{value, string(quoted), url.QueryEscape(value)} {
		if got := v.Mask("short " + text); len(got) != len("short "+text) || strings.Trim(got, `*"`) != "short " {
			t.Errorf("%s became %s", text, got)
		}
	}
	for _, user := range []string{"", "a:", "ab:", "abc:"} {
		if got := v.Mask(base64.StdEncoding.EncodeToString([]byte(user + value))); !strings.Contains(got, strings.Repeat("*", 32)) {
			t.Errorf("in base64 after %q it is %s", user, got)
		}
	}
}

// However the stream is cut, and however the secrets overlap, just their bytes change.
func TestFilterAgreesWithTheDefinition(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.StringMatching(`[ab]{2,5}`), 1, 3).Draw(t, "values")
		chunks := rapid.SliceOf(rapid.StringMatching(`[abc]{0,6}`)).Draw(t, "chunks")
		whole := strings.Join(chunks, "")
		want := []byte(whole)
		var patterns []pattern
		for _, value := range values {
			patterns = append(patterns, pattern{[]byte(value), []byte(strings.Repeat("*", len(value)))})
			for at := range whole {
				if strings.HasPrefix(whole[at:], value) {
					copy(want[at:], strings.Repeat("*", len(value)))
				}
			}
		}
		var f filter
		var got []byte
		for _, chunk := range chunks {
			got = append(got, f.push([]byte(chunk), patterns)...)
		}
		if got = append(got, f.release()...); string(got) != string(want) {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}

type screen struct {
	sync.Mutex
	text string
}

func (s *screen) Write(data []byte) (int, error) {
	s.Lock()
	defer s.Unlock()
	s.text += string(data)
	return len(data), nil
}

func TestWriterDoesNotStall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var v Vault
		var shown screen
		v.Conceal(token)
		w := v.Writer(&shown)
		step := func(text string, wait time.Duration, want string) {
			t.Helper()
			_, _ = w.Write([]byte(text))
			time.Sleep(wait)
			shown.Lock()
			defer shown.Unlock()
			if shown.text != want {
				t.Errorf("after %q: %q, want %q", text, shown.text, want)
			}
			shown.text = ""
		}
		step(`{"id": 1}`, 0, `{"id": 1}`)
		step("waiting", 2*shortHold, "waiting") // it ends as the token begins
		step(token[1:]+"!", 0, strings.Repeat("*", len(token)-1)+"!")
		step(token[:20], longHold/2, "")
		step(token[20:]+" gh", 0, strings.Repeat("*", len(token))+" ")
		w.Close()
		step("", 0, "gh")
	})
}
