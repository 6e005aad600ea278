import * as vscode from "vscode";
import { l10n } from "vscode";
import { Blocked } from "./blocked";
import { editSettings } from "./edits";
import type { Project, Projects } from "./projects";
import { Reviews } from "./review";
import type { Runs } from "./runs";
import type { Server } from "./server";
import { claudeOptions, terminalOptions } from "./terminals";
import { label, messageOf, withoutLinks } from "./text";

export function registerCommands(server: Server, projects: Projects, runs: Runs): vscode.Disposable {
  const reviews = new Reviews(server);
  const blocked = new Blocked(server, reviews);
  const deny = (clicked = vscode.window.activeTextEditor?.document.uri, selected = clicked ? [clicked] : []) =>
    editSettings(
      server,
      "sandline.denyPath",
      selected.map(({ fsPath }) => ({ path: fsPath })),
    );
  const propose = (command: string, ask?: (project: Project) => Promise<object>) => async () => {
    const project = await projects.choose();
    await reviews.propose(command, { folder: project.folder, ...(await ask?.(project)) });
  };

  return vscode.Disposable.from(
    reviews,
    blocked,
    register("openTerminal", async (folder?: vscode.Uri) => {
      const project = await projects.choose(folder);
      vscode.window.createTerminal(terminalOptions(runs, project, { cwd: folder?.fsPath ?? project.folder })).show();
    }),
    register("openClaude", async (folder?: vscode.Uri) => {
      vscode.window.createTerminal(claudeOptions(server.binary(), await projects.choose(folder))).show();
    }),
    register("runInSandbox", async () => {
      const project = await projects.choose();
      const command = await askForCommand(l10n.t("Run in Sandbox: {0}", label(project.name)), "npm test");
      vscode.window.createTerminal(terminalOptions(runs, project, { cwd: project.folder, command })).show();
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
    register("openReport", async (folder?: string) => {
      await openReport(server, await projects.choose(folder === undefined ? undefined : vscode.Uri.file(folder)));
    }),
    register("denyFile", deny),
    register("denyFolder", deny),
    register("denyBlocked", () => blocked.choose()),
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
  );
}

function register(name: string, run: (...args: never[]) => Promise<void>): vscode.Disposable {
  return vscode.commands.registerCommand(`sandline.${name}`, (...args: never[]) =>
    run(...args).catch((error: unknown) => {
      if (!(error instanceof vscode.CancellationError)) {
        void vscode.window.showErrorMessage(withoutLinks(`sandline: ${messageOf(error)}`));
      }
    }),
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

async function openReport(server: Server, { folder, name }: Project): Promise<void> {
  const { text } = await server.execute<{ text: string }>("sandline.report", { folder, format: "html" });
  const title = l10n.t("Boundary Report: {0}", name);
  const panel = vscode.window.createWebviewPanel("sandline.report", title, vscode.ViewColumn.Active, {
    enableFindWidget: true,
    localResourceRoots: [],
  });
  // VS Code gives code the colour of its theme, which can vanish on this white page.
  panel.webview.html = text.replace("</head>", "<style>code { color: inherit }</style></head>");
}
