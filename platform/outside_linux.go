package platform

import (
	"os"
	"path/filepath"

	"sandline/platform/internal/layout"
	"sandline/platform/internal/linux"
	"sandline/platform/plan"
)

func maskingCommand(p plan.Plan) ([]string, error) {
	prepared, err := linux.Prepare(plan.Plan{Writable: p.Writable, Linux: p.Linux})
	if err != nil {
		return nil, err
	}
	var rules []layout.Rule
	for _, denial := range p.DenyWrite {
		rules = append(rules, layout.Rule{Kind: layout.Protected, Path: denial.Path, Glob: denial.Glob})
	}
	for _, denial := range p.DenyRead {
		rules = append(rules, layout.Rule{Kind: layout.Hidden, Path: denial.Path, Glob: denial.Glob})
	}
	if rules, _, err = layout.Expand(rules); err != nil {
		return nil, err
	}
	var readOnly, masks, masked []string
	for _, rule := range rules {
		real, err := filepath.EvalSymlinks(rule.Path)
		if err != nil || rule.Glob != "" || layout.WithinAny(real, masked) {
			continue // nothing is there to cover
		}
		if rule.Kind == layout.Protected {
			readOnly = append(readOnly, "--ro-bind", real, real)
		} else if info, err := os.Stat(real); err == nil && info.IsDir() {
			// Closed and not just empty, so that git does not take the files for deleted.
			masks, masked = append(masks, "--perms", "0000", "--tmpfs", real, "--remount-ro", real), append(masked, real)
		} else {
			masks = append(masks, "--ro-bind", layout.MaskDevice, real)
		}
	}
	command := append([]string{prepared.Program(), "--cap-drop", "ALL", "--dev-bind", "/", "/"}, readOnly...)
	return append(append(command, masks...), "--"), nil
}
