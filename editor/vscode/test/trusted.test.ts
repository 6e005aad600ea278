// One sitting in a trusted project. The steps run in order, and build on each other.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { after, before, describe, it } from "node:test";
import { Machine, until } from "./machine";
import { Workbench } from "./workbench";

const settings = ".claude/settings.json";
const onCurl = "9:14";

describe("in a trusted project", () => {
  const machine = new Machine();
  const site = createServer((_, response) => response.end("hello from the site\n"));
  let code: Workbench;
  let failed = false;

  const step = (name: string, work: () => Promise<void>) => {
    it(name, async (t) => {
      if (failed) {
        t.skip("an earlier step failed");
        return;
      }
      failed = true;
      await code.step(name, work);
      failed = false;
    });
  };
  // Not parsed, since VS Code saves in place and the file may be half written.
  const denyRules = () => /"deny": \[(.*?)\]/s.exec(machine.read(settings) ?? "")?.[1] ?? "";

  before(async () => {
    machine.write({
      [settings]: {
        sandbox: { enabled: true, failIfUnavailable: true },
        permissions: { allow: ["Read(./docs/**)", "Bash(curl *)"] },
      },
      ".vscode/settings.json": { "sandline.path": "/bin/false" },
      ".vscode/tasks.json": {
        version: "2.0.0",
        tasks: [
          {
            label: "export",
            type: "sandline",
            command: 'echo "$GREETING from ${workspaceFolderBasename}" >export.txt; touch ../export.txt',
            env: { GREETING: "hello" },
            problemMatcher: [],
          },
        ],
      },
      "notes.txt": "private notes\n",
      "patients.csv": "name\n",
    });
    await once(site.listen(0, "127.0.0.1"), "listening");
    code = await Workbench.open(await machine.serve("--disable-workspace-trust"), machine.project, settings);
  });

  after(async () => {
    site.close();
    await (code as Workbench | undefined)?.close();
    await machine.remove();
  });

  step("shows the diagnostic, from the bundled binary and not the workspace's", async () => {
    await code.page.locator(".squiggly-error").waitFor();
    await code.status("Sandbox on, 1 problem").waitFor();
    const hover = code.page.locator(".monaco-hover", { hasText: "unsandboxed-retry" });
    await code.insist(async () => {
      await code.moveCursor(onCurl);
      await code.page.keyboard.press("Control+K");
      await code.page.keyboard.press("Control+I");
    }, hover);
    await code.screenshot("diagnostic");
  });

  step("applies the deny action", async () => {
    const action = await code.codeAction(onCurl, /deny rule/);
    await code.screenshot("actions");
    await code.choose(action);
    await code.page.locator(".squiggly-error").waitFor({ state: "detached" });
    await code.status("Sandbox on (unsaved)").waitFor();
    await code.command("File: Save All Files");
    await until("the saved rule", () => denyRules().includes("Bash(curl *)"));
    await code.screenshot("denied");
  });

  step("denies a file from the Explorer, and saves the rule", async () => {
    const item = code.page.getByRole("menuitem", { name: "Deny the Agent This File" });
    await code.insist(() => code.page.getByRole("treeitem", { name: "patients.csv" }).click({ button: "right" }), item);
    await code.screenshot("explorer");
    await code.choose(item.locator(".."));
    await until("the saved rule", () => denyRules().includes("patients.csv"));
  });

  step("denies an open file by a code action, and saves the rule", async () => {
    await code.page.getByRole("treeitem", { name: "notes.txt" }).click();
    await code.page.locator(".view-line", { hasText: /private.notes/ }).waitFor();
    const action = await code.codeAction("1:3", /notes\.txt|this file/);
    await code.screenshot("file-actions");
    await code.choose(action);
    await until("the saved rule", () => denyRules().includes("notes.txt"));
    await code.command("View: Close Editor");
    await code.command("Notifications: Clear All Notifications");
  });

  step("opens the sandboxed terminal, where a write is blocked and explained", async () => {
    await code.command("Create New Terminal (With Profile)");
    await code.pick("Sandboxed");
    await code.terminalShows("(sandline)");
    await code.typeInTerminal("echo built >out.txt; touch ../outside.txt");
    await code.terminalShows("sandbox.filesystem.allowWrite");
    assert.equal(machine.read("out.txt"), "built\n");
    assert.equal(machine.read("../outside.txt"), undefined);
    await code.status("1 blocked").waitFor();
    await code.screenshot("blocked-write");
  });

  step("answers a host prompt", async () => {
    const { port } = site.address() as AddressInfo;
    await code.typeInTerminal(`curl --noproxy '' http://localhost:${port}`);
    const prompt = code.notification("localhost");
    await prompt.waitFor();
    await code.screenshot("host-prompt");
    await prompt.getByRole("button", { name: "Allow once" }).click();
    await code.terminalShows("hello from the site");
  });

  step("interrupts a flood of output", async () => {
    await code.typeInTerminal("clear; yes flood");
    await code.terminalShows("flood flood flood");
    await code.pressInTerminal("Control+C");
    await code.terminalShows("(sandline)");
  });

  step("says what happened when the server crashes, and goes on", async () => {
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

  step("denies what was blocked", async () => {
    await code.status("1 blocked").click();
    const blocked = code.choice(/outside\.txt$/);
    await blocked.waitFor();
    await code.screenshot("deny-blocked");
    await blocked.click();
    await until("the saved rule", () =>
      [settings, ".claude/settings.local.json"].some((file) => machine.read(file)?.includes("outside.txt")),
    );
  });

  step("runs one command, which cannot read the denied file", async () => {
    await code.command("sandline: Run in Sandbox...");
    await code.answer("Run in Sandbox", "grep -q name patients.csv || exit 3");
    await code.terminalShows("Exit status 3");
    await code.screenshot("run");
  });

  step("runs a task in the sandbox", async () => {
    await code.command("Tasks: Run Task");
    await code.pick("export");
    await code.terminalShows("Terminal will be reused by tasks");
    assert.equal(machine.read("export.txt"), "hello from clinic\n");
    assert.equal(machine.read("../export.txt"), undefined);
    await code.terminalShows("exit code: 1");
    await code.screenshot("task");
  });

  step("explains a command", async () => {
    await code.command("sandline: Explain a Command...");
    await code.answer("What would Claude Code do", "ls && curl https://example.com");
    await code.page
      .locator(".view-line", { hasText: /^deny:/ })
      .first()
      .waitFor();
    await code.screenshot("explain");
  });

  step("shows what hardening would change, unsaved", async () => {
    const before = machine.read(settings);
    await code.command("Terminal: Kill All Terminals");
    await code.command("sandline: Harden This Project");
    await code.page.locator(".monaco-diff-editor .line-insert").first().waitFor();
    await code.screenshot("harden");
    assert.equal(machine.read(settings), before);
  });

  step("opens the report", async () => {
    await code.command("sandline: Open Boundary Report");
    const report = code.page.frameLocator("iframe.webview").frameLocator("#active-frame");
    await report.getByText("patients.csv").first().waitFor();
    await code.screenshot("report");
  });
});
