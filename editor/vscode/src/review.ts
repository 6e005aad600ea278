import * as vscode from "vscode";
import { l10n } from "vscode";
import type { Preview } from "./protocol";
import type { Server } from "./server";
import { inform } from "./text";

const textScheme = "sandline-text";
const reviewScheme = "sandline-review";

/** Shows text that is in no file: explanations, and changes that wait for the user's consent. */
export class Reviews implements vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private lastId = 0;
  private decide: ((apply: boolean) => void) | undefined;
  private readonly registered = vscode.Disposable.from(
    ...[textScheme, reviewScheme].map((scheme) =>
      vscode.workspace.registerTextDocumentContentProvider(scheme, {
        provideTextDocumentContent: (uri) => this.texts.get(uri.query),
      }),
    ),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => uri.scheme === textScheme && this.texts.delete(uri.query)),
    vscode.commands.registerCommand("sandline.applyReviewed", () => this.decide?.(true)),
  );

  constructor(private readonly server: Server) {}

  dispose(): void {
    this.registered.dispose();
  }

  async showText(title: string, text: string): Promise<void> {
    await vscode.window.showTextDocument(this.document(textScheme, title.replaceAll("/", "\u2215"), text));
  }

  /** Shows what a server command would change, and runs it if the user agrees. Until then no file is touched. */
  async propose(command: string, argument: object): Promise<boolean> {
    const preview = await this.server.execute<Preview>(command, { ...argument, preview: true });
    const { id, title = "", notes = [], changes = [] } = preview;
    if (changes.length === 0) {
      void inform([l10n.t("There is nothing to change."), ...notes].join(" "));
      return false;
    }
    this.decide?.(false);
    const shown: vscode.Uri[] = [];
    for (const { uri, before, after } of changes) {
      const file = vscode.Uri.parse(uri);
      const sides = [before, after].map((text) => this.document(reviewScheme, file.path, text));
      const name = l10n.t("{0} (proposed)", vscode.workspace.asRelativePath(file));
      await vscode.commands.executeCommand("vscode.diff", ...sides, name, { preview: false });
      shown.push(...sides);
    }
    const apply = l10n.t("Apply");
    const agreed = await new Promise<boolean>((resolve) => {
      this.decide = resolve;
      void inform([l10n.t("{0}: apply this change?", title), ...notes].join(" "), apply, l10n.t("Cancel")).then(
        (picked) => {
          resolve(picked === apply);
        },
      );
    });
    await this.close(shown);
    if (agreed) {
      await this.server.execute(command, { ...argument, reviewed: id });
    }
    return agreed;
  }

  private document(scheme: string, path: string, text: string): vscode.Uri {
    const query = String(++this.lastId);
    this.texts.set(query, text);
    return vscode.Uri.from({ scheme, path, query });
  }

  private async close(documents: vscode.Uri[]): Promise<void> {
    const names = documents.map(String);
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    await vscode.window.tabGroups.close(
      tabs.filter(({ input }) => input instanceof vscode.TabInputTextDiff && names.includes(String(input.modified))),
    );
    for (const { query } of documents) {
      this.texts.delete(query);
    }
  }
}
