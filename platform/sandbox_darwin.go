package platform

import "context"

func runInit() {}

func probe(context.Context, Spec) Support { return Support{Problems: []Problem{*missing()}} }

func open(context.Context, Spec) (backend, error) { return nil, missing() }

func missing() *Problem {
	return &Problem{ID: "unsupported-system", Message: "This build has no sandbox for darwin."}
}
