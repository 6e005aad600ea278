package vault

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"

	"sandline/exec/internal/proxy"
	"sandline/policy/credential"
)

// exchange is a lender of one secret, and what became of the last request through it.
type exchange struct {
	*Lender
	placeholder string
	uses        []Use
	misplaced   int
	sent        *http.Request
	sentBody    string
	answer      func(*http.Request) *http.Response
}

func lend(s credential.Secret) *exchange {
	x := &exchange{answer: func(r *http.Request) *http.Response { return answer(r.Header.Get("Authorization"), nil) }}
	x.Lender = &Lender{Vault: &Vault{}, Misplaced: func(Use) { x.misplaced++ }, Permit: func(_ context.Context, u Use) error {
		if x.uses = append(x.uses, u); u.Write != "" {
			return errors.New("no writing")
		}
		return nil
	}}
	s.Hosts = []credential.Host{{Name: "own.example.com"}}
	x.placeholder = x.Lend(s)
	return x
}

func answer(body string, header http.Header) *http.Response {
	if header == nil {
		header = http.Header{"Echo": {body}}
	}
	return &http.Response{StatusCode: http.StatusOK, Header: header, Body: io.NopCloser(iotest.HalfReader(strings.NewReader(body)))}
}

// send makes a request such as "GET /path", and gives the answer's Echo header and its body.
func (x *exchange) send(line, body string, header ...string) (string, error) {
	method, path, _ := strings.Cut(line, " ")
	r, _ := http.NewRequest(method, "https://own.example.com"+path, strings.NewReader(body))
	for i := 0; i < len(header); i += 2 {
		r.Header.Set(header[i], header[i+1])
	}
	response, err := x.Intercept(proxy.Connection{Target: proxy.Target{Host: "own.example.com", Port: 443}, Secure: true})(proxy.RoundTripFunc(func(r *http.Request) (*http.Response, error) {
		sent, _ := io.ReadAll(r.Body)
		x.sent, x.sentBody = r, string(sent)
		return x.answer(r), nil
	})).RoundTrip(r)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return response.Header.Get("Echo") + string(text), err
}

func basic(login string) string { return "Basic " + base64.StdEncoding.EncodeToString([]byte(login)) }

func TestOnlyTheOwnHostIsOpened(t *testing.T) {
	l := &Lender{Vault: &Vault{}, Excluded: []credential.Host{{Name: "pinned.b.test"}}}
	l.Lend(credential.Secret{Value: token, Hosts: []credential.Host{{Name: "a.test"}, {Name: "*.b.test"}, {Name: "c.test", Port: 4873, Plaintext: true}}})
	for _, c := range []struct {
		host         string
		port         int
		secure, want bool
	}{
		{"a.test", 443, true, true}, {"a.test", 22, true, false}, {"a.test", 80, false, false}, {"a.test", 443, false, false}, {"x.a.test", 443, true, false},
		{"x.b.test", 443, true, true}, {"b.test", 443, true, false}, {"xb.test", 443, true, false}, {"pinned.b.test", 443, true, false},
		{"c.test", 4873, false, true}, {"c.test", 443, true, false},
	} {
		if got := l.Intercept(proxy.Connection{Target: proxy.Target{Host: c.host, Port: c.port}, Secure: c.secure}) != nil; got != c.want {
			t.Errorf("%+v", c)
		}
	}
	l.Lend(credential.Secret{Value: token, Hosts: []credential.Host{{Name: "public.test", Public: true}}})
	for client, want := range map[string]bool{"a.test Apache-HttpClient/4.5 (Java/21)": false, "a.test uv/1": true, "public.test uv/1": false, "public.test git/2.39": true} {
		host, agent, _ := strings.Cut(client, " ")
		if got := l.Intercept(proxy.Connection{Target: proxy.Target{Host: host, Port: 443}, Secure: true, Agent: agent}) != nil; got != want {
			t.Errorf("%s was opened: %v", client, got)
		}
	}
}

func TestValueGoesInAndDoesNotComeBack(t *testing.T) {
	x := lend(credential.Secret{Name: "T", Value: token, Service: credential.Forge})
	for given, want := range map[string]string{
		"Bearer " + x.placeholder: "Bearer " + token, basic("me:" + x.placeholder): basic("me:" + token), basic(x.placeholder + ":"): basic(token + ":"), "Bearer other": "Bearer other",
	} {
		got, err := x.send("GET /", "", "Authorization", given)
		if sent := x.sent.Header.Get("Authorization"); sent != want || err != nil {
			t.Errorf("%q was sent as %q, %v", given, sent, err)
		}
		if given != want && strings.Contains(got, want[10:24]) || len(got) != 2*len(want) {
			t.Errorf("%q came back as %q", given, got)
		}
	}
	if len(x.uses) != 3 {
		t.Errorf("uses: %v", x.uses)
	}
}

func TestValueIsNotPutWhereTheHostWouldKeepIt(t *testing.T) {
	x := lend(credential.Secret{Value: token})
	p := x.placeholder
	if _, err := x.send("POST /?key="+p, p, "X-Api-Key", p, "User-Agent", p, "X-Amz-Meta-Note", p, "Range", "bytes=0-5"); err != nil {
		t.Fatal(err)
	}
	h := x.sent.Header
	if h.Get("X-Api-Key") != token || h.Get("User-Agent") != p || h.Get("X-Amz-Meta-Note") != p || h.Get("Range") != "" || x.sentBody != p || x.sent.URL.RawQuery != "key="+p || x.misplaced != 1 {
		t.Errorf("sent %v %v %q", x.sent.URL, h, x.sentBody)
	}
}

func TestValueInTheKeyringIsFetchedOnce(t *testing.T) {
	x, lookups := lend(credential.Secret{Lookup: []string{"gh"}}), 0
	x.Lookup = func(context.Context, []string) (string, error) { lookups++; return token, nil }
	for _, given := range []string{"none", x.placeholder, x.placeholder} {
		if got, _ := x.send("GET /", "", "Authorization", given); strings.Contains(got, token) {
			t.Errorf("it came back: %s", got)
		}
	}
	if x.sent.Header.Get("Authorization") != token || lookups != 1 {
		t.Errorf("sent %v after %d lookups", x.sent.Header, lookups)
	}
}

func packed(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	w.Close()
	return out.String()
}

func TestCompressedAnswers(t *testing.T) {
	noise := make([]byte, 100<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	x := lend(credential.Secret{Value: token})
	serve := func(encoding, body string) {
		x.answer = func(*http.Request) *http.Response { return answer(body, http.Header{"Content-Encoding": {encoding}}) }
	}
	serve("gzip", packed(string(noise)+token+"end"))
	if got, err := x.send("GET /", "", "Accept-Encoding", "br, gzip"); got != string(noise)+x.placeholder+"end" || err != nil || x.sent.Header.Get("Accept-Encoding") != "gzip" {
		t.Errorf("for a client that unpacks: %d bytes, %v", len(got), err)
	}
	got, err := x.send("GET /", "")
	unpacker, _ := gzip.NewReader(strings.NewReader(got))
	if unpacked, _ := io.ReadAll(unpacker); err == nil || bytes.Contains(unpacked, []byte(token[:8])) {
		t.Errorf("for a client that does not, the secret got through: %v", err)
	}
	archive := packed(string(noise) + "ghp_")
	serve("gzip", archive)
	if got, err := x.send("GET /", ""); got != archive || err != nil {
		t.Errorf("an archive was changed: %v", err)
	}
	serve("br", "unreadable")
	if got, err := x.send("GET /", ""); got != "" || err == nil {
		t.Errorf("an unknown encoding passed: %q", got)
	}
}
