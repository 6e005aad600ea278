import * as path from "node:path";
import * as vscode from "vscode";
import { l10n } from "vscode";
import { State } from "vscode-languageclient/node";
import { Indicator } from "./indicator";
import { showMenu } from "./menu";
import type { Projects } from "./projects";
import * as protocol from "./protocol";
import type { Server } from "./server";
import { inform, label } from "./text";

/** Shows whether Claude Code's own sandbox is on in the project at hand, and what is amiss there. */
export function registerStatus(server: Server, projects: Projects): vscode.Disposable {
  const boundary = new Indicator("status", l10n.t("Claude Code's sandbox"), "sandline.showMenu");
  const problems = new Indicator("problems", l10n.t("Problems"), "sandline.showProblems");
  const unread = new Indicator("unread", l10n.t("Not read"), "sandline.showUnread");
  // A notification would cover the terminal's own explanation of a block.
  const blocked = new Indicator("blocked", l10n.t("Blocked"), "sandline.denyBlocked");

  let statuses: protocol.ProjectStatus[] = [];
  let stopped = false;
  const current = () => innermost(statuses, projects.atHand()) ?? worst(statuses);
  const update = () => {
    const project = current();
    if (stopped) {
      const advice = l10n.t("Nothing is being checked. Click, then Restart Server.");
      boundary.show(`$(error) ${l10n.t("sandline stopped")}`, advice, true);
    } else {
      boundary.show(project ? headline(project) : false, project && details(project), project?.open);
    }
    const { errors = 0, warnings = 0, unread: missed = [], blocked: blocks = 0 } = project ?? {};
    const count = errors + warnings;
    const counted = count === 1 ? l10n.t("1 problem") : l10n.t("{0} problems", count);
    problems.show(
      count > 0 && `$(warning) ${counted}`,
      l10n.t("Go to the problems in Claude Code's settings"),
      errors > 0,
    );
    unread.show(missed.length > 0 && `$(eye-closed) ${l10n.t("{0} not read", missed.length)}`, missed.join("\n"));
    blocked.show(
      blocks > 0 && `$(circle-slash) ${l10n.t("{0} blocked", blocks)}`,
      l10n.t("See what the sandbox blocked, and allow it"),
    );
  };
  server.on(protocol.status, (status) => {
    statuses = status.projects;
    update();
  });
  return vscode.Disposable.from(
    boundary,
    problems,
    unread,
    blocked,
    projects.onDidChange(update),
    server.onDidChangeState((state) => {
      stopped = state === State.Stopped || state === State.StartFailed;
      if (state !== State.Running) {
        statuses = [];
      }
      update();
    }),
    vscode.commands.registerCommand("sandline.showProblems", () => showProblems(projects, current())),
    vscode.commands.registerCommand("sandline.showMenu", () => showMenu(current())),
    vscode.commands.registerCommand("sandline.showUnread", () => {
      void inform(current()?.unread.join(" ") ?? "");
    }),
  );
}

function innermost(statuses: protocol.ProjectStatus[], file: vscode.Uri | undefined) {
  const holds = ({ uri }: protocol.ProjectStatus) =>
    file && (file.fsPath + path.sep).startsWith(path.join(vscode.Uri.parse(uri).fsPath, path.sep));
  return statuses.filter(holds).toSorted((a, b) => b.uri.length - a.uri.length)[0];
}

function worst(statuses: protocol.ProjectStatus[]): protocol.ProjectStatus | undefined {
  return statuses.toSorted(
    (a, b) => +a.sandbox - +b.sandbox || +b.open - +a.open || b.errors - a.errors || b.warnings - a.warnings,
  )[0];
}

function headline({ name, sandbox, open, hooks, servers, unsaved }: protocol.ProjectStatus): string {
  const parts = [
    open
      ? `$(warning) ${l10n.t("{0}: Claude Code's sandbox on, but commands can leave it unasked", label(name))}`
      : sandbox
        ? `$(shield) ${l10n.t("{0}: Claude Code's sandbox on", label(name))}`
        : `$(unlock) ${l10n.t("{0}: Claude Code's sandbox off", label(name))}`,
    hooks > 0 && (hooks === 1 ? l10n.t("1 hook") : l10n.t("{0} hooks", hooks)),
    servers > 0 && (servers === 1 ? l10n.t("1 server") : l10n.t("{0} servers", servers)),
  ];
  const text = parts.filter(Boolean).join(" · ");
  return unsaved ? l10n.t("{0} (unsaved)", text) : text;
}

function details({ name, sandbox, summary, unsaved, release }: protocol.ProjectStatus): string {
  return [
    l10n.t("Claude Code in {0}: {1}", name, summary),
    release,
    !sandbox && l10n.t("sandline's Sandboxed terminals are confined all the same."),
    unsaved && l10n.t("This counts unsaved changes, which Claude Code cannot see."),
    !vscode.workspace.isTrusted && l10n.t("Restricted Mode: this folder's settings cannot widen sandboxed terminals."),
  ]
    .filter(Boolean)
    .join("\n");
}

/** The Problems view lists every language's, and scrolls to those of the active file. */
async function showProblems(projects: Projects, project: protocol.ProjectStatus | undefined): Promise<void> {
  if (project?.problem) {
    await projects.reveal(vscode.Uri.parse(project.uri), project.problem);
  }
  await vscode.commands.executeCommand("workbench.panel.markers.view.focus");
}
