// Claude Code reads only saved files. So an edit that the user did not make in the file before them
// gets saved: left in a background tab, it would clear diagnostics and protect nothing.
import { setTimeout as delay } from "node:timers/promises";
import * as vscode from "vscode";
import { l10n } from "vscode";
import { ResponseError, TextDocumentEdit, type Middleware } from "vscode-languageclient/node";
import { inform } from "./text";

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
async function saveEdited(title: string, files: string[], unsavedBefore: string[]): Promise<void> {
  for (const file of files) {
    const document = await vscode.workspace.openTextDocument(file);
    const name = vscode.workspace.asRelativePath(file);
    if (!unsavedBefore.includes(file) && (await save(document))) {
      void inform(l10n.t("{0}: saved in {1}.", title, name), l10n.t("Show")).then((show) =>
        show ? vscode.window.showTextDocument(document) : undefined,
      );
    } else {
      await vscode.window.showTextDocument(document);
      void inform(l10n.t("{0}: save {1} for this to take effect.", title, name));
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
      if (result.applied) {
        await saveEdited(params.label ?? "", files, unsavedBefore);
        offerInstall(edited.flatMap(({ edits }) => edits.map((edit) => ("newText" in edit ? edit.newText : ""))));
      }
      return result;
    },
  },
  async resolveCodeAction(action, token, next) {
    const resolved = await next(action, token);
    const current = vscode.window.activeTextEditor?.document.uri.fsPath;
    const entries = resolved?.edit?.entries() ?? [];
    if (resolved && entries.length > 0) {
      const [{ title, command: then }, unsavedBefore] = [resolved, unsavedFiles()];
      resolved.command = afterwards(async () => {
        await saveEdited(
          title,
          entries.map(([uri]) => uri.fsPath).filter((file) => file !== current),
          unsavedBefore,
        );
        offerInstall(entries.flatMap(([, edits]) => edits.map(({ newText }) => newText)));
        if (then) {
          await vscode.commands.executeCommand(then.command, ...((then.arguments ?? []) as unknown[]));
        }
      });
    }
    return resolved;
  },
};

const finishers: vscode.Disposable[] = [];
let lastFinisher = 0;

/**
 * Makes a command for one code action. It takes no arguments, since VS Code may drop those while it
 * makes the edit, and the file would then stay unsaved.
 */
function afterwards(finish: () => Promise<void>): vscode.Command {
  const [command, remembered] = [`sandline.finishAction.${++lastFinisher}`, 50];
  if (finishers.push(vscode.commands.registerCommand(command, finish)) > remembered) {
    finishers.shift()?.dispose();
  }
  return { title: "", command };
}

/** A hook or server that is wrapped in sandline needs it on the PATH of every Claude Code. */
function offerInstall(written: string[]): void {
  if (written.some((text) => /"sandline"|sandline (-C|\\"\$@)/.test(text))) {
    void vscode.commands.executeCommand("sandline.offerInstall");
  }
}
