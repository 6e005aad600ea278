package check

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/decide"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/shell"
	"sandline/policy/message"
)

func readableCredentials() Check {
	return Check{ID: "readable-credentials", Level: Info, Summary: message.New("finding.readable-credentials"), run: (*pass).readableCredentials}
}

func (p *pass) readableCredentials() {
	file := p.mainFile()
	if file == nil || p.LooseFile != "" {
		return
	}
	var shown, rules []string
	warned := p.openSecretFiles()
	for _, place := range p.credentialPlaces() {
		info, err := p.Disk.Stat(place)
		if err != nil || slices.Contains(warned, place) {
			continue
		}
		secrets, pattern := []string{place}, p.rulePath(file, place)
		if info.IsDir() {
			secrets, pattern = p.privateFilesIn(place), pattern+"/**"
		}
		if slices.ContainsFunc(secrets, p.isExposed) {
			shown, rules = append(shown, p.Short(place)), append(rules, "Read("+pattern+")")
		}
	}
	if len(shown) > 0 {
		p.reportAt(startOf(file, "permissions"), message.New("finding.credentials-readable", message.ShortList("files", plain(shown)))).
			offer(p.newRules(file, rule.Deny, rules...).safeIf(!p.sandboxed)) // the sandbox would hide the files from the tools that need them too
	}
}

func (p *pass) credentialPlaces() []string {
	var places []string
	const mostFolders = 60
	for file, isDir := range p.projectTree(mostFolders, mayHoldCredentials) {
		if !isDir && isCredentialName(path.Base(file)) {
			places = append(places, file)
		}
	}
	if p.RepoOnly {
		return places // the user's own denials are not being read
	}
	return append(places, slices.DeleteFunc(grant.CredentialFiles(p.Settings), func(place string) bool {
		return place == path.Join(p.ConfigDir, "ide")
	})...)
}

func (p *pass) privateFilesIn(dir string) []string {
	const mostEntries = 50
	var files []string
	entries, _ := p.Disk.ReadDir(dir)
	for _, entry := range entries[:min(len(entries), mostEntries)] {
		if name := entry.Name(); !isPublicInStore(name) {
			files = append(files, path.Join(dir, name))
		}
	}
	return files
}

// isPublicInStore reports whether a file of this name, in a folder such as ~/.ssh, holds no secret.
func isPublicInStore(name string) bool {
	return strings.HasSuffix(name, ".pub") || strings.HasPrefix(name, "known_hosts") ||
		name == "config" || name == "authorized_keys" || name == "allowed_signers"
}

// isCredentialName reports whether a file of this name holds credentials, wherever it lies.
func isCredentialName(name string) bool {
	switch name {
	case ".env", ".env.production", ".dev.vars", "id_rsa", "id_ecdsa", "id_ed25519", ".netrc", ".pgpass", ".git-credentials",
		"credentials.json", "service-account.json", "terraform.tfstate", "master.key":
		return true
	}
	return strings.HasPrefix(name, ".env.") && strings.HasSuffix(name, ".local")
}

// mayHoldCredentials leaves out samples, and folders that are large and seldom hold any.
func mayHoldCredentials(folder string) bool {
	return !shell.OneOf(folder, "testdata", "fixtures", "__fixtures__", "examples", "templates", "docs", "dist", "build",
		"target", "__pycache__", ".claude", ".github", ".cache", ".next")
}

// isExposed reports whether a file is neither denied nor, with the sandbox hiding it, behind a prompt.
func (p *pass) isExposed(file string) bool {
	switch t := p.try(fileCall("Read", file, p.promptMode())); {
	case t.Decision == decide.Deny:
		return false
	case t.allowed() || !p.sandboxed:
		return true
	}
	return grant.Of(p.Settings).Files().Read(file).Allowed()
}
