package platform_test

import (
	"sync/atomic"
	"testing"

	"sandline/platform"
	"sandline/platform/plan"
)

func TestSandboxGrantsNamesInALatentFolder(t *testing.T) {
	inBothModes(t, func(_ *testing.T, w *world) {
		w.secrets(`../added/key ../home/notes`)
		var followed atomic.Pointer[plan.Followed]
		followed.Store(&plan.Followed{})
		w.spec.Linux.Latent, w.spec.Linux.WritableGlobs = []string{"/"}, []plan.Path{{Path: w.home, Glob: "state*"}}
		w.spec.Hooks.Follow = func() plan.Followed { return *followed.Load() }
		s := w.shell()
		s.check(`no 'echo x >~/notes'; no 'touch ~/new'; no 'touch ../added/a'; no 'rm ~/notes'; ok 'touch a "$TMPDIR/a"'; no 'touch .mcp.json'`)
		if w.mode != platform.ModeGuard {
			s.check(`no 'touch ~/state'`)
			return
		}
		s.check(`ok 'mkdir ~/state.lock && echo x >~/state.tmp && mv ~/state.tmp ~/state && rmdir ~/state.lock'; no 'mv ~/state ~/notes'`)
		added := w.base + "/added"
		followed.Store(&plan.Followed{Writable: []string{added}, DenyWrite: []plan.LateDenial{{Path: added + "/key", Hide: true}, {Path: added + "/.mcp.json"}}})
		must(s.Follow())
		s.check(`ok 'touch ../added/a'; no 'cat ../added/key'; no 'touch ../added/.mcp.json'`)
	})
}
