package gitconfig

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
)

// Uses says what git's configuration may need of a sandbox. Every includeIf counts, so it errs towards yes.
type Uses struct {
	// HTTPS holds the URLs, or their starts, by which a remote or a submodule may be reached that way.
	HTTPS []string
	// Signing is set if the user has a key for commits, and KeyCommand if a command finds it.
	Signing, KeyCommand bool
	// LFSLogins are the keys that make Git LFS ask for a login before it tries without.
	LFSLogins []string
	// Authorities are the files of http.sslCAInfo.
	Authorities []string
}

// UsesOf reads the user's files and the repository's.
func UsesOf(s *config.Settings) (uses Uses) {
	r := &reader{Survey: &Survey{}, settings: s, parsed: map[string][]Setting{}, named: map[string]bool{}}
	files, repo := r.userFiles(), s.Repository
	if repo.Root != "" {
		files = append(files, path.Join(repo.CommonDir, "config"), path.Join(repo.GitDir, "config.worktree"))
	}
	visited := map[string]bool{}
	for _, file := range files {
		r.file(file, Checkout{repo.GitDir, repo.Root}, visited, 0)
	}
	for _, file := range r.Files {
		for _, setting := range r.parsed[file] {
			section, _, _ := strings.Cut(setting.Key, ".")
			switch name := setting.Key[strings.LastIndexByte(setting.Key, '.')+1:]; {
			case (section == "remote" || section == "submodule") && strings.HasPrefix(setting.Value, "https://"):
				uses.HTTPS = append(uses.HTTPS, setting.Value)
			case strings.HasPrefix(setting.Key, "url.https://") && repo.Root != "":
				uses.HTTPS = append(uses.HTTPS, strings.TrimSuffix(setting.Key[len("url."):], "."+name))
			case section == "gpg" || name == "signingkey" || name == "gpgsign" && setting.Value != "false":
				uses.Signing, uses.KeyCommand = true, uses.KeyCommand || name == "defaultkeycommand"
			case section == "lfs" && name == "access" && setting.Value == "basic":
				uses.LFSLogins = append(uses.LFSLogins, setting.Key)
			case section == "http" && name == "sslcainfo":
				uses.Authorities = append(uses.Authorities, r.locate("", setting.Value))
			}
		}
	}
	uses.Authorities = slices.DeleteFunc(uses.Authorities, func(file string) bool { return file == "" })
	return uses
}
