//go:build !linux && !darwin

package platform

import (
	"context"
	"runtime"

	"sandline/platform/internal/problem"
	"sandline/platform/plan"
)

func runInit() {}

func probe(context.Context, plan.Plan) Support {
	return Support{Problems: []Problem{*unsupported()}}
}

func open(context.Context, plan.Plan) (backend, error) { return nil, unsupported() }

func unsupported() *Problem {
	facts := problem.Facts{Cause: "unsupported-system", Detail: runtime.GOOS}
	if runtime.GOOS == "windows" {
		facts = problem.Facts{Cause: "native-windows", Advice: "install-wsl"}
	}
	return problem.New(facts)
}
