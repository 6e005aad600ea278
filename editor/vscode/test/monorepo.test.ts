import assert from "node:assert/strict";
import { describe } from "node:test";
import { until } from "./machine";
import { Sitting } from "./sitting";

const rootSettings = ".claude/settings.json";
const apiSettings = "packages/api/.claude/settings.json";

describe("in a monorepo, with auto-save", () => {
  const sitting = new Sitting(
    {
      [rootSettings]: { sandbox: { enabled: true, failIfUnavailable: true } },
      ".claude/skills/fetch/SKILL.md":
        "---\nname: fetch\nallowed-tools: Read(./docs/**), Bash(curl *)\n---\nFetch it.\n",
      ".git/HEAD": "ref: refs/heads/main\n",
      // It stands in for Claude Code, whose own run in the sandbox has tests elsewhere.
      "../bin/claude":
        '#!/bin/sh\ncat keys.txt; echo "status $? in ${PWD##*/}"; CLAUDE_PROJECT_DIR=$PWD touch ~/planted; exit 0\n',
      "../.profile": "PATH=$HOME/bin:$PATH\n",
      "README.md": "# Clinic\n",
      [apiSettings]: { permissions: { deny: ["Read(/patients.csv)"] } },
      "packages/api/patients.csv": "names\n",
      "packages/api/keys.txt": "the-key\n",
    },
    "README.md",
  );
  Object.assign(sitting.machine.settings, { "files.autoSave": "afterDelay", "files.autoSaveDelay": 100 });
  const step = sitting.step.bind(sitting);

  step("leads from the count of problems to a finding in a skill", async (code) => {
    await code.status("clinic: Claude Code's sandbox on").waitFor();
    await code.status("1 problem").click();
    await code.page.locator(".tab.active", { hasText: "SKILL.md" }).waitFor();
    await code.page.locator(".markers-panel .monaco-list-row", { hasText: "unsandboxed-retry" }).waitFor();
    await code.hover("3:38", "Reaches outside the sandbox");
    await code.screenshots("skill");
  });

  step("follows the file at hand into a package", async (code) => {
    await code.openFile("packages/api/keys.txt");
    await code.status("packages/api: Claude Code's sandbox off").waitFor();
    for (const nth of [1, 2]) {
      await code.command("sandline: Open Sandboxed Terminal");
      await until(
        "the terminal",
        async () => nth === 1 || (await code.terminalTab("packages/api (Sandboxed)").count()) === nth,
      );
      await code.terminalShows("(sandline)");
    }
    await code.terminalTab("packages/api (Sandboxed)").first().waitFor();
    await code.typeInTerminal("cat patients.csv keys.txt");
    await code.terminalShows("the-key");
    await code.terminalShows("Read(/patients.csv)");
  });

  step("denies in the package, and marks both terminals", async (code, machine) => {
    await code.command("sandline: Deny the Agent This File");
    await until("the saved rule", () => machine.read(apiSettings)?.includes("Read(/keys.txt)"));
    assert.ok(!machine.read(rootSettings)?.includes("keys.txt"));
    await code.notification("saved in packages/api").waitFor();
    await code.notification("its sandbox is off in packages/api").waitFor();
    await code.status("2 terminals on old settings").waitFor();
    await code.screenshots("stale-terminals");

    await code.command("Notifications: Clear All Notifications");
    await code.status("2 terminals on old settings").click();
    await code.status("on old settings").waitFor({ state: "detached" });
    await until("the new shell", async () =>
      /any more[^]*sandboxed shell[^]*\(sandline\)/.test(await code.terminalText()),
    );
    await code.typeInTerminal("clear; grep -c key keys.txt || echo hidden-$((1 + 1))");
    await code.terminalShows("hidden-2");
  });

  step("stays with the package when its problem is in the root's file", async (code) => {
    await code.command("Terminal: Kill All Terminals");
    await code.status(/\d problems?/).click();
    await code.page.locator(".tab.active", { hasText: "keys.txt" }).waitFor({ state: "detached" });
    await code.page.locator(".markers-panel").waitFor();
    await code.status("packages/api: Claude Code's sandbox").click();
    await code.page.locator(".quick-input-title", { hasText: "packages/api" }).waitFor();
    await code.page.keyboard.press("Escape");
  });

  step("hardens only once the user has seen the change", async (code, machine) => {
    const before = machine.read(apiSettings);
    for (const answer of ["Cancel", "Apply"]) {
      await code.command("sandline: Harden This Project");
      await code.page.locator(".monaco-diff-editor .line-insert").first().waitFor();
      await code.notification("apply this change").waitFor();
      await code.screenshots("harden");
      assert.equal(machine.read(apiSettings), before);
      await code.press("apply this change", answer);
      await code.tab("(proposed)").waitFor({ state: "detached" });
    }
    await until("the baseline", () => machine.read(apiSettings)?.includes("failIfUnavailable"));
    await code.status("packages/api: Claude Code's sandbox on").waitFor();
  });

  step("keeps Claude Code's summary in view, and lists its blocks", async (code) => {
    await code.command("sandline: Open Claude Code in the Sandbox");
    await code.terminalShows("Exit status 0. Press Enter to close.");
    await code.terminalShows("status 1 in api");
    await code.showSide("sandline");
    await code.row("planted").waitFor();
    await code.terminalShows("in this session");
    await code.screenshot("claude");
    await code.pressInTerminal("Enter");
  });

  step("tells apart two folders that end alike", async (code, machine) => {
    machine.write({
      "../one/app/a.txt": "",
      "../two/app/b.txt": "",
      "../both.code-workspace": { folders: [{ path: "one/app" }, { path: "two/app" }] },
    });
    // code-server sometimes opens a workspace without its folders.
    await code.insist(async () => {
      await code.page.goto(`${new URL(code.page.url()).origin}/?workspace=${machine.home}/both.code-workspace`);
      await code.row("a.txt").waitFor({ timeout: 20_000 });
    }, code.row("b.txt"));
    await code.status("one/app: Claude Code's sandbox").waitFor();
  });
});
