package platform

import (
	"context"

	"sandline/platform/internal/linux"
	"sandline/platform/plan"
)

// linuxLoopback listens and dials through the sandbox that holds the network.
type linuxLoopback struct {
	*linuxBackend
	loopback *linux.Loopback
}

func newLoopback(ctx context.Context, p plan.Plan) (sharedNetwork, error) {
	loopback, err := linux.NewLoopback(ctx, p)
	if err != nil {
		return nil, err
	}
	return linuxLoopback{&linuxBackend{sandbox: loopback.Holder}, loopback}, nil
}

func (l linuxLoopback) open(ctx context.Context, p plan.Plan) (backend, error) {
	return openOn(ctx, p, l.loopback)
}

func (l linuxLoopback) close() error {
	l.loopback.Close()
	return nil
}
