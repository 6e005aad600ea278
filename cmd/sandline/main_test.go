package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"sandline/platform"
)

// TestMain puts this binary on PATH as "sandline", so tests run the whole program.
func TestMain(m *testing.M) {
	platform.Init()
	testscript.Main(m, map[string]func(){"sandline": main})
}

// TestScripts runs testdata/script. A script has a scratch machine: $WORK/home, $WORK/managed and
// $WORK/project, where it starts. "exits N COMMAND..." is exec with an expected status.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		UpdateScripts:       os.Getenv("UPDATE") != "",
		Setup:               scratchMachine,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

func scratchMachine(env *testscript.Env) error {
	for name, dir := range map[string]string{"HOME": "home", "SANDLINE_MANAGED_DIR": "managed", "PROJECT": "project"} {
		env.Setenv(name, filepath.Join(env.WorkDir, dir))
		if err := os.MkdirAll(env.Getenv(name), 0o777); err != nil {
			return err
		}
	}
	env.Setenv("SANDLINE_CLAUDE_VERSION", "newest") // not that of a claude on this machine's PATH
	env.Cd = env.Getenv("PROJECT")
	return nil
}

func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits STATUS COMMAND...")
	}
	status := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}
