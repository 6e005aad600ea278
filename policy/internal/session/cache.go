package session

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/outside"
	"sandline/policy/internal/toolchain"
)

// ownCache gives a hook, server or helper that downloads its program a place for it. The user's usual
// cache is closed, and in the project's a command could plant code that would run with this one's grants.
func ownCache(s *config.Settings, name, line string, words []string) (folder string, env []string) {
	for _, t := range toolchain.Fetching(strings.Join(words, " ")) {
		for _, c := range t.Caches {
			env = append(env, c.Variable+"="+cmp.Or(c.Value, path.Join(cacheFolder(s, name, line), c.Folder)))
		}
	}
	// "uv run" cannot start without a cache. Its other folders stay, since they hold the project's Python.
	if slices.ContainsFunc(words, func(word string) bool { return path.Base(word) == "uv" }) {
		env = append(env, "UV_CACHE_DIR="+path.Join(cacheFolder(s, name, line), "uv"), "UV_LINK_MODE=copy")
	}
	if env == nil {
		return "", nil
	}
	return cacheFolder(s, name, line), env
}

func cacheFolder(s *config.Settings, name, line string) string {
	return path.Join(toolchain.CacheHome(s), "fetched", fmt.Sprintf("%.12x", sha256.Sum256([]byte(s.Dir+"\x00"+name+"\x00"+line))))
}

// wordsInCode gives the words of a command line and of its scripts.
func wordsInCode(c outside.Command) (words []string) {
	for _, text := range c.Texts() {
		words = append(words, wordsIn(text)...)
	}
	return words
}
