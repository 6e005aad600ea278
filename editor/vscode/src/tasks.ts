import * as path from "node:path";
import * as vscode from "vscode";
import { chooseFolder } from "./folders";
import type { Runs } from "./runs";
import { SandboxTerminal } from "./terminal";

/** As declared under taskDefinitions in package.json. */
interface Definition extends vscode.TaskDefinition {
  command: string;
  args?: string[];
  cwd?: string;
  env?: Record<string, string>;
  publish?: number[];
}

export function registerTasks(runs: Runs): vscode.Disposable {
  return vscode.tasks.registerTaskProvider("sandline", {
    provideTasks: () => [],
    resolveTask: ({ definition, scope = vscode.TaskScope.Workspace, name, problemMatchers }) => {
      // The callback gets the definition with variables such as ${file} filled in.
      const execution = new vscode.CustomExecution(async (resolved) => {
        const { command, args, cwd = ".", env, publish } = resolved as Definition;
        const folder = typeof scope === "object" ? scope.uri.fsPath : await chooseFolder();
        const program = args ? { argv: [command, ...args] } : { command };
        return new SandboxTerminal(runs, "task", { ...program, cwd: path.resolve(folder, cwd), env, publish });
      });
      return new vscode.Task(definition, scope, name, "sandline", execution, problemMatchers);
    },
  });
}
