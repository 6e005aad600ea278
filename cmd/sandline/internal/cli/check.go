package cli

import (
	"errors"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"sandline/cmd/sandline/internal/report"
	"sandline/cmd/sandline/internal/survey"
	"sandline/policy"
	"sandline/policy/message"
)

type checkFlags struct {
	format, failOn, scope                                string
	fix, recursive, all, strict, noIgnores, omitAccepted bool
}

func (a *app) checkCommand() *cobra.Command {
	flags := checkFlags{format: "text", failOn: "warning"}
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Report what the settings let through",
		Long: "Report what is broken, ineffective or dangerous in a project's settings, skills, subagents,\n" +
			"plugins, hooks and workflows, or in single files.\n" +
			"The exit status is 1 if there is a finding at or above --fail-on.",
		Example: "  sandline check --fix\n  sandline check --repo-only --recursive --format sarif --omit-accepted\n  sandline check --scope managed policy.json",
		RunE:    func(cmd *cobra.Command, paths []string) error { return a.check(cmd, paths, flags) },
	}
	addChoiceFlag(cmd, &flags.format, "format", "how to write the findings", "text", "json", "sarif", "github")
	addChoiceFlag(cmd, &flags.failOn, "fail-on", "the mildest finding that fails the check", "error", "warning", "info")
	addChoiceFlag(cmd, &flags.scope, "scope", "check each file alone, as settings of this scope or as MCP servers", "managed", "user", "project", "local", "mcp")
	cmd.Flags().BoolVar(&flags.fix, "fix", false, "apply the safe fixes, inside the project only")
	cmd.Flags().BoolVarP(&flags.recursive, "recursive", "r", false, "check every project below each folder")
	cmd.Flags().BoolVar(&flags.all, "all", false, "show each finding in full, not one for each cause")
	cmd.Flags().BoolVar(&flags.strict, "strict", false, "also fail if something could not be read")
	cmd.Flags().BoolVar(&flags.noIgnores, "no-ignores", false, "disregard the findings that .sandline.json accepts")
	cmd.Flags().BoolVar(&flags.omitAccepted, "omit-accepted", false, "leave accepted findings out, as GitHub's code scanning needs")
	a.addOSFlag(cmd)
	return cmd
}

func (a *app) check(cmd *cobra.Command, paths []string, flags checkFlags) error {
	machine, err := a.input()
	if err != nil {
		return err
	}
	var unsearched []report.Unread
	targets, err := survey.Targets(paths, survey.Options{
		Machine: machine, Scope: flags.scope, Recursive: flags.recursive,
		Skipped: func(err error) {
			unsearched = append(unsearched, report.Unread{Message: a.printer().Text(message.New("findinglist.not-searched", message.Part("cause", message.Of(err))))})
		},
	})
	if err != nil {
		return err
	}
	if len(targets) == 0 {
		a.say(message.New("findinglist.no-projects"))
	}
	if len(targets) == 1 {
		// One project is done in a few megabytes, which are not worth collecting.
		defer debug.SetGCPercent(debug.SetGCPercent(400))
	}
	var fixErr error
	if flags.fix {
		fixErr = a.fix(targets, machine.Dir, flags.format)
	}
	result := merge(survey.Each(targets, a.stderr, func(t survey.Target) report.Report { return checkTarget(t, flags) }))
	result.Dir, result.Root, result.Version = machine.Dir, survey.RepositoryRoot(machine.Dir), currentVersion()
	result.Printer, result.Ungrouped, result.Unread = a.printer(), flags.all, append(result.Unread, unsearched...)
	result.Strict = flags.strict
	for _, note := range result.Notes {
		a.note(note)
	}
	if !flags.fix {
		result.Command = commandLine(cmd, paths)
	}
	if err := errors.Join(fixErr, result.Write(a.stdout, flags.format)); err != nil {
		return err
	}
	fails := func(f report.Finding) bool { return report.Loudness(f.Severity) >= report.Loudness(flags.failOn) }
	if slices.ContainsFunc(result.Findings, fails) || flags.strict && slices.ContainsFunc(result.Unread, func(u report.Unread) bool { return u.Reason == "" }) {
		return exitError{status: exitFindings}
	}
	return nil
}

// commandLine spells out a command that checks the same things again.
func commandLine(cmd *cobra.Command, paths []string) string {
	words := []string{"sandline", "check"}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		switch {
		case slices.Contains([]string{"all", "fail-on", "format", "lang", "omit-accepted", "strict"}, flag.Name):
		case flag.Value.Type() == "bool" && flag.Value.String() == "true":
			words = append(words, "--"+flag.Name)
		default:
			words = append(words, "--"+flag.Name+"="+message.ShellWord(flag.Value.String()))
		}
	})
	for _, path := range paths {
		words = append(words, message.ShellWord(path))
	}
	return strings.Join(words, " ")
}

func checkTarget(target survey.Target, flags checkFlags) report.Report {
	snapshot := policy.Load(target.Input)
	detach := func(findings []policy.Finding) (wanted []report.Finding) {
		for _, f := range findings {
			if target.Wants(f) {
				detached := report.Detach(snapshot, f)
				detached.Project = target.Input.Dir
				wanted = append(wanted, detached)
			}
		}
		return wanted
	}
	var result report.Report
	switch {
	case flags.noIgnores:
		result.Findings = detach(snapshot.AllFindings())
	case flags.omitAccepted:
		result.Findings = detach(snapshot.Findings())
	default:
		result.Findings, result.Accepted = detach(snapshot.Findings()), detach(snapshot.Accepted())
	}
	if note := snapshot.Release().Note; note != "" {
		result.Notes = []string{note}
	}
	for _, unread := range snapshot.Unread() {
		if flags.noIgnores {
			unread.Reason = ""
		}
		result.Unread = append(result.Unread, report.Unread{File: unread.Location.File, Message: unread.Message, Value: unread.Value, Reason: unread.Reason})
	}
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
		whole.Notes = slices.Compact(append(whole.Notes, part.Notes...))
		for _, unread := range part.Unread {
			if !slices.Contains(whole.Unread, unread) {
				whole.Unread = append(whole.Unread, unread)
			}
		}
		whole.Findings, whole.Accepted = appendNew(whole.Findings, part.Findings), appendNew(whole.Accepted, part.Accepted)
	}
	return &whole
}
