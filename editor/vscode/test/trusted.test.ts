import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { describe } from "node:test";
import type { Locator } from "playwright-core";
import { until } from "./machine";
import { Sitting } from "./sitting";

const settings = ".claude/settings.json";
const onCurl = "9:14";

describe("in a trusted project", () => {
  const sitting = new Sitting(
    {
      [settings]: {
        sandbox: { enabled: true, failIfUnavailable: true },
        permissions: { allow: ["Read(./docs/**)", "Bash(curl *)"] },
      },
      ".vscode/settings.json": { "sandline.path": "/bin/false" },
      "hook.sh": "#!/bin/sh\nexit 2\n",
      "../.ssh/id_rsa": "made up\n",
      ".mcp.json": { mcpServers: {} },
      ...Object.fromEntries(
        Array.from({ length: 10_000 }, (_, n) => [`records/${String(n).padStart(5, "0")}.csv`, ""]),
      ),
      "notes.txt": "private notes\n",
      "patients.csv": "name\n",
    },
    settings,
  );
  const { machine } = sitting;
  machine.neighbour = {
    name: "claude-code",
    publisher: "example",
    version: "1.0.0",
    engines: { vscode: "^1.91.0" },
    extensionKind: ["workspace"],
    contributes: { configuration: { properties: { "claudeCode.claudeProcessWrapper": { type: "string" } } } },
  };
  const step = sitting.step.bind(sitting);
  // Not parsed, since VS Code saves in place and the file may be half written.
  const denyRules = () => /"deny": \[(.*?)\]/s.exec(machine.read(settings) ?? "")?.[1] ?? "";

  step("shows the diagnostic, from the bundled binary and not the workspace's", async (code) => {
    await code.errorMark().waitFor();
    await code
      .status("clinic: Claude Code's sandbox on, but commands can leave it unasked")
      .and(code.page.locator(".warning-kind"))
      .waitFor();
    await code.status("1 problem").waitFor();
    const hover = await code.hover(onCurl, "unsandboxed-retry");
    assert.ok(!(await hover.innerText()).includes("`"));
    await code.screenshots("diagnostic");
    await hover.getByRole("link", { name: "unsandboxed-retry" }).click();
    await code.page.locator(".tab.active", { hasText: "unsandboxed-retry.md" }).waitFor();
    await code.command("View: Close Editor");
  });

  step("puts the next step first in its menu", async (code) => {
    await code.status("Claude Code's sandbox on").click();
    await code.page.locator(".quick-input-list .monaco-list-row.focused", { hasText: "Close the way out" }).waitFor();
    await code.screenshots("menu");
    await code.page.keyboard.press("Escape");
    await code.page.locator(".view-line", { hasText: "sandbox" }).first().click();
  });

  step("applies the deny action", async (code) => {
    const action = await code.codeAction(onCurl, /deny rule/);
    assert.equal(
      await code.page.locator(".action-widget .monaco-list-row", { hasText: "Accept this unsandboxed-retry" }).count(),
      1,
    );
    await code.screenshot("actions");
    await code.choose(action);
    await code.errorMark().waitFor({ state: "detached" });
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
    await code.notification(/patients\.csv.*: saved in \.claude/).waitFor();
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

  step("marks hidden and read-only files in the Explorer", async (code) => {
    await code.markShows("patients.csv", "⊘");
    await code.markShows(".vscode", "RO");
    await code.screenshots("marks");
  });

  step("marks a folder of 10,000 files, and still follows typing", async (code) => {
    await code.row("records").click();
    await code.row("00001.csv").waitFor();
    machine.write({ ".claude/settings.local.json": { permissions: { deny: ["Read(./records/*.csv)"] } } });
    await code.markShows("00003.csv", "⊘");
    await code.moveCursor("1:2");
    await code.page.keyboard.type("x");
    await code.errorMark().waitFor();
    await code.command("File: Revert File");
    await code.row("records").click();
  });

  step("says why nothing was denied", async (code) => {
    await code.moveCursor("1:2");
    await code.page.keyboard.type(" ");
    for (const said of ["for this to take effect", "Your unsaved text"]) {
      await code.command("Notifications: Clear All Notifications");
      await code.openFile("hook.sh");
      await code.command("sandline: Deny the Agent This File");
      await code.notification(said).waitFor();
    }
    await code.openFile(settings);
    await code.command("File: Revert File");
    await code.command("View: Close All Editors");
    await code.command("Notifications: Clear All Notifications");
    await code.command("sandline: Deny the Agent This File");
    await code.page.locator(".quick-input-title", { hasText: "Choose the files to deny" }).waitFor();
    await code.page.keyboard.press("Escape");
  });

  step("lists the boundary, and leads from a row to its rule", async (code) => {
    const saved = JSON.parse(machine.read(settings) ?? "") as { sandbox: object };
    const network = { allowedDomains: ["example.com", "example.org"] };
    const hooks = { PreToolUse: [{ hooks: [{ type: "command", command: '"$CLAUDE_PROJECT_DIR"/hook.sh' }] }] };
    machine.write({ [settings]: { ...saved, sandbox: { ...saved.sandbox, network }, hooks } });
    await code.notification("widened the boundary").waitFor();
    await code.command("Notifications: Clear All Notifications");
    await code.showSide("sandline");
    await code.row("patients.csv").waitFor();
    await code.row("example.org").click();
    await code.page.locator(".tab.active", { hasText: "settings.json" }).waitFor();
    const line = (machine.read(settings) ?? "").split("\n").findIndex((text) => text.includes("example.org")) + 1;
    await code.status(`Ln ${line},`).waitFor();
    await code.screenshots("boundary");
  });

  step("asks for as long as the diff is open, and no longer", async (code) => {
    await code.rowAction("example.org", "Remove This Setting...");
    await code.proposed();
    await code.notification("apply this change").waitFor();
    await code.screenshots("review");
    await code.tab("(proposed)").click({ button: "middle" });
    await code.notification("apply this change").waitFor({ state: "detached" });
    assert.ok(machine.read(settings)?.includes("example.org"));
    await code.rowAction("example.org", "Remove This Setting...");
    await code.press("apply this change", "Apply");
    await code.row("example.org").waitFor({ state: "detached" });
  });

  step("wraps a hook so that it still refuses, and offers to install the command", async (code) => {
    await code.rowAction("PreToolUse", "Run It in the Sandbox...");
    await code.press("apply this change", "Apply");
    await code.row("PreToolUse").waitFor({ state: "detached" });
    const [, command = ""] = /"command": (".*")/.exec(machine.read(settings) ?? "") ?? [];
    assert.equal(
      spawnSync("/bin/sh", ["-c", JSON.parse(command) as string], { env: { PATH: "/usr/bin:/bin" } }).status,
      2,
    );
    await code.press("needs sandline on your PATH", "Install sandline");
    await code.notification("sandline is installed at").waitFor();
    assert.equal(spawnSync(`${machine.home}/.local/bin/sandline`, ["--version"]).status, 0);
    await code.command("Notifications: Clear All Notifications");
  });

  step("after a pull, takes back only what widened", async (code) => {
    const pulled = (machine.read(settings) ?? "")
      .replace('"deny": [', '"deny": ["Read(./keys.txt)",')
      .replace('"allow": [', '"allow": ["Bash(python *)",');
    machine.write({ [settings]: pulled, ".mcp.json": { mcpServers: { tracker: { command: "tracker" } } } });
    await code.notification(/(?=.*Bash\(python)(?=.*tracker)/).waitFor();
    await code.screenshots("widened");
    await code.press("widened the boundary", "Undo");
    await code.proposed();
    assert.equal(machine.read(settings), pulled);
    await code.press("apply this change", "Apply");
    await until(
      "both files",
      () =>
        machine.read(".mcp.json")?.includes("tracker") === false &&
        machine.read(settings)?.includes("python") === false &&
        denyRules().includes("keys.txt"),
    );
    await code.command("Notifications: Clear All Notifications");
  });

  step("offers an action where the command line names a flag", async (code) => {
    await code.command("sandline: Allow a Path or Host...");
    await code.pick("Reading a file or folder");
    await code.page.getByPlaceholder("~/notes").waitFor();
    await code.answer("Allow in clinic", "~/.ssh");
    assert.ok(!(await code.notification("was not allowed").innerText()).includes("--force"));
    await code.press("was not allowed", "Allow it anyway");
    await code.press("apply this change", "Cancel");
    await code.tab("(proposed)").waitFor({ state: "detached" });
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

  step("keeps the open report true, in the theme's colours", async (code) => {
    await code.command("sandline: Open Boundary Report");
    const report = code.page.frameLocator("iframe.webview").frameLocator("#active-frame");
    await report.getByText("patients.csv").first().waitFor();
    await code.screenshots("report");
    const background = () => report.locator("body").evaluate((body) => getComputedStyle(body).backgroundColor);
    await until("a dark page", async () => (await background()) === "rgb(31, 31, 31)");
    const inside = report.locator("h3:text('Inside the sandbox') + ul");
    await inside.waitFor();
    machine.write({ [settings]: {} });
    await report.locator("h3:text('Inside the sandbox') + p").waitFor();
    await code.page.getByText("Claude Code's own sandbox is off here").waitFor();
    await code.command("Notifications: Clear All Notifications");
  });

  step("leads through the walkthrough to a confined Claude Code", async (code) => {
    machine.write({ [settings]: {} });
    await code.status("Claude Code's sandbox off").waitFor();
    await code.command("Notifications: Clear All Notifications");
    // The page is drawn anew as it loads, which closes the step again.
    const follow = async (step: string, button: string, effect: Locator) => {
      await code.insist(() => code.command("sandline: Get Started"), code.page.getByText(step, { exact: true }));
      await code.insist(async () => {
        if (!(await effect.isVisible())) {
          await code.page.locator(".getting-started-step .step-title", { hasText: step }).click({ timeout: 5000 });
          await code.page
            .locator(".getting-started-step.expanded")
            .getByText(button, { exact: true })
            .click({ timeout: 5000 });
        }
      }, effect);
    };
    await follow("Set up the project", "Set Up This Project", code.notification("This turns on Claude Code's sandbox"));
    await code.screenshots("set-up");
    await code.press("apply this change", "Apply");
    await code.status("clinic: Claude Code's sandbox on").waitFor();
    await code.command("Notifications: Clear All Notifications");
    const install = code.page.getByRole("dialog").getByRole("button", { name: "Install the launcher" });
    await follow("Make that the only way", "Always Start It in the Sandbox", install);
    await install.click();
    await code.notification("now start in the sandbox").waitFor();
    await code.screenshots("walkthrough");
    const [, wrapper = ""] = /claudeProcessWrapper": "(.*?)"/.exec(machine.editorSettings()) ?? [];
    assert.ok(machine.read(wrapper)?.includes(".local/bin/sandline"), machine.editorSettings());
  });
});
