package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"sandline/cmd/sandline/internal/doctor"
	"sandline/cmd/sandline/internal/shim"
)

func (a *app) doctorCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Say whether this machine can sandbox, and how to mend it if not",
		Long: "Say whether sandline can sandbox on this machine and in which mode, and whether Claude Code\n" +
			"itself would. The exit status is 1 if either cannot do what the settings ask. It also says\n" +
			"whether typing \"claude\" starts a confined session.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			in, err := a.input()
			if err != nil {
				return err
			}
			diagnosis := doctor.Examine(cmd.Context(), in)
			place, err := shim.PlaceAt("")
			if err != nil {
				return err
			}
			if asJSON {
				err = a.printJSON(struct {
					doctor.Diagnosis
					Shim shim.Status `json:"shim"`
				}{diagnosis, place.Status()})
			} else {
				diagnosis.Write(a.stdout)
				fmt.Fprintln(a.stdout)
				a.writeShimStatus(a.stdout, place.Status())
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
