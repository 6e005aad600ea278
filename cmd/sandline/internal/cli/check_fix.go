package cli

import (
	"errors"
	"slices"

	"sandline/cmd/sandline/internal/survey"
	"sandline/policy/message"
)

// fix applies the safe fixes and shows them: with the findings as text, beside any other format.
func (a *app) fix(targets []survey.Target, dir, format string) error {
	out := a.stderr
	if format == "text" {
		out = a.stdout
	}
	var failures []error
	var outOfBounds []string
	for _, outcome := range survey.Fix(targets, a.stderr) {
		for _, change := range outcome.Changes {
			change.Show(out, message.FromFolder(change.File, dir))
		}
		for _, refusal := range outcome.Refused {
			a.say(message.New("findinglist.would-widen", message.Text("title", refusal.Fix.Title),
				message.Text("summary", refusal.Widening.Summary), message.Code("rule", refusal.Widening.Source.Rule)))
		}
		failures, outOfBounds = append(failures, outcome.Errors...), append(outOfBounds, outcome.OutOfBounds...)
	}
	slices.Sort(outOfBounds)
	for _, file := range slices.Compact(outOfBounds) {
		a.say(message.New("findinglist.left-alone", message.Text("file", message.FromFolder(file, dir))))
	}
	return errors.Join(failures...)
}
