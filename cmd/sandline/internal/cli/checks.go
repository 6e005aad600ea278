package cli

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"sandline/cmd/internal/term"
	pages "sandline/docs/checks"
	"sandline/policy"
	"sandline/policy/message"
)

func (a *app) checksCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "checks [ID]",
		Short: "List the checks, or print one check's page",
		Args:  cobra.MaximumNArgs(1),
		ValidArgsFunction: func(_ *cobra.Command, given []string, _ string) (ids []string, _ cobra.ShellCompDirective) {
			for _, c := range policy.Checks("en") {
				if len(given) == 0 {
					ids = append(ids, cobra.CompletionWithDesc(c.ID, c.Summary))
				}
			}
			return ids, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return a.listChecks()
			}
			return a.printPage(args[0])
		},
	}
}

func (a *app) listChecks() error {
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	for _, c := range policy.Checks(a.lang) {
		fmt.Fprintf(table, "%s\t%s\t%s\n", c.ID, c.Severity, c.Summary)
	}
	return table.Flush()
}

func (a *app) printPage(id string) error {
	page, found := pages.Page(id, a.lang)
	if !found {
		return message.New("findinglist.no-such-check", message.Text("id", id)).Err()
	}
	style := term.StyleFor(a.stdout)
	var text strings.Builder
	for line := range strings.Lines(page) {
		if strings.HasPrefix(line, "#") {
			line = style.Bold(strings.TrimSuffix(line, "\n")) + "\n"
		}
		text.WriteString(line)
	}
	_, err := io.WriteString(a.stdout, text.String())
	return err
}
