// Package remote lets git in a sandbox fetch, push and sign with the user's credentials, which stay outside.
//
//	HTTPS    the proxy opens git's TLS, and adds the login that the user's credential helper gives
//	SSH      git's ssh is sandline, which has the user's own ssh run outside
//	signing  git's gpg and ssh-keygen are sandline too
//
// A command chooses only among the project's remotes, and between fetching and pushing. The address,
// the programs and the key all come from configuration that no command can write.
package remote

import (
	"context"
	"sync"

	"sandline/exec/internal/hostrun"
	"sandline/exec/internal/proxy"
	"sandline/policy/message"
)

// A Lender acts with the user's credentials for one program.
type Lender struct {
	Host hostrun.Host
	// Root is the top of the checkout, GitDir its own git folder, and CommonDir the shared one. They
	// are empty outside a repository.
	Root, GitDir, CommonDir string
	// Trusted lets the repository's own configuration name programs.
	Trusted bool
	// PrivateDir is a folder that no sandbox can reach.
	PrivateDir string
	Logins     *Logins

	// Connect decides on a connection that does not pass through the proxy.
	Connect func(context.Context, proxy.Target) error
	// Approve decides on a push, and may wait for a person. The error is shown to the client.
	Approve func(context.Context, Push) error
	// Used hears of each use of a credential. The target is zero for a signature.
	Used func(name string, target proxy.Target)
	// Conceal hears of each password before it is used.
	Conceal func(value string)
	// Note explains a failure.
	Note func(message.Message)
	// Words gives a message as one line for the client.
	Words func(message.Message) string
}

// The names of the credentials, for Used.
const (
	usedHelper = "git credential"
	usedSSH    = "ssh key"
	usedSigner = "signing key"
)

// Logins holds what the credential helpers have given in one session, so that each asks the user at most once.
type Logins struct {
	mu    sync.Mutex
	byURL map[string]login
	// moved holds the paths to which servers have redirected remotes, by URL.
	moved sync.Map
}
