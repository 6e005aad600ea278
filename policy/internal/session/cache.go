package session

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"

	"sandline/policy/internal/config"
	"sandline/policy/internal/toolchain"
)

// ownCache gives a hook, server or helper that downloads its program a place for it. The user's usual
// cache is closed, and in the project's a command could plant code that would run with this one's grants.
func ownCache(s *config.Settings, name, line string) (folder string, env []string) {
	for _, t := range toolchain.Fetching(line) {
		folder = path.Join(toolchain.CacheHome(s), "fetched", fmt.Sprintf("%.12x", sha256.Sum256([]byte(s.Dir+"\x00"+name+"\x00"+line))))
		for _, c := range t.Caches {
			env = append(env, c.Variable+"="+cmp.Or(c.Value, path.Join(folder, c.Folder)))
		}
	}
	return folder, env
}
