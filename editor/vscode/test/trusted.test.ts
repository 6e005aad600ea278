import assert from "node:assert/strict";
import { describe } from "node:test";
import { until } from "./machine";
import { Sitting } from "./sitting";

const settings = ".claude/settings.json";
const onCurl = "9:14";

const tasks = [
  {
    label: "export",
    type: "sandline",
    command: 'echo "$GREETING $COUNT from ${workspaceFolderBasename}" >export.txt; touch ../../export.txt',
    args: [],
    env: { GREETING: "hello" },
    options: { cwd: "${workspaceFolder}/out", env: { COUNT: 2 } },
    problemMatcher: [],
  },
  { label: "serve", type: "sandline", command: "bash serve.sh | cat", problemMatcher: [] },
];

describe("in a trusted project", () => {
  const sitting = new Sitting(
    {
      [settings]: {
        sandbox: { enabled: true, failIfUnavailable: true },
        permissions: { allow: ["Read(./docs/**)", "Bash(curl *)"] },
      },
      ".vscode/settings.json": { "sandline.path": "/bin/false" },
      ".vscode/tasks.json": { version: "2.0.0", tasks },
      "serve.sh": "trap 'echo bye >cleaned; exit' TERM; echo listening; while :; do sleep 0.1; done 2>/dev/null\n",
      "out/old": "",
      "../results/old": "",
      "notes.txt": "private notes\n",
      "patients.csv": "name\n",
    },
    settings,
  );
  const { machine } = sitting;
  const step = sitting.step.bind(sitting);
  // Not parsed, since VS Code saves in place and the file may be half written.
  const denyRules = () => /"deny": \[(.*?)\]/s.exec(machine.read(settings) ?? "")?.[1] ?? "";

  step("shows the diagnostic, from the bundled binary and not the workspace's", async (code) => {
    await code.page.locator(".squiggly-error").waitFor();
    await code.status("clinic: Claude Code's sandbox on").waitFor();
    await code.status("1 problem").waitFor();
    const hover = await code.hover(onCurl, "unsandboxed-retry");
    await code.screenshots("diagnostic");
    await hover.getByRole("link", { name: "unsandboxed-retry" }).click();
    await code.page.locator(".tab.active", { hasText: "unsandboxed-retry.md" }).waitFor();
    await code.command("View: Close Editor");
  });

  step("applies the deny action", async (code) => {
    const action = await code.codeAction(onCurl, /deny rule/);
    await code.screenshot("actions");
    await code.choose(action);
    await code.page.locator(".squiggly-error").waitFor({ state: "detached" });
    await code.status("sandbox on (unsaved)").waitFor();
    await code.command("File: Save All Files");
    await until("the saved rule", () => denyRules().includes("Bash(curl *)"));
    await code.status("(unsaved)").waitFor({ state: "detached" });
  });

  step("denies a file from the Explorer, and saves the rule", async (code) => {
    const item = code.page.getByRole("menuitem", { name: "Deny the Agent This File" });
    await code.insist(() => code.page.getByRole("treeitem", { name: "patients.csv" }).click({ button: "right" }), item);
    await code.screenshot("explorer");
    await code.choose(item.locator(".."));
    await until("the saved rule", () => denyRules().includes("patients.csv"));
  });

  step("denies an open file by a code action, and saves the rule", async (code) => {
    await code.page.getByRole("treeitem", { name: "notes.txt" }).click();
    await code.page.locator(".view-line", { hasText: /private.notes/ }).waitFor();
    const action = await code.codeAction("1:3", /notes\.txt|this file/);
    await code.screenshot("file-actions");
    await code.choose(action);
    await until("the saved rule", () => denyRules().includes("notes.txt"));
    await code.command("View: Close Editor");
    await code.command("Notifications: Clear All Notifications");
  });

  step("opens the sandboxed terminal, where a write is blocked and explained", async (code) => {
    await code.command("Create New Terminal (With Profile)");
    await code.pick("Sandboxed");
    await code.terminalShows("(sandline)");
    await code.typeInTerminal("echo built >out.txt; touch ../results/new.txt");
    await code.terminalShows("sandline allow write");
    assert.equal(machine.read("out.txt"), "built\n");
    assert.equal(machine.read("../results/new.txt"), undefined);
    await code.status("1 blocked").waitFor();
    await code.screenshot("blocked-write");
  });

  step("answers a host prompt in the terminal", async (code) => {
    await code.typeInTerminal(sitting.fetch(0));
    await code.terminalShows("then Enter:");
    await code.screenshots("host-prompt");
    await code.typeInTerminal("y");
    await code.terminalShows("hello from site 0");
  });

  step("interrupts a flood of output", async (code) => {
    await code.typeInTerminal("clear; yes flood");
    await code.terminalShows("flood flood flood");
    await code.pressInTerminal("Control+C");
    await code.terminalShows("(sandline)");
  });

  step("says what happened when the server crashes, and goes on", async (code) => {
    const crashed = await until("the server", () => machine.languageServer());
    process.kill(crashed, "SIGKILL");
    await code.terminalShows("The server stopped");
    await code.terminalShows("Press Enter to start again");
    await until("a new server", () => (machine.languageServer() ?? crashed) !== crashed);
    await code.status("Sandbox on").waitFor();
    await code.screenshot("crash");
    await code.pressInTerminal("Enter");
    await code.typeInTerminal("echo $((6 * 7))nd run");
    await code.terminalShows("42nd run");
  });

  step("allows what was blocked", async (code) => {
    await code.status("1 blocked").click();
    const allow = code.choice(/Allow writing to ~.results/);
    await allow.waitFor();
    await code.screenshots("blocked");
    await allow.click();
    await code.press("apply this change", "Apply");
    await until("the saved grant", () => machine.read(".claude/settings.local.json")?.includes("results"));
    await code.press("Restart them?", "Restart");
  });

  step("runs one command, which cannot read the denied file", async (code) => {
    await code.command("sandline: Run in Sandbox...");
    await code.answer("Run in Sandbox", "grep -q name patients.csv || exit 3");
    await code.terminalShows("Exit status 3");
    await code.screenshot("run");
  });

  step("runs a task in the sandbox", async (code) => {
    await code.command("Tasks: Run Task");
    await code.pick("export");
    await code.terminalShows("Terminal will be reused by tasks");
    assert.equal(machine.read("out/export.txt"), "hello 2 from clinic\n");
    assert.equal(machine.read("../export.txt"), undefined);
    await code.terminalShows("exit code: 1");
    await code.screenshot("task");
  });

  step("explains a command", async (code) => {
    await code.command("sandline: Explain a Command...");
    await code.answer("What would Claude Code do", "ls && curl https://example.com");
    await code.page
      .locator(".view-line", { hasText: /^deny:/ })
      .first()
      .waitFor();
    await code.screenshot("explain");
  });

  step("lets a task clean up when it is terminated", async (code) => {
    await code.command("Tasks: Run Task");
    await code.pick("serve");
    await code.terminalShows("listening");
    await code.command("Tasks: Terminate Task");
    await code.pick("serve");
    await until("the task to clean up", () => machine.read("cleaned"));
  });

  step("opens the report", async (code) => {
    await code.command("sandline: Open Boundary Report");
    const report = code.page.frameLocator("iframe.webview").frameLocator("#active-frame");
    await report.getByText("patients.csv").first().waitFor();
    await code.screenshots("report");
  });
});
