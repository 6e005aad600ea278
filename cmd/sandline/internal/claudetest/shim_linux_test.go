package claudetest

import (
	"os"
	"os/exec"
	"testing"

	"sandline/policy/conformance/claude"
)

// sdkProgram approves every tool call and one host, and prints each question and each result.
const sdkProgram = `
import { query } from "/srv/sdk.mjs";

const canUseTool = async (tool, input) => {
  console.log("asked:", tool, input.host ?? "");
  return input.host?.startsWith("refused") ? { behavior: "deny", message: "no" } : { behavior: "allow", updatedInput: input };
};
const options = { pathToClaudeCodeExecutable: "/home/user/bin/claude", settingSources: [], permissionMode: "default", canUseTool };
for await (const message of query({ prompt: process.argv[2], options })) {
  if (message.type === "user") console.log(JSON.stringify(message.message.content));
  if (message.type === "result") console.log("ended:", message.subtype);
}
`

func TestTheAgentSDKRunsConfinedThroughTheShim(t *testing.T) {
	t.Parallel()
	_, err := exec.LookPath("/usr/bin/node")
	need(t, err)
	module, err := claude.InstallSDK()
	need(t, err)
	sdk, err := os.ReadFile(module)
	need(t, err)
	m := newMachine(t, files{"/srv/sdk.mjs": string(sdk), "/srv/agent.mjs": sdkProgram, ".sandline.json": neverData, "data/p.csv": patients})
	m.serve(claude.Bash("echo in=$SANDLINE; python3 -c \"print(open('data/p.csv').read())\"; cat data/*"),
		claude.Bash("for host in approved approved refused; do curl -so /dev/null -w \"$host=%{http_code} \" http://$host.example.com/; done"))
	output := m.outside("sandline shim install --dir ~/bin; PATH=~/bin:$PATH; node /srv/agent.mjs '" + claude.Cue + "'")
	m.expect("the SDK's run", output, "in=guard", "!PATIENT", "approved=200 approved=200", "refused=403", "ended: success",
		"asked: SandboxNetworkAccess approved.example.com\nasked: SandboxNetworkAccess refused.example.com\n")
	m.expect("the record", m.outside("cat ~/.local/state/sandline/record/sessions/*"), `"subject":"refused.example.com","answer":"deny"`)
}

func TestTheShimLeavesUpkeepToClaudeCode(t *testing.T) {
	t.Parallel()
	m := newMachine(t, files{"~/wrapper/claude": "#!/bin/sh\nexec claude \"$@\"\n"})
	const onPath = "PATH=~/bin:$PATH; "
	m.outside("sandline shim install --dir ~/bin")
	m.expect("upkeep", m.outside(onPath+"claude --version; claude mcp add -s user db -- true; cat ~/.claude.json; sandline shim status; sandline doctor || true"),
		claude.Release, `"db"`, "starts /opt/bin/claude.\n", "starts a confined session")
	m.expect("the record", m.outside("sandline history --verify"), "There is no record")
	m.expect("a wrapper that hands back", m.outside("PATH=~/bin:~/wrapper:$PATH; claude --version || echo status=$?"), "keeps starting", "status=125")
}
