import * as vscode from "vscode";
import { l10n } from "vscode";
import type { Program } from "./program";
import type { Project, Projects } from "./projects";
import type { Server } from "./server";
import { printable, showFailure } from "./text";

const profile = "sandline.terminal";
const look = { iconPath: new vscode.ThemeIcon("shield"), color: new vscode.ThemeColor("terminal.ansiGreen") };
/** Names the project of a sandboxed terminal, among the variables that it starts with. */
const projectVariable = "SANDLINE_TERMINAL";
const knownKey = "sandboxedTerminals";

// A script around sandline keeps its last words on the screen: always, or only if no sandbox started.
const hold = 'printf "\\n$0" "$status"; read -r _';
const holdAlways = `trap : INT; "$@"; status=$?; ${hold}`;
const holdFailure = `"$@"; status=$?; [ $status != 125 ] || { ${hold}; }`;

/** Real terminals that run sandline. VS Code keeps them across a reload, as it does any other. */
export class Terminals implements vscode.Disposable {
  /** The project's folder of each sandboxed terminal, by process id, since a reload forgets how it started. */
  private readonly known: Map<number, string>;
  private lastActive: (vscode.Terminal | undefined)[] = [vscode.window.activeTerminal];
  private nextSplit: vscode.TerminalOptions | undefined;
  private readonly listeners: vscode.Disposable;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly program: Program,
    private readonly server: Server,
    private readonly projects: Projects,
  ) {
    this.known = new Map(context.workspaceState.get<[number, string][]>(knownKey));
    this.listeners = vscode.Disposable.from(
      vscode.window.registerTerminalProfileProvider(profile, {
        provideTerminalProfile: async () =>
          new vscode.TerminalProfile(this.nextSplit ?? (await this.shell(await projects.choose()))),
      }),
      vscode.window.onDidChangeActiveTerminal((terminal) => (this.lastActive = [terminal, this.lastActive[0]])),
      vscode.window.onDidOpenTerminal((terminal) => this.adopt(terminal).catch(showFailure)),
    );
  }

  dispose(): void {
    this.listeners.dispose();
  }

  async openShell(project: Project, folder?: string): Promise<void> {
    vscode.window.createTerminal(await this.shell(project, folder)).show();
  }

  async openClaude(project: Project): Promise<void> {
    const name = l10n.t("Claude Code, sandboxed: {0}", project.name);
    vscode.window.createTerminal(await this.confined(project, name, holdAlways, "claude")).show();
  }

  /** Such a terminal is transient, since VS Code would run the command again when it next starts. */
  async openCommand(project: Project, command: string): Promise<void> {
    const name = l10n.t("{0} (Sandboxed)", `${project.name}: ${command.slice(0, 40)}`);
    const options = await this.confined(project, name, holdAlways, "run", "-c", command);
    vscode.window.createTerminal({ ...options, isTransient: true }).show();
  }

  /** The command shows what it will restore and what it must leave, and asks. */
  openUndo(project: Project, checkpoint: string): void {
    const options = this.options(project, l10n.t("Undo in {0}", project.name), holdAlways, ["undo", checkpoint]);
    vscode.window.createTerminal({ ...options, isTransient: true }).show();
  }

  /** Shows the terminal that runs one of these processes, if this window has it. */
  async reveal(processes: number[]): Promise<void> {
    for (const terminal of vscode.window.terminals) {
      if (processes.includes((await terminal.processId) ?? -1)) {
        terminal.show();
        return;
      }
    }
  }

  private shell(project: Project, folder = project.folder): Promise<vscode.TerminalOptions> {
    return this.confined(project, l10n.t("{0} (Sandboxed)", project.name), holdFailure, "shell", "--cwd", folder);
  }

  private async confined(project: Project, name: string, script: string, command: string, ...args: string[]) {
    if (process.platform === "win32") {
      await this.server.execute("sandline.run", { command: "true", quiet: true }); // it fails, with the remedy
    }
    const options = this.options(project, name, script, [command, ...(project.trusted ? ["--trust"] : []), ...args]);
    return { ...options, ...look, env: { [projectVariable]: project.folder } };
  }

  private options({ folder }: Project, name: string, script: string, args: string[]): vscode.TerminalOptions {
    const ending = l10n.t("Exit status {0}. Press Enter to close.", "%s");
    const shellArgs = ["-c", script, ending, this.program.path(), ...args];
    return { name: printable(name), cwd: folder, shellPath: "/bin/sh", shellArgs };
  }

  private async adopt(terminal: vscode.Terminal): Promise<void> {
    const { env, cwd, name } = terminal.creationOptions as vscode.TerminalOptions;
    const folder = env?.[projectVariable];
    if (folder) {
      terminal.show(); // VS Code can leave the terminal of an extension's profile hidden
      this.known.set((await terminal.processId) ?? -1, folder);
      await this.context.workspaceState.update(knownKey, [...this.known].slice(-50));
    } else if (name === undefined && typeof cwd === "string") {
      await this.confineSplit(terminal, cwd);
    } else if (name === undefined && cwd instanceof vscode.Uri && cwd.fsPath === fixedSplitFolder()) {
      await this.confineSplit(terminal, cwd.fsPath);
    }
  }

  /**
   * VS Code splits every terminal into the default shell, and does not say which one it split. But only a
   * split starts with no name and with its folder as text. It is ours if a sandboxed terminal was active,
   * or if the folder ends in the slash that a sandboxed shell adds when it reports where it is.
   */
  private async confineSplit(split: vscode.Terminal, cwd: string): Promise<void> {
    const parent = this.lastActive.find((terminal) => terminal !== split);
    const folder = this.known.get((await parent?.processId) ?? -1) ?? (/.\/$/.test(cwd) ? cwd : undefined);
    if (folder === undefined) {
      return;
    }
    try {
      this.nextSplit = await this.shell(await this.projects.choose(vscode.Uri.file(folder)), cwd || folder);
      split.show();
      const config = { extensionIdentifier: this.context.extension.id, id: profile };
      await vscode.commands.executeCommand("workbench.action.terminal.split", { config });
    } finally {
      this.nextSplit = undefined;
      split.dispose();
    }
  }
}

/** The folder that every split starts in, if the user has chosen that. A new terminal names none. */
function fixedSplitFolder(): string | undefined {
  const [only, second] = vscode.workspace.workspaceFolders ?? [];
  const fixed = vscode.workspace.getConfiguration("terminal.integrated").get("splitCwd") === "workspaceRoot";
  return fixed && !second ? only?.uri.fsPath : undefined;
}
