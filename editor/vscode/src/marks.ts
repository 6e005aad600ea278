import * as vscode from "vscode";
import * as protocol from "./protocol";
import type { Server } from "./server";

type Mark = vscode.FileDecoration | undefined;

/** Marks hidden and read-only files. VS Code asks only about the rows that it shows, and remembers the answers. */
export class Marks implements vscode.FileDecorationProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeFileDecorations = this.changed.event;

  private batch: { paths: string[]; answers: Promise<protocol.Access[]> } | undefined;
  private readonly listeners: vscode.Disposable;

  constructor(private readonly server: Server) {
    this.listeners = vscode.Disposable.from(
      vscode.window.registerFileDecorationProvider(this),
      server.onDidChange(({ settings }) => {
        if (settings) {
          this.changed.fire(undefined);
        }
      }),
      // With no server, an old mark would promise what nobody checks.
      server.onDidChangeState(() => {
        this.changed.fire(undefined);
      }),
    );
  }

  dispose(): void {
    this.listeners.dispose();
  }

  /** All the files of one drawing share one request. */
  async provideFileDecoration(uri: vscode.Uri): Promise<Mark> {
    if (uri.scheme !== "file" || !vscode.workspace.getWorkspaceFolder(uri)) {
      return undefined;
    }
    const { paths, answers } = (this.batch ??= this.startBatch());
    const at = paths.push(uri.fsPath) - 1;
    return markOf((await answers)[at]);
  }

  private startBatch() {
    const paths: string[] = [];
    const answers = new Promise((resolve) => setImmediate(resolve))
      .then(() => {
        this.batch = undefined;
        return this.server.request(protocol.access, { paths });
      })
      .catch(() => []);
    return { paths, answers };
  }
}

function markOf(found: protocol.Access | undefined): Mark {
  if (!found || found.access === "writable") {
    return undefined;
  }
  const hidden = found.access === "hidden";
  if (found.routes?.some(({ status }) => status === "open")) {
    return new vscode.FileDecoration(
      hidden ? "⊘!" : "R!",
      found.message,
      new vscode.ThemeColor("list.warningForeground"),
    );
  }
  return new vscode.FileDecoration(
    hidden ? "⊘" : "RO",
    found.message,
    hidden ? new vscode.ThemeColor("list.deemphasizedForeground") : undefined,
  );
}
