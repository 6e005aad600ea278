package boundary

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/credential"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/outside"
)

type (
	// SecretVariable is a variable that holds secrets, and what the program gets of it.
	SecretVariable = grant.SecretVariable
	// Copy is what the program finds in place of a file that holds secrets.
	Copy = grant.Copy
	// TLS says how the proxy opens connections.
	TLS = grant.TLS
)

// SecretVariables picks the secrets from the "NAME=value" entries that a program is to start with.
func (b *Sandbox) SecretVariables(env []string) []SecretVariable {
	secrets := b.access.SecretVariables(env)
	if !strings.Contains(b.Name, ":") || len(secrets) == 0 {
		return secrets
	}
	definition, signsIn := b.definition(), strings.HasPrefix(b.Name, "helper:") && b.PrintsCredentials() && b.access.AnswersTo(b.Name)
	for i, v := range secrets {
		secrets[i].Visible = v.Visible || signsIn || credential.Mentions(definition, v.Name)
	}
	return secrets
}

// definition is the text in which a hook, server or helper names the variables that it needs: its
// entry in the settings, and those of its scripts that no command could have rewritten.
func (b *Sandbox) definition() string {
	var text strings.Builder
	s := b.settings.config
	kind, name, _ := strings.Cut(b.Name, ":")
	for _, c := range outside.Commands(s) {
		if !strings.HasSuffix(string(c.Kind), kind) || !b.access.Trusted() && c.Value.File.Scope.InRepository() {
			continue
		}
		scripts := c.Code()
		if c.Name != name && !slices.ContainsFunc(scripts, func(code outside.Script) bool { return path.Base(code.File.Path) == name }) {
			continue
		}
		text.WriteString(jsontree.Format(c.Value.Node))
		for _, code := range scripts {
			if !b.access.Files().Write(code.File.Path).Allowed() {
				text.WriteString("\n" + code.File.Text)
			}
		}
	}
	return text.String()
}

// PrintsCredentials reports whether the program is a helper whose job is to hand Claude Code a secret.
func (b *Sandbox) PrintsCredentials() bool {
	if server, isServer := strings.CutPrefix(b.Name, "server:"); isServer { // a remote one starts only its headersHelper
		return slices.ContainsFunc(outside.Commands(b.settings.config), func(c outside.Command) bool {
			return c.Name == server && c.Line.Name() == "headersHelper" && c.Value.At("url").Set()
		})
	}
	helper, isHelper := strings.CutPrefix(b.Name, "helper:")
	return isHelper && slices.Contains([]string{
		"apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "otelHeadersHelper", "proxyAuthHelper",
	}, helper)
}

// Copies lists the files that are shown with placeholders in place of their secrets.
func (b *Sandbox) Copies() []Copy { return b.access.Copies() }

// TLS gives the user's choices for opened connections.
func (b *Sandbox) TLS() TLS { return b.access.TLS() }

// GrantedSecrets lists the secrets in the files that are open to some programs only.
func (b *Sandbox) GrantedSecrets() []credential.Secret { return b.access.GrantedSecrets() }
