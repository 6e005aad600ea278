import * as vscode from "vscode";
import { l10n } from "vscode";
import type { ProjectStatus } from "./protocol";
import { label } from "./text";

interface Item extends vscode.QuickPickItem {
  command?: string;
}

function item(icon: string, title: string, command: string, detail?: string): Item {
  return { label: `$(${icon}) ${title}`, command: `sandline.${command}`, detail };
}

function heading(title: string): Item {
  return { label: title, kind: vscode.QuickPickItemKind.Separator };
}

/** What the project needs, most urgent first. */
function nextSteps(project: ProjectStatus | undefined): Item[] {
  if (!project) {
    return [item("debug-restart", l10n.t("Restart Server"), "restartServer")];
  }
  const { broken, sandbox, open, blocked, errors, warnings } = project;
  const steps = [
    broken &&
      item(
        "error",
        l10n.t("Repair the settings"),
        "showProblems",
        l10n.t("Claude Code does not load one of the files."),
      ),
    !sandbox &&
      !broken &&
      item(
        "rocket",
        l10n.t("Set up this project"),
        "setUpProject",
        l10n.t("Turns the sandbox on, and hides the usual secrets. You see the change first."),
      ),
    open &&
      item(
        "lock",
        l10n.t("Close the way out"),
        "hardenProject",
        l10n.t("Some commands can leave the sandbox with no prompt."),
      ),
    blocked > 0 && item("circle-slash", l10n.t("Review what was blocked"), "denyBlocked"),
    !broken && errors + warnings > 0 && item("warning", l10n.t("Go to the problems"), "showProblems"),
  ];
  return steps.filter((step) => step !== false);
}

/** The menu of the status item. */
export async function showMenu(project: ProjectStatus | undefined): Promise<void> {
  const next = nextSteps(project);
  const usual = [
    heading(l10n.t("Work in the sandbox")),
    item("sparkle", l10n.t("Open Claude Code"), "openClaude"),
    item("terminal", l10n.t("Open a terminal"), "openTerminal"),
    heading(l10n.t("See")),
    item("shield", l10n.t("Show the boundary"), "boundary.focus"),
    item("book", l10n.t("Open the report"), "openReport"),
    item("history", l10n.t("Show what the agent did"), "showHistory"),
    heading(l10n.t("Change")),
    item("check", l10n.t("Allow a path or host"), "allowTarget"),
    item("circle-slash", l10n.t("Deny a path or host"), "denyTarget"),
    heading(""),
    item("mortar-board", l10n.t("Get started"), "openWalkthrough"),
    item("ellipsis", l10n.t("All commands"), "showCommands"),
  ];
  const items = next.length > 0 ? [heading(l10n.t("Next")), ...next, ...usual] : usual;
  const picked = await vscode.window.showQuickPick(items, { title: `sandline: ${label(project?.name ?? "")}` });
  if (picked?.command) {
    await vscode.commands.executeCommand(picked.command);
  }
}
