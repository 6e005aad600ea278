// Command sandline shows and holds the boundary that Claude Code's settings draw around an agent.
package main

import (
	"os"

	"sandline/cmd/sandline/internal/cli"
	"sandline/cmd/sandline/internal/console"
	"sandline/exec/claude"
	"sandline/platform"
)

func main() {
	platform.Init()
	if result, diverted := claude.Diverted(); diverted {
		console.DieBy(result.Signal)
		os.Exit(result.ExitCode)
	}
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
