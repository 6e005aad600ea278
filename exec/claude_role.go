package exec

import (
	"context"

	"sandline/platform"
	"sandline/policy"
)

// claudeRole is how one of RunClaude's sandboxes differs from that of an ordinary run.
type claudeRole struct {
	process policy.ClaudeProcess
	// adjust is called before the sandbox opens, and prepare before its command starts.
	adjust  func(*launch, *platform.Spec) error
	prepare func(context.Context, *launch, *platform.Command) error
}
