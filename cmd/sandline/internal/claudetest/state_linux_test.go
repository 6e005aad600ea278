package claudetest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"sandline/policy/conformance/claude"
)

func TestChangesWaitForConsent(t *testing.T) {
	t.Parallel()
	const userSettings = "{\n\t\"sandbox\": {\"enabled\": true}\n}\n"
	m := newMachine(t, files{"~/.claude/settings.json": userSettings})
	session := &claude.Session{Model: m.serve(claude.Bash("touch a"), claude.Bash("touch b"), claude.Bash("touch a")), Remember: "localSettings"}
	said := m.play(session, "--", "--permission-mode", "default")
	if o := session.Outcomes; !o[0].Asked || !o[1].Asked || o[2].Asked {
		t.Errorf("a saved approval must hold for the session: %+v", o)
	}
	m.expect("the end of the session", said, "settings.local.json", `+ permissions.allow "Bash(touch a)"`, `+ permissions.allow "Bash(touch b)"`,
		"widened", "sandline claude --accept", "!blocked")

	m.play(&claude.Session{Model: m.serve(claude.Bash("touch c")), Remember: "userSettings"}, "--", "--permission-mode", "default")
	m.outside("ls a b c")
	m.expect("before consent", m.outside("cat ~/.claude/settings.json; ls -A . .claude"), "!touch", "!settings.local.json")
	m.expect("--changes", m.outside("sandline claude --changes"), "Bash(touch a)", "Bash(touch c)")
	m.expect("in Japanese", m.outside("sandline --lang ja claude --changes"), "同意が必要です", "!consent")
	m.expect("from inside", m.outside("sandline run -- sandline claude --accept 2>&1 || true; ls -A .claude"), "!settings.local.json\n.", "!were made")

	m.outside("sandline claude --accept")
	m.expect("after consent", m.outside("cat .claude/settings.local.json"), "Bash(touch a)", "Bash(touch b)")
	m.expect("the user's own layout", m.Read("~/.claude/settings.json"), "\t\"sandbox\": {\"enabled\": true},\n", "Bash(touch c)")
	m.outside("sandline claude -- mcp add --scope project other -- /bin/cat || true; sandline claude --discard")
	m.expect("after discarding", m.outside("sandline claude --changes; ls -A"), "No changes are waiting.", "!.mcp.json")
}

func TestARefreshedTokenIsKept(t *testing.T) {
	t.Parallel()
	certificate, authority := certify(t, "platform.claude.com", "api.anthropic.com")
	m := newMachine(t, files{"/srv/authority.pem": authority, "~/.claude/.credentials.json": `{"claudeAiOauth": {"accessToken": "old-access",
		"refreshToken": "old-refresh", "expiresAt": 1, "scopes": ["user:inference", "user:profile"], "subscriptionType": "max"}}`})
	m.outside("chmod 600 ~/.claude/.credentials.json")
	model := &claude.Model{Calls: []claude.Call{claude.Bash("true")}}
	// Other sessions need the new token at once, so the conversation goes on only when it is saved.
	model.OnCall = func(int) {
		for m.ctx.Err() == nil && !strings.Contains(m.Read("~/.claude/.credentials.json"), "new-refresh") {
			time.Sleep(50 * time.Millisecond)
		}
	}
	provider := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/oauth/token") {
			fmt.Fprint(w, `{"access_token": "new-access", "refresh_token": "new-refresh", "expires_in": 28800, "scope": "user:inference user:profile"}`)
		} else if r.URL.Path == "/v1/messages" && r.Header.Get("Authorization") == "Bearer new-access" {
			model.ServeHTTP(w, r)
		} else {
			http.NotFound(w, r)
		}
	}))
	provider.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	provider.StartTLS()
	defer provider.Close()
	proxy := httptest.NewServer(tunnelTo(provider.Listener.Addr().String()))
	defer proxy.Close()
	m.Env = []string{"HTTPS_PROXY=" + proxy.URL, "HTTP_PROXY=" + proxy.URL, "NODE_EXTRA_CA_CERTS=/srv/authority.pem"}

	session := &claude.Session{Model: model}
	said := m.play(session, "--")
	if !session.Outcomes[0].Answered || said != "" {
		t.Errorf("outcomes %+v; sandline said: %s", session.Outcomes, said)
	}
	m.expect("the token", m.outside("stat -c %a ~/.claude/.credentials.json; cat ~/.claude/.credentials.json"), "600\n", "new-refresh", "!old-refresh")
}

// tunnelTo is a proxy that leads every host to one address.
func tunnelTo(address string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		client, buffered, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer client.Close()
		server, err := net.Dial("tcp", address)
		if err != nil {
			return
		}
		fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() {
			defer server.Close()
			_, _ = io.Copy(server, buffered)
		}()
		_, _ = io.Copy(client, server)
	}
}

// certify makes a certificate that is its own authority.
func certify(t *testing.T, hosts ...string) (certificate tls.Certificate, text string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{DNSNames: hosts, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true}
	template.Subject.CommonName = "mock"
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
}
