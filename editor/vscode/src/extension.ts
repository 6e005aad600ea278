import * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient/node";
import { registerCommands } from "./commands";
import { registerEdits, savingMiddleware } from "./edits";
import { Projects } from "./projects";
import { Runs } from "./runs";
import { Server } from "./server";
import { registerStatus } from "./status";
import { registerTasks } from "./tasks";
import { registerProfile } from "./terminals";

let running: Server | undefined;

const middleware: Middleware = {
  ...savingMiddleware,
  // The code lens would open the report as a temporary file.
  executeCommand: (command, args: { folder?: string }[], next): unknown =>
    command === "sandline.report"
      ? vscode.commands.executeCommand("sandline.openReport", args[0]?.folder)
      : next(command, args),
};

export function activate(context: vscode.ExtensionContext): void {
  const server = new Server(context, middleware);
  const projects = new Projects(server);
  const runs = new Runs(server);

  context.subscriptions.push(
    projects,
    runs,
    registerStatus(server, projects),
    registerCommands(server, projects, runs),
    registerEdits(),
    registerTasks(projects, runs),
    registerProfile(projects, runs),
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
