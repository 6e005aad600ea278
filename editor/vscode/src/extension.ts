import * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient/node";
import { registerCommands } from "./commands";
import { savingMiddleware } from "./edits";
import { Marks } from "./marks";
import { Program } from "./program";
import { Projects } from "./projects";
import { Questions } from "./questions";
import { Reviews } from "./review";
import { Runs } from "./runs";
import { Server } from "./server";
import { registerStatus } from "./status";
import { registerTasks } from "./tasks";
import { Terminals } from "./terminals";
import { showFailure } from "./text";
import { BoundaryView } from "./view";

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
  const program = new Program(context);
  const server = new Server(context, program, middleware);
  const projects = new Projects(server);
  const reviews = new Reviews(server);
  const questions = new Questions(server, reviews);
  const terminals = new Terminals(context, program, server, projects);
  const start = () => {
    program.addToTerminals();
    program.renewCopy().catch(showFailure);
    void server.restart();
  };

  context.subscriptions.push(
    program,
    projects,
    reviews,
    questions,
    terminals,
    new BoundaryView(server, projects, reviews, terminals),
    new Marks(server),
    registerStatus(server, projects),
    registerCommands(server, projects, reviews, terminals),
    registerTasks(program, projects, new Runs(server, questions)),
    vscode.workspace.onDidGrantWorkspaceTrust(start),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("sandline.path")) {
        start();
      }
    }),
  );
  running = server;
  start();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
