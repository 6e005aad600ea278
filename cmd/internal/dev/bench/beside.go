package main

import (
	"fmt"
	"os"
	"time"
)

// beside measures a check and an edit by turns with the build that SANDLINE_BESIDE names, if any.
func (b bench) beside() error {
	if os.Getenv("SANDLINE_BESIDE") == "" {
		return nil
	}
	this, err := b.copyProgram(b.sandline, "this")
	if err != nil {
		return err
	}
	other, err := b.copyProgram(os.Getenv("SANDLINE_BESIDE"), "other")
	if err != nil {
		return err
	}
	compare := func(work string, rounds int, ours, theirs trial) error {
		took, err := medians(rounds, ours, theirs)
		if err == nil {
			row(work, fmt.Sprintf("%.2f ms", took[0]*1000), fmt.Sprintf("the other build, %.2f ms", took[1]*1000), fmt.Sprintf("%.2fx its time", took[0]/took[1]))
		}
		return err
	}
	if err := compare("`check`, one project", 1000, b.timed("project", 1, this, "check"), b.timed("project", 1, other, "check")); err != nil {
		return err
	}
	for _, rules := range []int{30, 330} {
		dir := fmt.Sprint("beside", rules)
		if err := b.writeProject(dir, rules); err != nil {
			return err
		}
		var edits []trial
		for _, binary := range []string{this, other} {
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

// copyProgram puts builds on an equal footing. How a file came into the page cache, by a linker, a
// copy or a read, changes a check's time by a tenth or more.
func (b bench) copyProgram(binary, name string) (string, error) {
	data, err := os.ReadFile(binary)
	if err != nil {
		return "", err
	}
	return b.Path(name), os.WriteFile(b.Path(name), data, 0o700)
}
