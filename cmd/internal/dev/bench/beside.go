package main

import (
	"fmt"
	"os"
	"time"
)

// beside measures a check and an edit by turns with the build that SANDLINE_BESIDE names, if any.
func (b bench) beside() error {
	other := os.Getenv("SANDLINE_BESIDE")
	if other == "" {
		return nil
	}
	compare := func(work string, rounds int, ours, theirs trial) error {
		took, err := medians(rounds, ours, theirs)
		if err == nil {
			row(work, fmt.Sprintf("%.2f ms", took[0]*1000), fmt.Sprintf("the other build, %.2f ms", took[1]*1000), fmt.Sprintf("%.2fx its time", took[0]/took[1]))
		}
		return err
	}
	if err := compare("`check`, one project", 1000, b.timed("project", 1, b.sandline, "check"), b.timed("project", 1, other, "check")); err != nil {
		return err
	}
	for _, rules := range []int{30, 330} {
		dir := fmt.Sprint("beside", rules)
		if err := b.writeProject(dir, rules); err != nil {
			return err
		}
		var edits []trial
		for _, binary := range []string{b.sandline, other} {
			e, err := b.openSettings(dir, rules, binary, "serve")
			if err != nil {
				return err
			}
			defer e.Close()
			edits = append(edits, func() (float64, error) { return e.nextEdit(time.Second / 60) })
		}
		if err := compare(fmt.Sprintf("Edit to diagnostics, %d rules", rules), 300, edits[0], edits[1]); err != nil {
			return err
		}
	}
	return nil
}
