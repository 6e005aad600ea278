// Claude Code reads only saved files. So an edit to a settings file other than the one the user is
// working in gets saved: left in a background tab, it would clear diagnostics and protect nothing.
import * as vscode from "vscode";
import { CodeActionRequest, CodeActionResolveRequest } from "vscode-languageclient/node";
import type { EditResult } from "./protocol";
import { syncedDocuments, type Server } from "./server";
import { inform } from "./text";

const saveCommand = "sandline.saveEdited";

function unsavedFiles(): Set<string> {
  return new Set(vscode.workspace.textDocuments.filter((d) => d.isDirty).map((d) => d.uri.fsPath));
}

/** Saves edited files. One that held the user's own unsaved work is shown instead. */
async function saveEdited(files: string[], unsavedBefore: string[]): Promise<void> {
  for (const file of files) {
    const document = await vscode.workspace.openTextDocument(file);
    const name = vscode.workspace.asRelativePath(file);
    if (!unsavedBefore.includes(file) && ((await document.save()) || !document.isDirty)) {
      void inform(`Saved the change in ${name}.`, "Show").then((show) =>
        show ? vscode.window.showTextDocument(document) : undefined,
      );
    } else {
      await vscode.window.showTextDocument(document);
      void inform(`Save ${name} for the change to take effect.`);
    }
  }
}

/** Runs a server command that edits settings, once for each argument, and saves the outcome. */
export async function editSettings(server: Server, command: string, targets: unknown[]): Promise<void> {
  const unsavedBefore = [...unsavedFiles()];
  const edited = new Set<string>();
  try {
    for (const target of targets) {
      const { applied, files = [] } = await server.execute<EditResult>(command, target);
      for (const uri of applied ? files : []) {
        edited.add(vscode.Uri.parse(uri).fsPath);
      }
    }
  } finally {
    await saveEdited([...edited], unsavedBefore);
  }
  if (edited.size === 0) {
    void inform("The settings already say so: nothing was changed.");
  }
}

/** Makes a resolved code action save the files that it changes elsewhere. */
export function savingOtherFiles(action: vscode.CodeAction): vscode.CodeAction {
  const current = vscode.window.activeTextEditor?.document.uri.fsPath;
  const others = (action.edit?.entries() ?? []).map(([uri]) => uri.fsPath).filter((file) => file !== current);
  if (others.length > 0) {
    action.command ??= { title: "Save", command: saveCommand, arguments: [others, [...unsavedFiles()]] };
  }
  return action;
}

/** Offers the deny actions in files whose text the server never receives. */
export function registerEdits(server: Server): vscode.Disposable {
  const provider: vscode.CodeActionProvider = {
    async provideCodeActions(document, range, context, token) {
      const asked = context.triggerKind === vscode.CodeActionTriggerKind.Invoke;
      if (!asked || vscode.languages.match(syncedDocuments, document) > 0) {
        return [];
      }
      const client = await server.client();
      const toServer = client.code2ProtocolConverter;
      const params = {
        textDocument: toServer.asTextDocumentIdentifier(document),
        range: toServer.asRange(range),
        context: toServer.asCodeActionContextSync({ ...context, diagnostics: [] }),
      };
      return client.protocol2CodeConverter.asCodeActionResult(
        (await client.sendRequest(CodeActionRequest.type, params, token)) ?? [],
      );
    },
    async resolveCodeAction(action, token) {
      const client = await server.client();
      const resolved = await client.sendRequest(
        CodeActionResolveRequest.type,
        client.code2ProtocolConverter.asCodeActionSync(action),
        token,
      );
      return savingOtherFiles(await client.protocol2CodeConverter.asCodeAction(resolved));
    },
  };
  return vscode.Disposable.from(
    vscode.commands.registerCommand(saveCommand, saveEdited),
    vscode.languages.registerCodeActionsProvider({ scheme: "file" }, provider, {
      providedCodeActionKinds: [vscode.CodeActionKind.Refactor],
    }),
  );
}
