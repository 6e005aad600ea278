package policy_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"sandline/policy"
)

func TestWhatAWorkflowOrAHostHidesIsNamed(t *testing.T) {
	const action = "on: push\njobs:\n  a:\n    steps:\n      - uses: anthropics/claude-code-action@v1\n        with:\n          "
	const run = "on: push\njobs:\n  a:\n    steps:\n      - run: "
	for _, c := range []struct{ workflow, flags, env, want string }{
		{workflow: action + "claude_args: --model a ${{ inputs.more }}", want: "${{ inputs.more }}"},
		{workflow: action + "claude_args: --model ${{ inputs.model }}"},
		{workflow: action + "allowed_tools: ${{ inputs.tools }}", want: "${{ inputs.tools }}"},
		{workflow: action + "allowed_non_write_users: ${{ vars.USERS }}", want: "${{ vars.USERS }}"},
		{workflow: action + "plugins: |\n            a@m\n            b@m", want: "a@m b@m"},
		{workflow: run + "claude -p hi $FLAGS", want: "$FLAGS"},
		{workflow: run + `claude -p "$PROMPT"`},
		{flags: `--managed-settings '{"env": {}, "model": "a"}' --session-mirror --thinking adaptive`, want: "env"},
		{env: "WSL_DISTRO_NAME=Ubuntu", want: "windows-registry"},
	} {
		disk := fstest.MapFS{"p/.github/workflows/a.yml": {Data: []byte(c.workflow)}}
		var got []string
		for _, u := range policy.Load(policy.Input{Dir: "/p", Home: "/h", ManagedDir: "/etc/claude-code", OS: "linux", Disk: disk, ClaudeFlags: c.flags, Env: []string{c.env}}).Unread() {
			got = append(got, u.Value)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
