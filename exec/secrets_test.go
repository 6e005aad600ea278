package exec

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"sandline/platform/plan"
	"sandline/policy/boundary"
)

func TestWithoutMountsToolsArePointedAtTheirCopies(t *testing.T) {
	const token = "hunter-4417-8830-5521"
	in := boundary.Input{Dir: "/u/p", Home: "/u", ManagedDir: "/m", OS: "macos", ClaudeVersion: "newest", Disk: fstest.MapFS{
		"u/p/README":             {},
		"u/.npmrc":               {Data: []byte("registry=https://r.example.com\n//r.example.com/:_authToken=" + token)},
		"u/.config/gh/hosts.yml": {Data: []byte("git.example.com:\n  oauth_token: " + token)},
	}}
	box, err := boundary.Load(in).Sandbox(boundary.Options{})
	if err != nil {
		t.Fatal(err)
	}
	l := &launch{running: &running{Session: newSession(Options{Settings: in})}, boundary: box}
	s := l.newSecrets(&l.sessionSecrets, nil)
	defer s.close()
	var p plan.Plan
	if err := s.addTo(&p); err != nil || s.trustWritten() != nil {
		t.Fatal(err, s.trustWritten())
	}
	for file, want := range map[string]string{
		s.env.Get("NPM_CONFIG_USERCONFIG"):        "registry=https://r.example.com\n//r.example.com/:_authToken=sandline",
		s.env.Get("GH_CONFIG_DIR") + "/hosts.yml": "oauth_token: sandline",
		s.env.Get("SSL_CERT_FILE"):                "BEGIN CERTIFICATE",
	} {
		text, _ := os.ReadFile(file)
		if !strings.Contains(string(text), want) || strings.Contains(string(text), token) || !strings.HasPrefix(file, p.AllowRead[0].Path) || p.DenyWrite[0] != p.AllowRead[0] {
			t.Errorf("%s holds %.200q", file, text)
		}
	}
}
