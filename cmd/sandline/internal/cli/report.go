package cli

import (
	"io"
	"time"

	"github.com/spf13/cobra"

	"sandline/policy"
)

func (a *app) reportCommand() *cobra.Command {
	options := policy.ReportOptions{Format: "markdown"}
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Put the boundary in writing",
		Long: `Write one page for a reviewer who has never seen these settings: what is inside
the sandbox and what is outside, what can be read, written, reached and run, each
with its file and line, and the findings. Secrets are masked.`,
		Example: "  sandline report --format html --lang ja >boundary.html",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			in, err := a.input()
			if err != nil {
				return err
			}
			options.Version, options.Date = currentVersion(), time.Now().Format(time.DateOnly)
			text, err := policy.Load(in).Report(options)
			if err == nil {
				_, err = io.WriteString(a.stdout, text)
			}
			return err
		},
	}
	addChoiceFlag(cmd, &options.Format, "format", "write the report in this format", "markdown", "html", "json")
	addChoiceFlag(cmd, &a.lang, "lang", "write the report in this language", "en", "ja")
	addInsideFlag(cmd, &options.Inside)
	a.addOSFlag(cmd)
	return cmd
}
