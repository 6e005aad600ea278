import * as vscode from "vscode";
import { l10n } from "vscode";
import type { Location } from "vscode-languageclient/node";
import * as protocol from "./protocol";
import type { Server } from "./server";

export interface Project extends protocol.Project {
  folder: string;
}

/** Knows the file at hand, which chooses the project of the status bar and of every command. */
export class Projects implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  private lastFile: vscode.Uri | undefined;
  private visit: { file: string; project: vscode.Uri } | undefined;
  private readonly listeners = vscode.Disposable.from(
    vscode.window.onDidChangeActiveTextEditor(() => {
      this.follow();
    }),
    vscode.window.tabGroups.onDidChangeTabs(() => {
      this.follow();
    }),
  );

  constructor(private readonly server: Server) {
    this.follow();
  }

  dispose(): void {
    this.listeners.dispose();
  }

  /** A report or a diff keeps the project of the file before it. */
  private follow(): void {
    const file = vscode.window.activeTextEditor?.document.uri;
    if (file && file.fsPath === this.visit?.file) {
      this.lastFile = this.visit.project;
    } else if (file && vscode.workspace.getWorkspaceFolder(file)) {
      [this.lastFile, this.visit] = [file, undefined];
    } else if (vscode.window.tabGroups.all.every(({ tabs }) => tabs.length === 0)) {
      this.lastFile = undefined;
    }
    this.changed.fire();
  }

  /** Opens a place on behalf of a project, which stays the one at hand even if the file is the root's. */
  async reveal(project: vscode.Uri, { uri, range }: Location): Promise<void> {
    const file = vscode.Uri.parse(uri);
    const { line, character } = range.start;
    await vscode.window.showTextDocument(file, { selection: new vscode.Range(line, character, line, character) });
    this.visit = { file: file.fsPath, project };
    this.follow();
  }

  /** The file or workspace folder that the user is working in, if that is clear. */
  atHand(): vscode.Uri | undefined {
    const folders = vscode.workspace.workspaceFolders ?? [];
    return this.lastFile ?? (folders.length === 1 ? folders[0]?.uri : undefined);
  }

  /** The project that a command is for. Each has its own boundary, so it never guesses. */
  async choose(at = this.atHand()): Promise<Project> {
    if (!vscode.workspace.workspaceFolders?.length) {
      throw new Error(l10n.t("Open a folder first: its settings describe the sandbox."));
    }
    const place = at ?? (await vscode.window.showWorkspaceFolderPick())?.uri;
    if (!place) {
      throw new vscode.CancellationError();
    }
    const project = await this.server.request(protocol.project, { path: place.fsPath });
    return { ...project, folder: vscode.Uri.parse(project.uri).fsPath };
  }
}
