//go:build !linux && !darwin

package platform

import (
	"context"
	"runtime"
)

func runInit() {}

func probe(context.Context, Spec) Support {
	return Support{Problems: []Problem{*unsupported()}}
}

func open(context.Context, Spec) (backend, error) { return nil, unsupported() }

func unsupported() *Problem {
	if runtime.GOOS == "windows" {
		return &Problem{
			ID:      "native-windows",
			Message: "Native Windows has no sandbox, for sandline or for Claude Code.",
			Remedy:  "Install WSL2 with `wsl --install`, and run sandline inside it.",
		}
	}
	return &Problem{ID: "unsupported-system", Message: "There is no sandbox for " + runtime.GOOS + "; it needs Linux, WSL2 or macOS."}
}
