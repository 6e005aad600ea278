package gitconfig

import (
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Risk is what a change of a repository's configuration could do. A greater one includes the lesser.
type Risk int

const (
	// Harmless keys run nothing, and send nothing anywhere new.
	Harmless Risk = iota
	// Redirects keys say where git connects or what it sends there, and so where a credential goes.
	Redirects
	// RunsHooks is a core.hooksPath that names a folder of the checkout.
	RunsHooks
	// Closed is every other key, since so many can run a program.
	Closed
)

// Change is a key whose values differ.
type Change struct {
	Key           string
	Before, After []string
	Risk          Risk
}

// The keys below have "*" for a subsection.
var (
	harmlessKeys = []string{
		"branch.*.merge", "branch.*.rebase", "branch.*.description", "branch.*.vscode-merge-base",
		"branch.*.gh-merge-base", "branch.autosetupmerge", "branch.autosetuprebase", "branch.sort", "tag.sort",
		"remote.*.gh-resolved", "remote.*.prune", "user.name", "user.email", "init.defaultbranch", "pull.rebase", "pull.ff",
		"push.autosetupremote", "fetch.prune", "merge.ff", "merge.conflictstyle", "rebase.autostash", "rebase.autosquash",
		"rebase.updaterefs", "rerere.enabled", "rerere.autoupdate", "diff.algorithm", "diff.renames", "diff.colormoved",
		"commit.verbose", "log.date", "log.decorate", "color.ui", "gc.auto", "core.autocrlf", "core.eol", "core.safecrlf",
		"core.filemode", "core.quotepath", "core.abbrev", "lfs.repositoryformatversion",
	}
	// initKeys describe the repository. They are harmless when `git init` first gives them a value.
	initKeys = []string{
		"core.repositoryformatversion", "core.bare", "core.logallrefupdates", "core.symlinks", "core.ignorecase",
		"extensions.objectformat", "extensions.refstorage",
	}
	initValues = []string{"0", "1", "true", "false", "sha1", "sha256", "files", "reftable"}
	// remoteKeys are harmless while they name one of the repository's remotes. They can also hold a URL.
	remoteKeys   = []string{"branch.*.remote", "branch.*.pushremote"}
	redirectKeys = []string{
		"remote.*.url", "remote.*.pushurl", "remote.*.fetch", "remote.*.push", "remote.*.tagopt", "remote.pushdefault",
		"push.default", "submodule.*.url", "submodule.*.active", "submodule.active",
	}
)

// Vet compares two texts of a repository's configuration. It is plain only if every new line is as
// git itself writes one, so that git cannot read it otherwise than Parse does.
func Vet(before, after string) (changes []Change, plain bool) {
	old, now := valuesOf(before), valuesOf(after)
	keys := slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(now))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		if !slices.Equal(old[key], now[key]) {
			changes = append(changes, Change{key, old[key], now[key], riskOf(key, now[key], old)})
		}
	}
	// Order matters between keys too: an include overrides what comes before it.
	return changes, hasOnlyPlainNewLines(before, after) && slices.Equal(closedKeys(before, changes), closedKeys(after, changes))
}

func valuesOf(text string) map[string][]string {
	values := map[string][]string{}
	for _, s := range parse(text, true) {
		values[s.Key] = append(values[s.Key], s.Value)
	}
	return values
}

// closedKeys lists, in order, the settings that are neither harmless nor among the changes.
func closedKeys(text string, changes []Change) (keys []string) {
	for _, s := range parse(text, true) {
		if !isListed(slices.Concat(harmlessKeys, remoteKeys), s.Key) && !slices.ContainsFunc(changes, func(c Change) bool { return c.Key == s.Key }) {
			keys = append(keys, s.Key)
		}
	}
	return keys
}

func isListed(list []string, key string) bool {
	if first, last := strings.IndexByte(key, '.'), strings.LastIndexByte(key, '.'); first != last {
		key = key[:first] + ".*" + key[last:]
	}
	return slices.Contains(list, key)
}

func riskOf(key string, values []string, old map[string][]string) Risk {
	isURL := func(remote string) bool { return remote != "." && old["remote."+remote+".url"] == nil }
	switch {
	case isListed(harmlessKeys, key), strings.HasPrefix(key, "advice."), isListed(remoteKeys, key) && !slices.ContainsFunc(values, isURL):
		return Harmless
	case old[key] == nil && isUsualFetch(key, values):
		return Harmless
	case isListed(initKeys, key) && old[key] == nil && len(values) == 1 && slices.Contains(initValues, values[0]):
		if key == "core.bare" && values[0] != "false" {
			return Closed
		}
		return Harmless
	case key == "core.hookspath" && len(values) == 1 && isInCheckout(values[0]):
		return RunsHooks
	case slices.ContainsFunc(values, namesHelper):
		return Closed
	case isListed(remoteKeys, key), isListed(redirectKeys, key):
		return Redirects
	}
	return Closed
}

// isUsualFetch reports whether a key is the refspec that `git remote add` gives a remote.
func isUsualFetch(key string, values []string) bool {
	remote := strings.TrimSuffix(strings.TrimPrefix(key, "remote."), ".fetch")
	return key == "remote."+remote+".fetch" && slices.Equal(values, []string{"+refs/heads/*:refs/remotes/" + remote + "/*"})
}

// isInCheckout reports whether git takes a path as it stands, for one below the checkout's top.
func isInCheckout(name string) bool {
	return name != "" && !strings.ContainsAny(name[:1], "~%:") && !strings.Contains(name, "..") && fs.ValidPath(path.Clean(name))
}

// namesHelper reports whether a URL is of the form PROGRAM::ADDRESS.
func namesHelper(url string) bool {
	program, _, found := strings.Cut(url, "::")
	return found && !strings.Contains(program, "[") // or else it is an IPv6 address
}

var plainLine = sync.OnceValue(func() *regexp.Regexp {
	const (
		text    = `[^"\\\x00-\x08\x0a-\x1f]`
		section = `\[[A-Za-z]+(?: "(?:` + text + `|\\["\\])*")?\]`
		value   = `(?:` + text + `|\\["\\nt])*`
	)
	return regexp.MustCompile(`^(?:` + section + `|\t[A-Za-z][A-Za-z0-9-]* = (?:` + value + `|"` + value + `"))?\n$`)
})

func hasOnlyPlainNewLines(before, after string) bool {
	left := map[string]int{}
	for line := range strings.Lines(before) {
		left[strings.TrimRight(line, "\r\n")]++
	}
	for line := range strings.Lines(after) {
		if known := strings.TrimRight(line, "\r\n"); left[known] > 0 && !strings.HasSuffix(line, "\r\r\n") {
			left[known]--
		} else if !plainLine().MatchString(line) {
			return false
		}
	}
	return true
}
