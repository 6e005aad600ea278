import assert from "node:assert/strict";
import { once } from "node:events";
import { describe } from "node:test";
import { until } from "./machine";
import { Sitting } from "./sitting";

const localSettings = ".claude/settings.local.json";
const port = 28517;

const tasks = [
  {
    label: "export",
    type: "sandline",
    command: 'echo "$GREETING $COUNT $TEAM from ${workspaceFolderBasename}" >export.txt; touch ../../export.txt',
    args: [],
    env: { GREETING: "hello" },
    options: { cwd: "${workspaceFolder}/out", env: { COUNT: 2 } },
    problemMatcher: [],
  },
  { label: "dev", type: "sandline", command: "npm run dev", publish: [port], problemMatcher: [] },
  { label: "fetch", type: "sandline", command: "sh fetch.sh", problemMatcher: [] },
];

const devServer = `
process.on("SIGTERM", () => setTimeout(() => (require("fs").appendFileSync("cleaned", "bye "), process.exit()), 1000));
require("http").createServer((_, response) => response.end()).listen(${port}, () => console.log("listening", process.pid));
`;

describe("in the sandboxed terminal", () => {
  const sitting = new Sitting(
    {
      ".claude/settings.json": {
        sandbox: { enabled: true, failIfUnavailable: true, allowUnsandboxedCommands: false },
        permissions: { defaultMode: "default", deny: ["Read(./.env)"] },
      },
      ".env": "made-up-secret\n",
      ".vscode/tasks.json": { version: "2.0.0", tasks },
      "package.json": { scripts: { dev: "node server.js" } },
      "server.js": devServer,
      "README.md": "# Clinic\n",
      "out/old.txt": "the old export\n",
      "../results/old": "",
    },
    "README.md",
  );
  const { machine } = sitting;
  machine.settings["terminal.integrated.env.linux"] = { TEAM: "cardiology" };
  const step = sitting.step.bind(sitting);

  step("has the user's variables, and explains a blocked write", async (code) => {
    await code.status("Claude Code's sandbox on").waitFor();
    // The list is empty until VS Code has looked for shells.
    await code.insist(() => code.command("Create New Terminal (With Profile)"), code.choice("Sandboxed"));
    await code.pick("Sandboxed");
    await code.terminalShows("(sandline)");
    await code.typeInTerminal("echo $TEAM >out.txt; touch ../results/new.txt");
    await code.terminalShows("sandline allow write");
    assert.equal(machine.read("out.txt"), "cardiology\n");
    assert.equal(machine.read("../results/new.txt"), undefined);
    await code.status("1 blocked").waitFor();
  });

  step("takes a yes to a host", async (code) => {
    await code.showSide("sandline");
    await code.row("Sandboxed shell").waitFor();
    await code.typeInTerminal(sitting.fetch(0));
    await code.terminalShows("then Enter:");
    await code.status("A command is waiting").waitFor();
    await code.screenshots("host-prompt");
    await code.typeInTerminal("yes");
    await code.terminalShows("hello from site 0");
  });

  step("has shell integration, and links to files after cd", async (code) => {
    await code.typeInTerminal("clear; cd out");
    await code.terminalShows("clinic/out$");
    await code.typeInTerminal("echo old.t''xt:1; false");
    await code.page.locator(".terminal-command-decoration.error").first().waitFor();
    await code.command("Terminal: Open Last Local File Link");
    await code.page.locator(".tab.active", { hasText: "old.txt" }).waitFor();
  });

  step("keeps its folder and history after a new grant", async (code) => {
    await code.rowAction("results", "Allow...");
    await code.press("apply this change", "Apply");
    await until("the saved grant", () => machine.read(localSettings)?.includes("results"));
    await code.status("1 terminal on old settings").click();
    await until("the new shell", async () => /sandboxed shell[^]*clinic\/out\$/.test(await code.terminalText()));
    await code.typeInTerminal("clear; touch ~/results/new.txt; history | grep -c 'cd ou[t]' | sed s/^/found-/");
    await code.terminalShows("found-1");
    assert.equal(machine.read("../results/new.txt"), "");
    await code.command("Notifications: Clear All Notifications");
  });

  step("survives a reload of the window", async (code) => {
    await code.typeInTerminal("clear; cd ..; kept=42; echo set-$kept");
    await code.terminalShows("set-42");
    await code.page.reload();
    await code.status("Claude Code's sandbox on").waitFor();
    await code.terminalShows("set-42");
    await code.typeInTerminal("echo still-$kept");
    await code.terminalShows("still-42");
    await code.row("Sandboxed shell").waitFor();
  });

  step("splits into another sandboxed shell", async (code) => {
    await code.command("Terminal: Split Terminal");
    await code.page.locator(".sidebar .monaco-list-row", { hasText: "Sandboxed shell" }).nth(1).waitFor();
    await code.terminalTab("bash").waitFor({ state: "hidden" });
    await until("two terminals", async () => (await code.page.locator(".terminal-split-pane").count()) === 2);
    await code.terminalShows("(sandline)");
    await code.typeInTerminal("clear; grep -q secret .env || echo hidden-${kept:-anew}");
    await code.terminalShows("hidden-anew");
    await code.screenshot("split");
    await code.typeInTerminal("exit");
    await code.page.locator(".terminal-split-pane").nth(1).waitFor({ state: "detached" });
  });

  step("starts tmux", async (code) => {
    await code.typeInTerminal("clear; tmux new 'echo inside-$((6 * 7)); read x'");
    await code.terminalShows("inside-42");
    await code.pressInTerminal("Enter");
    await code.terminalShows("[exited]");
  });

  const whenTold = (name: string, job: string) => `clear; (until [ -e ${name} ]; do sleep 0.1; done; ${job}) &`;

  step("keeps a note and a background question out of the line being typed", async (code) => {
    await code.typeInTerminal(whenTold("go", `touch ~/note 2>/dev/null; ${sitting.fetch(1)} -so got`));
    await code.terminalShows("[1]");
    await code.typeInTerminal("echo half", "-");
    machine.write({ go: "" });
    await code.terminalShows("blocked a write");
    await code.terminalShows("Press Ctrl-] to answer. (sandline) ~/clinic$ echo half-");
    await code.screenshot("background");
    await code.typeInTerminal("$kept");
    await code.terminalShows("half-42");
    await code.pressInTerminal("Control+]");
    await code.terminalShows("then Enter:");
    await code.typeInTerminal("n");
  });

  step("denies one port of this machine in the local settings, after a diff", async (code) => {
    await code.rowAction(sitting.site(1), "Deny...");
    assert.ok((await code.proposed()).includes(sitting.site(1)));
    await code.press("apply this change", "Apply");
    await until("the saved denial", () => machine.read(localSettings)?.includes(`"${sitting.site(1)}"`));
    assert.ok(!machine.read(".claude/settings.json")?.includes("localhost"));
    await code.command("Notifications: Clear All Notifications");
  });

  step("names the whole host over a full-screen program, and takes the answer from the editor", async (code) => {
    await code.typeInTerminal(
      `${whenTold("again", `${sitting.fetch(2)} -so got`)} tput smcup; touch again; read x; tput rmcup`,
    );
    await code.terminalShows(`localhost, port ${sitting.site(2).split(":")[1] ?? ""}? Press Ctrl-]`);
    await code.status("A command is waiting").click();
    await code.pick("Allow once");
    await until("the page", () => machine.read("got")?.includes("site 2"));
    await code.command("Terminal: Kill All Terminals");
    await code.row("Sandboxed shell").waitFor({ state: "detached" });
  });

  step("puts sandline on the PATH of an ordinary terminal", async (code) => {
    await code.command("Terminal: Create New Terminal");
    await code.terminalShows("clinic$");
    await code.typeInTerminal("sandline run --undo -c 'rm out/old.txt'; echo status-$?");
    await code.terminalShows("status-0");
    await code.command("Terminal: Kill All Terminals");
  });

  step("lists a checkpoint, shows its diff, and undoes it", async (code) => {
    for (const section of [/^Blocked/, /^Hidden/, /^Writable/]) {
      await code.setExpanded(section, false);
    }
    await code.setExpanded(/^Checkpoints/, true);
    await code.setExpanded("rm out/old.txt", true);
    await code.row(/old\.txt.*deleted/).click();
    assert.ok((await code.proposed()).includes("the old export"));
    await code.screenshots("checkpoint");
    await code.rowAction("rm out/old.txt", "Undo This Command...");
    await code.terminalShows("old.txt");
    await code.typeInTerminal("y");
    await until("the file", () => machine.read("out/old.txt"));
    await code.command("Terminal: Kill All Terminals");
  });

  step("asks for a session that has no terminal", async (code) => {
    // It stands in for Claude Code under its own extension. The variable marks what it starts as a server.
    machine.write({ "../bin/claude": `#!/bin/sh\nCLAUDE_PROJECT_DIR=$PWD ${sitting.fetch(0)} -so asked\n` });
    const ended = once(machine.start("claude", "--program", `${machine.home}/bin/claude`), "exit");
    await code.row(/Claude Code.*since/).waitFor();
    await code.press("Claude Code (server) in clinic", "Allow once");
    await ended;
    assert.equal(machine.read("asked"), "hello from site 0\n");
  });

  step("runs one command, which cannot read the denied file", async (code) => {
    await code.command("sandline: Run in Sandbox...");
    await code.answer("Run in Sandbox", "grep -q secret .env || exit 3");
    await code.terminalShows("Exit status 3");
  });

  step("runs a task in the sandbox", async (code) => {
    await code.command("Tasks: Run Task");
    await code.pick("export");
    await code.terminalShows("Terminal will be reused by tasks");
    assert.equal(machine.read("out/export.txt"), "hello 2 cardiology from clinic\n");
    assert.equal(machine.read("../export.txt"), undefined);
    await code.terminalShows("exit code: 1");
  });

  step("shows the whole of a task's question", async (code) => {
    machine.write({ "fetch.sh": sitting.fetch(2) });
    await code.command("Tasks: Run Task");
    await code.pick("fetch");
    await code.notification(sitting.site(2)).and(code.page.locator(".expanded")).waitFor();
    await code.screenshots("task-question");
    await code.press(sitting.site(2), "Allow once");
    await code.terminalShows("hello from site 2");
  });

  step("restarts a task on its own port, and lets its server clean up", async (code) => {
    const answers = () =>
      fetch(`http://127.0.0.1:${port}/`).then(
        ({ ok }) => ok,
        () => false,
      );
    await code.command("Tasks: Run Task");
    await code.pick("dev");
    await code.terminalShows("listening");
    await code.command("Tasks: Restart Running Task");
    await until("the first server to clean up", () => machine.read("cleaned"));
    await code.terminalShows("listening");
    await until("the second server", answers);
    await code.command("Tasks: Terminate Task");
    await code.pick("dev");
    await until("the second server to clean up", () => machine.read("cleaned") === "bye bye ");
  });

  step("says what happened to a task when the server crashes, and goes on", async (code) => {
    await code.command("Tasks: Run Task");
    await code.pick("dev");
    await code.terminalShows("listening");
    const crashed = await until("the server", () => machine.languageServer());
    process.kill(crashed, "SIGKILL");
    await code.terminalShows("The server stopped");
    await until("a new server", () => (machine.languageServer() ?? crashed) !== crashed);
    await code.status("Sandbox on").waitFor();
  });
});
