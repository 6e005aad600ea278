import * as vscode from "vscode";
import { l10n } from "vscode";
import type { Project, Projects } from "./projects";
import type { Job } from "./protocol";
import type { Runs } from "./runs";
import { SandboxTerminal } from "./terminal";
import { printable } from "./text";

const look = { iconPath: new vscode.ThemeIcon("shield"), color: new vscode.ThemeColor("terminal.ansiGreen") };

export function terminalOptions(runs: Runs, project: Project, job: Job): vscode.ExtensionTerminalOptions {
  const pty = new SandboxTerminal(runs, job.command === undefined ? "shell" : "command", project.name, job);
  return { ...look, name: pty.title, pty, isTransient: true };
}

/** Claude Code needs a real terminal. The shell around it keeps a failure on the screen. */
export function claudeOptions(binary: string, { folder, name, trusted }: Project): vscode.TerminalOptions {
  const command = [binary, "claude", ...(trusted ? ["--trust"] : [])];
  const script = '"$@" || { printf "%s" "$0"; read -r _; }';
  return {
    ...look,
    name: l10n.t("Claude Code, sandboxed: {0}", printable(name)),
    cwd: folder,
    env: { SANDLINE_LANG: process.env.SANDLINE_LANG ?? vscode.env.language },
    shellPath: "/bin/sh",
    shellArgs: ["-c", script, l10n.t("Press Enter to close."), ...command],
    isTransient: true,
  };
}

export function registerProfile(projects: Projects, runs: Runs): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.window.registerTerminalProfileProvider("sandline.terminal", {
      async provideTerminalProfile() {
        const project = await projects.choose();
        return new vscode.TerminalProfile(terminalOptions(runs, project, { cwd: project.folder }));
      },
    }),
    // VS Code can leave the terminal of an extension's profile hidden.
    vscode.window.onDidOpenTerminal((terminal) => {
      if ("pty" in terminal.creationOptions && terminal.creationOptions.pty instanceof SandboxTerminal) {
        terminal.show();
      }
    }),
  );
}
