package main

import (
	"errors"
	"fmt"
)

func (b bench) check() error {
	took, err := medians(30, b.timed("project", 1, b.sandline, "check"), b.timed("project", 2, b.peer("agentshield"), "scan", "--path", "."))
	if err != nil {
		return err
	}
	row("`check`, one project", ms(took[0]), "ecc-agentshield, "+ms(took[1]), fmt.Sprintf("%.1fx faster", took[1]/took[0]))
	return nil
}

// sources measures what skills and plugins, and a large ~/.claude.json, add to a check.
func (b bench) sources() error {
	err := errors.Join(b.writeProject("rich", 30), b.writeExtensions("rich", "rich-home"), b.writeLargeState("large-home", b.Path("project")))
	if err != nil {
		return err
	}
	check := func(dir, home string) trial { return b.timed(dir, 1, "env", "HOME="+b.Path(home), b.sandline, "check") }
	took, err := medians(30, check("project", "home"), check("rich", "rich-home"), check("project", "large-home"))
	if err != nil {
		return err
	}
	for i, work := range []string{"`check` with 100 skills and 10 plugins", "`check` with a 20 MB `~/.claude.json`"} {
		row(work, ms(took[i+1]), "without, "+ms(took[0]), fmt.Sprintf("%.1fx the time", took[i+1]/took[0]))
	}
	return nil
}

func (b bench) recursive() error {
	for i := range 2000 {
		if err := b.writeProject(fmt.Sprintf("clones/%d/%d", i/200, i), 30); err != nil {
			return err
		}
	}
	took, err := medians(3, b.timed("clones/0", 1, b.sandline, "check", "--recursive"), b.timed("clones", 1, b.sandline, "check", "--recursive"))
	if err != nil {
		return err
	}
	row("`check --recursive`, 2,000 projects", ms(took[1]), "200 projects, "+ms(took[0]), fmt.Sprintf("%.1fx the time", took[1]/took[0]))
	return nil
}
