import { setTimeout as delay } from "node:timers/promises";
import * as vscode from "vscode";
import { l10n } from "vscode";
import type { Project, Projects } from "./projects";
import { Reports } from "./report";
import type { Reviews } from "./review";
import type { Server } from "./server";
import type { Terminals } from "./terminals";
import { label, register } from "./text";

export function registerCommands(
  server: Server,
  projects: Projects,
  reviews: Reviews,
  terminals: Terminals,
): vscode.Disposable {
  const reports = new Reports(server);
  const deny = async (clicked = vscode.window.activeTextEditor?.document.uri, selected?: vscode.Uri[]) => {
    const chosen = selected?.length ? selected : clicked?.scheme === "file" ? [clicked] : await askForFiles();
    for (const { fsPath } of chosen) {
      await reviews.apply("sandline.denyPath", { path: fsPath });
    }
  };
  const propose = (command: string, ask?: (project: Project) => Promise<object>) => async () => {
    const project = await projects.choose();
    await reviews.propose(command, { folder: project.folder, ...(await ask?.(project)) });
  };

  return vscode.Disposable.from(
    reports,
    register("openTerminal", async (folder?: vscode.Uri) =>
      terminals.openShell(await projects.choose(folder), folder?.fsPath),
    ),
    register("openClaude", async () => terminals.openClaude(await projects.choose())),
    register("runInSandbox", async () => {
      const project = await projects.choose();
      await terminals.openCommand(
        project,
        await askForCommand(l10n.t("Run in Sandbox: {0}", label(project.name)), "npm test"),
      );
    }),
    register("explainCommand", async () => {
      const { folder, name } = await projects.choose();
      const title = l10n.t("What would Claude Code do with this command in {0}?", label(name));
      const command = await askForCommand(title, "curl https://example.com");
      const { text } = await server.execute<{ text: string }>("sandline.explain", { command, folder, quiet: true });
      await reviews.showText(l10n.t("Explanation: {0}", name), `$ ${command}\n\n${text}`);
    }),
    register("showHistory", async () => {
      const { folder, name } = await projects.choose();
      const { text } = await vscode.window.withProgress(
        { location: vscode.ProgressLocation.Window, title: l10n.t("Reading Claude Code's transcripts") },
        () => server.execute<{ text: string }>("sandline.history", { folder }),
      );
      await reviews.showText(l10n.t("History: {0}", name), text);
    }),
    register("openReport", async (folder?: unknown) => {
      await reports.open(await projects.choose(typeof folder === "string" ? vscode.Uri.file(folder) : undefined));
    }),
    register("denyFile", deny),
    register("denyFolder", deny),
    register("hardenProject", propose("sandline.harden")),
    register("setUpProject", propose("sandline.init")),
    register("tidyRules", propose("sandline.tidy")),
    register(
      "allowTarget",
      propose("sandline.allow", ({ name }) => askForTarget(l10n.t("Allow in {0}", label(name)))),
    ),
    register(
      "denyTarget",
      propose("sandline.deny", ({ name }) => askForTarget(l10n.t("Deny in {0}", label(name)))),
    ),
    register("restartServer", () => server.restart()),
    register("showCommands", async () => vscode.commands.executeCommand("workbench.action.quickOpen", ">sandline: ")),
    register("openWalkthrough", openWalkthrough),
  );
}

let walkthroughsRead = false;

/** VS Code reads the extensions' walkthroughs only once one is asked for, and that time shows its own. */
async function openWalkthrough(): Promise<void> {
  const open = () => vscode.commands.executeCommand("workbench.action.openWalkthrough", "sandline.sandline#start");
  if (!walkthroughsRead) {
    walkthroughsRead = true;
    await open();
    await delay(1500);
  }
  await open();
}

async function askForFiles(): Promise<vscode.Uri[]> {
  const defaultUri = vscode.workspace.workspaceFolders?.[0]?.uri;
  return (
    (await vscode.window.showOpenDialog({
      title: l10n.t("Choose the files to deny"),
      canSelectMany: true,
      defaultUri,
    })) ?? []
  );
}

function answered(text: string | undefined): string {
  if (!text?.trim()) {
    throw new vscode.CancellationError();
  }
  return text.trim();
}

/** Asks for a command line, offering the selected text. Several selected lines are taken as they are. */
async function askForCommand(title: string, placeHolder: string): Promise<string> {
  const editor = vscode.window.activeTextEditor;
  const value = editor?.document.getText(editor.selection).trim() ?? "";
  return answered(value.includes("\n") ? value : await vscode.window.showInputBox({ title, placeHolder, value }));
}

async function askForTarget(title: string): Promise<{ action: string; target: string }> {
  const picked = await vscode.window.showQuickPick(
    [
      { label: l10n.t("Connecting to a host"), action: "connect", example: "example.com" },
      { label: l10n.t("Writing to a file or folder"), action: "write", example: "~/output" },
      { label: l10n.t("Reading a file or folder"), action: "read", example: "~/notes" },
    ],
    { title },
  );
  const action = answered(picked?.action);
  const target = await vscode.window.showInputBox({ title, prompt: picked?.label, placeHolder: picked?.example });
  return { action, target: answered(target) };
}
