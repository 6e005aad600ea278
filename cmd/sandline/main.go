// Command sandline shows and holds the boundary that Claude Code's settings draw around an agent.
package main

import (
	"os"

	"sandline/cmd/sandline/internal/cli"
	"sandline/platform"
)

func main() {
	platform.Init()
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
