package editor_test

import (
	"path/filepath"
	"strings"
	"testing"
)

// TestNeovim runs each script of testdata/nvim in a headless Neovim that has only our plugin.
func TestNeovim(t *testing.T) {
	need(t, "nvim")
	if newMachine(t).command(t, "nvim", "--clean", "--headless", "+if has('nvim-0.11') | quit | else | cquit | endif").Run() != nil {
		lack(t, "Neovim 0.11 or later")
	}
	here, err := filepath.Abs(".")
	if err != nil {
		t.Fatal(err)
	}
	scripts, _ := filepath.Glob(filepath.Join(here, "testdata/nvim/*_test.lua"))
	if len(scripts) == 0 {
		t.Fatal("no scripts found")
	}
	for _, script := range scripts {
		t.Run(strings.TrimSuffix(filepath.Base(script), "_test.lua"), func(t *testing.T) {
			t.Parallel()
			nvim := newMachine(t).command(t, "nvim", "--clean", "-n", "--headless", "--cmd", "set runtimepath^=$PLUGIN", "-l", script)
			nvim.Env = append(nvim.Env, "PLUGIN="+filepath.Join(here, "nvim"), "LUA_PATH="+filepath.Join(here, "testdata/nvim/?.lua;;"))
			if out, err := nvim.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
		})
	}
}
