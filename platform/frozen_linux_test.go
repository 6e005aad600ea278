package platform_test

import (
	"testing"

	"sandline/platform"
)

func TestSandboxReadsOnlyWhatAFrozenFolderHeldAtTheStart(t *testing.T) {
	w := worldIn(t, platform.ModeGuard)
	w.host(`mkdir -p ~/state/logs; cd; touch beside state/settings state/token; ln -s state/settings link`)
	w.spec.Writable, w.spec.Linux.Frozen = append(w.spec.Writable, w.home+"/state"), []string{w.home + "/state"}
	w.hide("../home/state/token")
	s := w.shell()
	w.host(`cd ~/state; echo secret >new; echo log >logs/new; echo secret >next; mv next token`)
	s.check(`ok 'cat ~/beside ~/link ~/state/logs/new /etc/passwd && ls ~/state && echo x >a && cat a && echo x >>~/state/log'
		no 'cat ~/state/new'; no 'cat ~/state/token'`)
}
