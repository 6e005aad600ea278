package cli

import (
	"github.com/spf13/cobra"

	"sandline/cmd/sandline/internal/doctor"
)

func (a *app) doctorCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Say whether this machine can sandbox, and how to mend it if not",
		Long: "Say whether sandline can sandbox on this machine and in which mode, and whether Claude Code\n" +
			"itself would. The exit status is 1 if either cannot do what the settings ask.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			in, err := a.input()
			if err != nil {
				return err
			}
			diagnosis := doctor.Examine(cmd.Context(), in)
			if asJSON {
				err = a.printJSON(diagnosis)
			} else {
				diagnosis.Write(a.stdout)
			}
			if err == nil && !diagnosis.Healthy() {
				return exitError{status: exitFindings}
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}
