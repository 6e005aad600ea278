//go:build !linux && !darwin

package platform

import (
	"context"
	"runtime"

	"sandline/platform/internal/problem"
)

func runInit() {}

func probe(context.Context, Spec) Support {
	return Support{Problems: []Problem{*unsupported()}}
}

func open(context.Context, Spec) (backend, error) { return nil, unsupported() }

func unsupported() *Problem {
	facts := problem.Facts{Cause: "unsupported-system", Detail: runtime.GOOS}
	if runtime.GOOS == "windows" {
		facts = problem.Facts{Cause: "native-windows", Advice: "install-wsl"}
	}
	return new(exportedProblem(problem.New(facts)))
}
