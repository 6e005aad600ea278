//go:build !linux

package platform

import (
	"context"
	"errors"

	"sandline/platform/plan"
)

func newLoopback(context.Context, plan.Plan) (sharedNetwork, error) {
	return nil, errors.ErrUnsupported
}
