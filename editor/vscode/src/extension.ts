import * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient/node";
import { registerCommands } from "./commands";
import { registerEdits, savingOtherFiles } from "./edits";
import { Runs } from "./runs";
import { Server } from "./server";
import { registerStatus } from "./status";
import { registerTasks } from "./tasks";
import { registerProfile } from "./terminal";

let running: Server | undefined;

const middleware: Middleware = {
  async resolveCodeAction(action, token, next) {
    const resolved = await next(action, token);
    return resolved && savingOtherFiles(resolved);
  },
  // The code lens would open the report as a temporary file.
  executeCommand: (command, args: { folder?: string }[], next): unknown =>
    command === "sandline.report"
      ? vscode.commands.executeCommand("sandline.openReport", args[0]?.folder)
      : next(command, args),
};

export function activate(context: vscode.ExtensionContext): void {
  const server = new Server(context, middleware);
  const runs = new Runs(server);

  context.subscriptions.push(
    registerStatus(server),
    registerCommands(server, runs),
    registerEdits(server),
    registerTasks(runs),
    registerProfile(runs),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    vscode.workspace.onDidChangeConfiguration(
      (change) => change.affectsConfiguration("sandline.path") && server.restart(),
    ),
  );
  running = server;
  void server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
