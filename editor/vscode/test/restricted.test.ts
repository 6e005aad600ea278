import assert from "node:assert/strict";
import { it } from "node:test";
import { Machine, until } from "./machine";
import { Workbench } from "./workbench";

it("a folder in Restricted Mode gets diagnostics, and widens the terminal only once trusted", async (t) => {
  const machine = new Machine();
  machine.write({
    ".claude/settings.json": {
      sandbox: { enabled: true, failIfUnavailable: true, filesystem: { allowWrite: ["~/cache"] } },
      permissions: { allow: ["Bash(curl *)"] },
    },
    "../cache/old": "",
  });
  const opening = machine.serve().then((address) => Workbench.open(address, machine.project, ".claude/settings.json"));
  t.after(async () => {
    await opening.then((code) => code.close()).finally(() => machine.remove());
  });
  const code = await opening;
  const writeToCache = async (status: number) => {
    await code.command("sandline: Run in Sandbox...");
    await code.answer("Run in Sandbox", "touch ~/cache/new");
    if (status !== 0) {
      await code.terminalShows("Save them?");
      await code.typeInTerminal("n");
    }
    await code.terminalShows(`Exit status ${status}`);
  };

  await code.step("restricted", async () => {
    await code.status("Restricted Mode").waitFor();
    await code.errorMark().waitFor();
    await writeToCache(1);
    assert.equal(machine.read("../cache/new"), undefined);
    await code.screenshot("restricted");

    const distrusting = machine.languageServer();
    await code.command("Workspaces: Manage Workspace Trust");
    await code.page
      .getByRole("button", { name: /^Trust(,|$)/ })
      .first()
      .click();
    await until("a new server", () => (machine.languageServer() ?? distrusting) !== distrusting);
    await code.status("Sandbox on").waitFor();
    await writeToCache(0);
    assert.equal(machine.read("../cache/new"), "");
  });
});
