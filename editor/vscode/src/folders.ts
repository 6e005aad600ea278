import * as vscode from "vscode";

/** The workspace folder that the user is working in, if that is clear. */
export function currentFolder(): vscode.WorkspaceFolder | undefined {
  const folders = vscode.workspace.workspaceFolders ?? [];
  const file = vscode.window.activeTextEditor?.document.uri;
  return folders.length === 1 ? folders[0] : file && vscode.workspace.getWorkspaceFolder(file);
}

/** The path of the project that a command is for. Each has its own boundary, so it never guesses. */
export async function chooseFolder(): Promise<string> {
  if (!vscode.workspace.workspaceFolders?.length) {
    throw new Error("Open a folder first: its settings describe the sandbox.");
  }
  const folder = currentFolder() ?? (await vscode.window.showWorkspaceFolderPick());
  if (!folder) {
    throw new vscode.CancellationError();
  }
  return folder.uri.fsPath;
}
