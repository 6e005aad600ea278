package main

import (
	"fmt"
	"strings"
)

// scale measures tidy and check at ten times the input.
func (b bench) scale() error {
	for _, work := range []struct {
		name, command string
		count         int
		settings      func(count int) string
	}{
		{"`tidy`, 5,000 rules", "tidy", 5000, func(count int) string {
			return jsonText(object{"permissions": object{"allow": append(numbered("Bash(git log -%d)", count), "Bash(git log *)")}})
		}},
		{"`check`, 20,000 findings on one line", "check", 20000, func(count int) string {
			return `{"permissions": {"deny": ["` + strings.Join(numbered("Write(d%d/**)", count), `", "`) + `"]}}`
		}},
	} {
		var trials []trial
		for _, count := range []int{work.count / 10, work.count} {
			dir := fmt.Sprint(work.command, count)
			if err := b.Write(dir+"/.claude/settings.json", work.settings(count)); err != nil {
				return err
			}
			trials = append(trials, b.timed(dir, 1, b.sandline, work.command))
		}
		took, err := medians(5, trials...)
		if err != nil {
			return err
		}
		row(work.name, ms(took[1]), "a tenth of that, "+ms(took[0]), fmt.Sprintf("%.1fx the time", took[1]/took[0]))
	}
	return nil
}

func numbered(format string, count int) []string {
	texts := make([]string, count)
	for i := range texts {
		texts[i] = fmt.Sprintf(format, i)
	}
	return texts
}
