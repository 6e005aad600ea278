package cli

import (
	"io"
	"time"

	"github.com/spf13/cobra"

	"sandline/policy"
	"sandline/policy/record"
)

func (a *app) reportCommand() *cobra.Command {
	options := policy.ReportOptions{Format: "markdown"}
	var since string
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Put the boundary in writing",
		Long: `Write one page for a reviewer who has never seen these settings: what is inside
the sandbox and what is outside, what can be read, written, reached and run, each
with its file and line, and the findings. Secrets are masked.

--since adds a first page for a security officer: which sessions were confined, whether
any could have reached a "never" target, and the head of the record's chain.`,
		Example: "  sandline report --format html --lang ja >boundary.html\n  sandline report --since 7d --format html >week.html",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			in, err := a.input()
			if err != nil {
				return err
			}
			snapshot, now := policy.Load(in), time.Now()
			options.Version, options.Date = currentVersion(), now.Format(time.DateOnly)
			if options.Since, err = parseSince(since, now); err == nil && since != "" {
				options.Until, options.Time = now.UTC().Format(record.TimeLayout), localTime
				options.History, err = a.readHistory(cmd.Context(), snapshot, policy.HistoryOptions{Since: options.Since})
			}
			if err != nil {
				return err
			}
			text, err := snapshot.Report(options)
			if err == nil {
				_, err = io.WriteString(a.stdout, text)
			}
			return err
		},
	}
	addChoiceFlag(cmd, &options.Format, "format", "write the report in this format", "markdown", "html", "json")
	addChoiceFlag(cmd, &a.lang, "lang", "write the report in this language", "en", "ja")
	cmd.Flags().StringVar(&since, "since", "", "add a page on the sessions since `WHEN`: a date, a time, or an age such as 12h, 7d or 2w")
	addInsideFlag(cmd, &options.Inside)
	a.addOSFlag(cmd)
	return cmd
}
