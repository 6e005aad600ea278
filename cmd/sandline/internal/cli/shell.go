package cli

import "github.com/spf13/cobra"

func (a *app) shellCommand() *cobra.Command {
	run := sandboxedRun{shell: true}
	cmd := &cobra.Command{
		Use:   "shell",
		Short: "Start a shell in the sandbox",
		Long: "Start $SHELL inside the limits that Claude Code's sandbox would give a command.\n" +
			"Changes to allowed and denied hosts apply at once; other changes offer a restart.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if dir := &run.program.WorkDir; *dir != "" {
				var err error
				if *dir, err = realFolder(*dir); err != nil {
					return flagError("--cwd", err)
				}
			}
			return run.execute(cmd.Context(), a)
		},
	}
	run.addFlags(cmd)
	run.addUndoFlag(cmd)
	cmd.Flags().StringVar(&run.program.WorkDir, "cwd", "", "start the shell in `DIR`, but keep the project's boundary")
	_ = cmd.MarkFlagDirname("cwd")
	return cmd
}
