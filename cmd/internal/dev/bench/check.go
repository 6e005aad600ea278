package main

import "fmt"

func (b bench) check() error {
	took, err := medians(30, b.timed("project", 1, b.sandline, "check"), b.timed("project", 2, b.peer("agentshield"), "scan", "--path", "."))
	if err != nil {
		return err
	}
	row("`check`, one project", ms(took[0]), "ecc-agentshield, "+ms(took[1]), fmt.Sprintf("%.1fx faster", took[1]/took[0]))
	return nil
}

func (b bench) recursive() error {
	for i := range 10000 {
		if err := b.writeProject(fmt.Sprintf("clones/%d/%d", i/1000, i), 30); err != nil {
			return err
		}
	}
	took, err := medians(3, b.timed("clones/0", 1, b.sandline, "check", "--recursive"), b.timed("clones", 1, b.sandline, "check", "--recursive"))
	if err != nil {
		return err
	}
	row("`check --recursive`, 10,000 projects", ms(took[1]), "1,000 projects, "+ms(took[0]), fmt.Sprintf("%.1fx the time", took[1]/took[0]))
	return nil
}
