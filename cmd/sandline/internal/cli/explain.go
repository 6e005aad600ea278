package cli

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"sandline/cmd/internal/term"
	"sandline/policy"
	"sandline/policy/message"
)

type explainFlags struct {
	tool, input, mode, via      string
	unsandboxed, asJSON, inside bool
}

func (a *app) explainCommand() *cobra.Command {
	var flags explainFlags
	cmd := &cobra.Command{
		Use:   "explain COMMAND",
		Short: "Say what Claude Code would do with a call, and why",
		Long: "Say whether Claude Code would allow a call, ask about it or deny it, whether it would run in the\n" +
			"sandbox, and which rule in which file decides. Nothing is run.",
		Example: `  sandline explain 'make test && git push'
  sandline explain --unsandboxed 'curl https://example.com'
  sandline explain --tool Read .env
  sandline explain --inside 'npm run dev'
  sandline explain --via skill:deploy 'kubectl apply -f app.yaml'
  sandline explain --tool Agent --input '{"subagent_type": "Explore"}'`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(_ *cobra.Command, args []string) error { return a.explain(flags, args) },
	}
	cmd.Flags().StringVar(&flags.tool, "tool", "Bash", "the tool's `NAME`, such as Read, WebFetch or mcp__server__tool")
	cmd.Flags().StringVar(&flags.input, "input", "", "the tool's input, as a `JSON` object")
	cmd.Flags().StringVar(&flags.via, "via", "", "judge the call under `KIND:NAME`: skill:NAME, command:NAME or agent:NAME")
	cmd.Flags().BoolVar(&flags.unsandboxed, "unsandboxed", false, "judge the retry outside the sandbox")
	cmd.Flags().BoolVar(&flags.asJSON, "json", false, "print JSON")
	addChoiceFlag(cmd, &flags.mode, "mode", "judge in this permission mode only", append(policy.Modes(), "manual")...)
	addInsideFlag(cmd, &flags.inside)
	a.addOSFlag(cmd)
	return cmd
}

func (a *app) explain(flags explainFlags, args []string) error {
	call, err := flags.call(args)
	if err != nil {
		return err
	}
	in, err := a.input()
	if err != nil {
		return err
	}
	explanation := policy.Load(in).Explain(call)
	if flags.asJSON {
		return a.printJSON(explanation)
	}
	style := term.StyleFor(a.stdout)
	_, err = fmt.Fprint(a.stdout, explanation.StyledText(policy.TextStyle{
		Escape: message.Escape, Faint: style.Dim, Decision: func(decision string) string { return paintDecision(style, decision) },
	}))
	return err
}

func (f explainFlags) call(args []string) (policy.Call, error) {
	call := policy.Call{Tool: f.tool, Mode: f.mode, Via: f.via, Inside: f.inside, Input: map[string]any{}}
	if f.input != "" && (json.Unmarshal([]byte(f.input), &call.Input) != nil || call.Input == nil) {
		return call, message.New("explain.bad-input").Err()
	}
	switch field := call.MainField(); {
	case len(args) > 1:
		return call, message.New("explain.one-argument").Err()
	case len(args) == 1 && field == "":
		return call, message.New("explain.use-input", message.Text("tool", f.tool)).Err()
	case len(args) == 1 && call.Input[field] != nil:
		return call, message.New("explain.given-twice", message.Text("field", field)).Err()
	case len(args) == 1:
		call.Input[field] = args[0]
	}
	if f.unsandboxed && f.tool != "Bash" {
		return call, message.New("explain.only-bash").Err()
	}
	if f.unsandboxed {
		call.Input["dangerouslyDisableSandbox"] = true
	}
	return call, call.Validate()
}

func paintDecision(style term.Style, decision string) string {
	switch decision {
	case "allow":
		return style.Green(decision)
	case "ask":
		return style.Yellow(decision)
	case "classifier":
		return style.Blue(decision)
	}
	return style.Red(decision)
}
