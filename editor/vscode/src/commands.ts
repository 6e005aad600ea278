import * as vscode from "vscode";
import { Blocked } from "./blocked";
import { editSettings } from "./edits";
import { chooseFolder } from "./folders";
import type { EditResult, Job } from "./protocol";
import type { Runs } from "./runs";
import type { Server } from "./server";
import { terminalOptions } from "./terminal";
import { inform, messageOf, withoutLinks } from "./text";

/** A read-only document whose text is the query of its URI. */
const textScheme = "sandline-text";

export function registerCommands(server: Server, runs: Runs): vscode.Disposable {
  const blocked = new Blocked(server);
  const openTerminal = (job: Job) => {
    vscode.window.createTerminal(terminalOptions(runs, job)).show();
  };
  const deny = (clicked = vscode.window.activeTextEditor?.document.uri, selected = clicked ? [clicked] : []) =>
    editSettings(
      server,
      "sandline.denyPath",
      selected.map(({ fsPath }) => ({ path: fsPath })),
    );

  return vscode.Disposable.from(
    blocked,
    vscode.workspace.registerTextDocumentContentProvider(textScheme, {
      provideTextDocumentContent: (uri) => uri.query,
    }),
    register("openTerminal", async () => {
      openTerminal({ cwd: await chooseFolder() });
    }),
    register("runInSandbox", async () => {
      openTerminal({ cwd: await chooseFolder(), command: await askForCommand("Run in Sandbox", "npm test") });
    }),
    register("explainCommand", () => explain(server)),
    register("openReport", (folder?: string) => openReport(server, folder)),
    register("denyFile", deny),
    register("denyFolder", deny),
    register("denyBlocked", () => blocked.choose()),
    register("hardenProject", () => harden(server)),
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

/** Asks for a command line, offering the selected text. Several selected lines are taken as they are. */
async function askForCommand(title: string, placeHolder: string): Promise<string> {
  const editor = vscode.window.activeTextEditor;
  const value = editor?.document.getText(editor.selection).trim() ?? "";
  const command = value.includes("\n") ? value : await vscode.window.showInputBox({ title, placeHolder, value });
  if (!command?.trim()) {
    throw new vscode.CancellationError();
  }
  return command;
}

async function explain(server: Server): Promise<void> {
  const folder = await chooseFolder();
  const command = await askForCommand("What would Claude Code do with this command?", "curl https://example.com");
  const { text } = await server.execute<{ text: string }>("sandline.explain", { command, folder, quiet: true });
  await vscode.window.showTextDocument(
    vscode.Uri.from({ scheme: textScheme, path: "Explanation", query: `$ ${command}\n\n${text}` }),
  );
}

async function openReport(server: Server, folder: string | undefined): Promise<void> {
  const { text } = await server.execute<{ text: string }>("sandline.report", {
    folder: folder ?? (await chooseFolder()),
    format: "html",
    lang: vscode.env.language.startsWith("ja") ? "ja" : "en",
  });
  const panel = vscode.window.createWebviewPanel("sandline.report", "Boundary Report", vscode.ViewColumn.Active, {
    enableFindWidget: true,
    localResourceRoots: [],
  });
  // VS Code gives code the colour of its theme, which can vanish on this white page.
  panel.webview.html = text.replace("</head>", "<style>code { color: inherit }</style></head>");
}

/** Leaves the edit unsaved beside the saved text, for the user to read and then save or undo. */
async function harden(server: Server): Promise<void> {
  const { applied, files = [] } = await server.execute<EditResult>("sandline.harden", {
    folder: await chooseFolder(),
  });
  for (const file of applied ? files : []) {
    await vscode.commands.executeCommand("workbench.files.action.compareWithSaved", vscode.Uri.parse(file));
  }
  void inform(applied ? "Read the changes, then save them to take effect." : "This project has the baseline already.");
}
