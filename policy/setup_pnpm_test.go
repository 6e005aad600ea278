package policy_test

import (
	"slices"
	"strings"
	"testing"

	"sandline/policy"
)

// pnpm 10 reads npm's variables, of which npm 11 warns, so later releases must not get them.
func TestInitGivesOldPnpmItsStateFolders(t *testing.T) {
	for release, wanted := range map[string]bool{"10.18.0": true, "11.0.0": false} {
		_, after := mustInit(t, laptop{"package.json": `{"packageManager": "pnpm@` + release + `"}`}, policy.InitOptions{})
		box := sandboxOf(t, after)
		for _, name := range []string{"npm_config_state_dir=", "npm_config_devdir="} {
			i := slices.IndexFunc(box.SetEnv, func(entry string) bool { return strings.HasPrefix(entry, name) })
			if i >= 0 != wanted || wanted && box.Write(box.SetEnv[i][len(name):]+"/x").Decision != "allow" {
				t.Errorf("pnpm %s: %s in %q", release, name, box.SetEnv)
			}
		}
	}
}
