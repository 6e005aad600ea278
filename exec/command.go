package exec

import (
	"cmp"
	"errors"
	"os"
	osexec "os/exec"
	"runtime"
	"syscall"

	"sandline/exec/internal/environ"
)

func (p *Program) isShell() bool { return p.Command == "" && len(p.Argv) == 0 }

// isChild tells whether Claude Code started the program.
func (p *Program) isChild() bool { return p.Role != nil && p.Role.Process.Argv != nil }

func (p *Program) isChore() bool { return p.Role != nil && p.Role.Chore }

func (p *Program) argv(env environ.List) []string {
	switch {
	case len(p.Argv) > 0:
		return p.Argv
	case p.Command != "":
		return []string{CommandShell(), "-c", "--", p.Command}
	}
	return []string{cmp.Or(env.Get("SHELL"), CommandShell())}
}

// CommandShell gives the bash that runs a line.
func CommandShell() string { return findBash(runtime.GOOS, osexec.LookPath) }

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

// Exec replaces this process by the program, with no sandbox of its own.
func (p *Program) Exec() error {
	if err := os.Chdir(cmp.Or(p.WorkDir, ".")); err != nil {
		return err
	}
	argv := p.argv(os.Environ())
	file, err := osexec.LookPath(argv[0])
	if err == nil || errors.Is(err, osexec.ErrDot) {
		err = syscall.Exec(file, argv, os.Environ())
	}
	return err
}
