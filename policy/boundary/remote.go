package boundary

import (
	"sandline/policy/internal/config"
	"sandline/policy/internal/gitconfig"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/ownfile"
)

// GitUses says what git's configuration may need of a sandbox.
func (s Settings) GitUses() gitconfig.Uses { return config.Derive(s.config, gitconfig.UsesOf) }

// Repository is the checkout that the start folder lies in. It is zero outside one.
func (s Settings) Repository() config.Repository { return s.config.Repository }

// Push says whether a branch of the project's remotes may be pushed to unasked.
func (s Settings) Push(branch string) Access {
	for _, p := range ownfile.Of(s.config).Pushes {
		if p.Covers(branch) {
			return Access{Decision: Allow, Source: sourceOf(grant.Origin{Value: p.Value})}
		}
	}
	return Access{Decision: Ask}
}

// Trusted reports whether the user trusts the folder.
func (b *Sandbox) Trusted() bool { return b.access.Trusted() }

// CanChange reports whether a command can change a file or, if it is a link, what it leads to.
func (b *Sandbox) CanChange(path string) bool {
	return b.access.Files().WriteAt(path, path).Allowed() || b.access.Files().Write(path).Allowed()
}
