// Claude Code reads only saved files. So an edit that the user did not make in the file before them
// gets saved: left in a background tab, it would clear diagnostics and protect nothing.
import { setTimeout as delay } from "node:timers/promises";
import * as vscode from "vscode";
import { l10n } from "vscode";
import { ResponseError, TextDocumentEdit, type Middleware } from "vscode-languageclient/node";
import type { Server } from "./server";
import { inform } from "./text";

const finishCommand = "sandline.finishAction";

function unsavedFiles(): string[] {
  return vscode.workspace.textDocuments.filter((d) => d.isDirty).map((d) => d.uri.fsPath);
}

/** A save also reports failure when auto-save has overtaken it, and that one ends a moment later. */
async function save(document: vscode.TextDocument): Promise<boolean> {
  const saved = await document.save();
  for (let waits = 0; !saved && document.isDirty && waits < 30; waits++) {
    await delay(100);
  }
  return saved || !document.isDirty;
}

/** Saves edited files. One that held the user's own unsaved work is shown instead. */
async function saveEdited(files: string[], unsavedBefore: string[]): Promise<void> {
  for (const file of files) {
    const document = await vscode.workspace.openTextDocument(file);
    const name = vscode.workspace.asRelativePath(file);
    if (!unsavedBefore.includes(file) && (await save(document))) {
      void inform(l10n.t("Saved the change in {0}.", name), l10n.t("Show")).then((show) =>
        show ? vscode.window.showTextDocument(document) : undefined,
      );
    } else {
      await vscode.window.showTextDocument(document);
      void inform(l10n.t("Save {0} for the change to take effect.", name));
    }
  }
}

export const savingMiddleware: Middleware = {
  workspace: {
    async handleApplyEdit(params, next) {
      const unsavedBefore = unsavedFiles();
      const result = await next(params, new vscode.CancellationTokenSource().token);
      if (result instanceof ResponseError) {
        throw result;
      }
      const edited = (params.edit.documentChanges ?? []).filter((change) => TextDocumentEdit.is(change));
      const files = edited.map(({ textDocument }) => vscode.Uri.parse(textDocument.uri).fsPath);
      await saveEdited(result.applied ? files : [], unsavedBefore);
      return result;
    },
  },
  async resolveCodeAction(action, token, next) {
    const resolved = await next(action, token);
    const current = vscode.window.activeTextEditor?.document.uri.fsPath;
    const others = (resolved?.edit?.entries() ?? []).map(([uri]) => uri.fsPath).filter((file) => file !== current);
    if (resolved && others.length > 0) {
      resolved.command = { title: "", command: finishCommand, arguments: [others, unsavedFiles(), resolved.command] };
    }
    return resolved;
  },
};

export function registerEdits(): vscode.Disposable {
  return vscode.commands.registerCommand(
    finishCommand,
    async (files: string[], unsavedBefore: string[], then?: vscode.Command) => {
      await saveEdited(files, unsavedBefore);
      if (then) {
        await vscode.commands.executeCommand(then.command, ...((then.arguments ?? []) as unknown[]));
      }
    },
  );
}

/** Runs a server command that edits settings, once for each argument. */
export async function editSettings(server: Server, command: string, targets: object[]): Promise<void> {
  let changed = false;
  for (const target of targets) {
    changed = (await server.execute<{ applied: boolean }>(command, target)).applied || changed;
  }
  if (!changed) {
    void inform(l10n.t("The settings already say so: nothing was changed."));
  }
}
