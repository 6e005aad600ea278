//go:build !linux

package platform

import (
	"sandline/platform/plan"
	"sandline/policy/message"
)

func maskingCommand(plan.Plan) ([]string, error) {
	return nil, message.New("outside.cannot-hide").Err()
}
