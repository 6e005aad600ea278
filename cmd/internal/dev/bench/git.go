package main

import (
	"errors"
	"fmt"
)

// git times what the view of the index, and the journal of a checkout, add to git's own work.
func (b bench) git() (err error) {
	const dir = "git"
	for name, text := range sourceTree(20000) {
		err = errors.Join(err, b.Write(dir+"/"+name, text))
	}
	const prepare = `git init -qb main; git config user.name a; git config user.email a@example.com; git config gc.auto 0
		git add -A; git commit -qm first; git checkout -qb other; sed -i 1d package1/*/*; git commit -qam second`
	if err = errors.Join(err, b.Command(dir, "sh", "-ec", prepare).Run(),
		b.Write(dir+"/.claude/settings.json", `{"permissions": {"deny": ["Read(./package0/**)"]}}`)); err != nil {
		return err
	}
	for _, work := range []struct{ name, script string }{
		{"`git commit -a`", "echo edit >>package2/folder100/file0.js; git commit -qam edit"},
		{"Two checkouts of 1,000 files", "git checkout -q main; git checkout -q other"},
	} {
		took, err := medians(7, b.timed(dir, 0, b.sandline, "run", "-c", work.script), b.timed(dir, 0, "sh", "-ec", work.script))
		if err != nil {
			return err
		}
		row(work.name+" in `run`, 20,000 files of which 1,000 are hidden", ms(took[0]), "outside, "+ms(took[1]), fmt.Sprintf("%.1fx", took[0]/took[1]))
	}
	return nil
}
