package exec

import (
	"cmp"
	osexec "os/exec"
	"runtime"
	"strings"
)

func (o *Options) isShell() bool { return o.Command == "" && len(o.Argv) == 0 }

func (o *Options) argv() []string {
	switch {
	case len(o.Argv) > 0:
		return o.Argv
	case o.Command != "":
		return []string{commandShell(), "-c", "--", o.Command}
	}
	return []string{cmp.Or(environment(o.Settings.Env).get("SHELL"), commandShell())}
}

func commandShell() string { return findBash(runtime.GOOS, osexec.LookPath) }

// findBash prefers, on macOS, Homebrew's to the system's bash 3.2, which keeps its
// here-documents outside $TMPDIR.
func findBash(system string, lookPath func(string) (string, error)) string {
	candidates := []string{"/bin/bash", "bash"}
	if system == "darwin" {
		candidates = []string{"/opt/homebrew/bin/bash", "/usr/local/bin/bash", "/bin/bash"}
	}
	for _, candidate := range candidates {
		if bash, err := lookPath(candidate); err == nil {
			return bash
		}
	}
	return "/bin/sh"
}

// shellQuote makes text one word for a POSIX shell.
func shellQuote(text string) string {
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
