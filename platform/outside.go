package platform

import "sandline/platform/plan"

// Unconfined gives the command line that runs argv with all of the user's rights, except for the plan's
// denials of what exists now. It fails where a system cannot hold those. The plan's Writable says only
// where no helper program may be taken from.
func Unconfined(argv []string, p plan.Plan) ([]string, error) {
	if len(p.DenyRead)+len(p.DenyWrite) == 0 {
		return argv, nil
	}
	prefix, err := maskingCommand(p)
	return append(prefix, argv...), worded(err)
}
