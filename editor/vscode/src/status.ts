import * as vscode from "vscode";
import { State } from "vscode-languageclient/node";
import { currentFolder } from "./folders";
import * as protocol from "./protocol";
import type { Server } from "./server";

/** The status bar item: whether Claude Code's sandbox is on in the current project, and its gaps. */
export function registerStatus(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("sandline.status", vscode.StatusBarAlignment.Left);
  item.name = "sandline";
  item.command = { title: "Show commands", command: "workbench.action.quickOpen", arguments: [">sandline: "] };

  let projects: protocol.ProjectStatus[] = [];
  let stopped = false;
  const update = () => {
    const here = currentFolder()?.uri.fsPath;
    const project = projects.find(({ uri }) => vscode.Uri.parse(uri).fsPath === here) ?? worst(projects);
    if (stopped) {
      show(item, "$(error) sandline stopped", "Nothing is being checked. Click, then Restart Server.", true);
    } else if (project) {
      show(item, label(project), tooltip(project), project.errors > 0);
    } else {
      item.hide();
    }
  };
  server.on(protocol.status, (status) => {
    projects = status.projects;
    update();
  });
  return vscode.Disposable.from(
    item,
    server.onDidChangeState((state) => {
      stopped = state === State.Stopped || state === State.StartFailed;
      if (state !== State.Running) {
        projects = [];
      }
      update();
    }),
    vscode.window.onDidChangeActiveTextEditor(update),
    vscode.window.tabGroups.onDidChangeTabs(update),
  );
}

function worst(projects: protocol.ProjectStatus[]): protocol.ProjectStatus | undefined {
  return projects.toSorted((a, b) => +a.sandbox - +b.sandbox || b.errors - a.errors || b.warnings - a.warnings)[0];
}

function show(item: vscode.StatusBarItem, text: string, details: string, alarming: boolean): void {
  item.text = text;
  item.tooltip = details;
  item.backgroundColor = alarming ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
  item.show();
}

function label({ sandbox, errors, warnings }: protocol.ProjectStatus): string {
  const problems = errors + warnings;
  return [
    sandbox ? "$(shield) Sandbox on" : "$(unlock) Sandbox off",
    problems > 0 ? `, ${problems} ${problems === 1 ? "problem" : "problems"}` : "",
    hasUnsavedSettings() ? " (unsaved)" : "",
  ].join("");
}

function tooltip({ uri, summary }: protocol.ProjectStatus): string {
  return [
    `Claude Code in ${vscode.Uri.parse(uri).path.split("/").pop() ?? ""}: ${summary}`,
    hasUnsavedSettings() && "This counts unsaved changes, which Claude Code cannot see.",
    !vscode.workspace.isTrusted && "Restricted Mode: this folder's settings cannot widen sandboxed terminals.",
  ]
    .filter(Boolean)
    .join("\n");
}

function hasUnsavedSettings(): boolean {
  const settings = /\/(\.claude\/settings(\.local)?|managed-settings|\.mcp)\.json$/;
  return vscode.workspace.textDocuments.some(({ isDirty, uri }) => isDirty && settings.test(uri.path));
}
