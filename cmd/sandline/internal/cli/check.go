package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"sandline/cmd/sandline/internal/report"
	"sandline/cmd/sandline/internal/survey"
	"sandline/policy"
)

type checkFlags struct {
	format, failOn, scope string
	fix, recursive        bool
}

func (a *app) checkCommand() *cobra.Command {
	flags := checkFlags{format: "text", failOn: "warning"}
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Report what the settings let through",
		Long: "Report what is broken, ineffective or dangerous in a project's settings, or in single files.\n" +
			"The exit status is 1 if there is a finding at or above --fail-on.",
		Example: "  sandline check --fix\n  sandline check --repo-only --recursive --format sarif\n  sandline check --scope managed policy.json",
		RunE:    func(_ *cobra.Command, paths []string) error { return a.check(paths, flags) },
	}
	addChoiceFlag(cmd, &flags.format, "format", "how to write the findings", "text", "json", "sarif", "github")
	addChoiceFlag(cmd, &flags.failOn, "fail-on", "the mildest finding that fails the check", "error", "warning", "info")
	addChoiceFlag(cmd, &flags.scope, "scope", "check each file alone, as settings of this scope", "managed", "user", "project", "local")
	cmd.Flags().BoolVar(&flags.fix, "fix", false, "apply the safe fixes, inside the project only")
	cmd.Flags().BoolVarP(&flags.recursive, "recursive", "r", false, "check every project below each folder")
	a.addOSFlag(cmd)
	return cmd
}

func (a *app) check(paths []string, flags checkFlags) error {
	machine, err := a.input()
	if err != nil {
		return err
	}
	targets, err := survey.Targets(paths, survey.Options{
		Machine: machine, Scope: flags.scope, Recursive: flags.recursive,
		Skipped: func(err error) { a.note("not searched: " + err.Error()) },
	})
	if err != nil {
		return err
	}
	if len(targets) == 0 {
		a.note("found no project with settings, so nothing was checked")
	}
	var fixErr error
	if flags.fix {
		fixErr = a.fix(targets, machine.Dir, flags.format)
	}
	result := merge(survey.Each(targets, a.stderr, "checking", checkTarget))
	result.Dir, result.Version = machine.Dir, currentVersion()
	if err := errors.Join(fixErr, result.Write(a.stdout, flags.format)); err != nil {
		return err
	}
	if slices.ContainsFunc(result.Findings, func(f report.Finding) bool { return loudness(f.Severity) >= loudness(flags.failOn) }) {
		return exitError{status: exitFindings}
	}
	return nil
}

func loudness(severity string) int {
	return slices.Index([]string{"info", "warning", "error"}, severity)
}

func checkTarget(target survey.Target) report.Report {
	snapshot := policy.Load(target.Input)
	detach := func(findings []policy.Finding) (wanted []report.Finding) {
		for _, f := range findings {
			if target.Wants(f) {
				wanted = append(wanted, report.Detach(snapshot, f))
			}
		}
		return wanted
	}
	result := report.Report{Findings: detach(snapshot.Findings()), Accepted: detach(snapshot.Accepted())}
	if target.Only == "" {
		result.Projects = 1
	}
	return result
}

// merge joins reports. A finding in a file that projects share, such as the user's, is kept once.
func merge(parts []report.Report) *report.Report {
	type identity struct {
		at              policy.Location
		message, reason string
	}
	seen := map[identity]bool{}
	appendNew := func(all, more []report.Finding) []report.Finding {
		for _, f := range more {
			if id := (identity{f.Location, f.Message, f.Reason}); !seen[id] {
				all, seen[id] = append(all, f), true
			}
		}
		return all
	}
	var whole report.Report
	for _, part := range parts {
		whole.Projects += part.Projects
		whole.Findings, whole.Accepted = appendNew(whole.Findings, part.Findings), appendNew(whole.Accepted, part.Accepted)
	}
	return &whole
}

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
			change.Show(out, report.Relative(dir, change.File))
		}
		failures, outOfBounds = append(failures, outcome.Errors...), append(outOfBounds, outcome.OutOfBounds...)
	}
	slices.Sort(outOfBounds)
	for _, file := range slices.Compact(outOfBounds) {
		a.note(report.Relative(dir, file) + " was left alone: --fix changes only the project's own files, and follows no link out of it")
	}
	return errors.Join(failures...)
}
