import * as path from "node:path";
import * as vscode from "vscode";
import type { Program } from "./program";
import type { Projects } from "./projects";
import type { Runs } from "./runs";
import { TaskTerminal } from "./task-terminal";

/** How long Terminate lets a task clean up. */
const graceMs = 5000;

type Scalar = string | number | boolean;

interface Place {
  cwd?: string;
  env?: Record<string, Scalar>;
}

/** As declared under taskDefinitions in package.json. */
interface Definition extends vscode.TaskDefinition, Place {
  command: string;
  args?: Scalar[];
  options?: Place;
  publish?: number[];
}

export function registerTasks(program: Program, projects: Projects, runs: Runs): vscode.Disposable {
  return vscode.tasks.registerTaskProvider("sandline", {
    provideTasks: () => [],
    resolveTask: ({ definition, scope = vscode.TaskScope.Workspace, name, problemMatchers }) => {
      // The callback gets the definition with variables such as ${file} filled in.
      const execution = new vscode.CustomExecution(async (resolved) => {
        const { command, args = [], options, cwd = options?.cwd ?? ".", env, publish } = resolved as Definition;
        const root = typeof scope === "object" ? scope.uri : vscode.workspace.workspaceFolders?.[0]?.uri;
        const folder = path.resolve(root?.fsPath ?? "", cwd);
        const variables = Object.entries({ ...terminalVariables(), ...options?.env, ...env }).map(
          ([key, value]) => [key, String(value)] as const,
        );
        return new TaskTerminal(runs, (await projects.choose(vscode.Uri.file(folder))).name, {
          ...(args.length > 0 ? { argv: [command, ...args.map(String)] } : { command }),
          cwd: folder,
          env: program.reachableFrom(Object.fromEntries(variables)),
          publish,
          grace: graceMs,
        });
      });
      return new vscode.Task(definition, scope, name, "sandline", execution, problemMatchers);
    },
  });
}

/** The user's variables for terminals, which VS Code adds only to those that it starts itself. */
function terminalVariables(): Record<string, string> {
  const system = process.platform === "darwin" ? "osx" : "linux";
  const chosen = vscode.workspace
    .getConfiguration("terminal.integrated.env")
    .get<Record<string, string | null>>(system);
  const expand = (text: string) =>
    text
      .replaceAll(/\$\{env:(\w+)\}/g, (_, name: string) => process.env[name] ?? "")
      .replaceAll("${workspaceFolder}", () => vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? "");
  return Object.fromEntries(Object.entries(chosen ?? {}).map(([name, text]) => [name, expand(text ?? "")]));
}
