import * as vscode from "vscode";
import { l10n } from "vscode";
import type { Command } from "vscode-languageclient/node";
import * as protocol from "./protocol";
import type { Server } from "./server";
import { inform, link, notifyUntil, register, showFailure, withoutLinks } from "./text";

const textScheme = "sandline-text";
const reviewScheme = "sandline-review";
/** VS Code cuts a longer notification off, and a shorter one already covers much of the diff. */
const longestNotes = 450;

/** Shows text that is in no file: explanations, and changes that wait for the user's consent. */
export class Reviews implements vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private lastId = 0;
  private current: { notes: string[]; decide(apply: boolean): void } | undefined;
  private readonly registered = vscode.Disposable.from(
    ...[textScheme, reviewScheme].map((scheme) =>
      vscode.workspace.registerTextDocumentContentProvider(scheme, {
        provideTextDocumentContent: (uri) => this.texts.get(uri.query),
      }),
    ),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => uri.scheme === textScheme && this.texts.delete(uri.query)),
    vscode.commands.registerCommand("sandline.applyReviewed", () => this.current?.decide(true)),
    register("showNotes", () => this.showText(l10n.t("Notes"), this.current?.notes.join("\n\n") ?? "")),
  );

  constructor(private readonly server: Server) {
    server.on(protocol.review, (command) => void this.follow(command).catch(showFailure));
  }

  dispose(): void {
    this.registered.dispose();
  }

  async showText(title: string, text: string): Promise<void> {
    await vscode.window.showTextDocument(this.document(textScheme, title.replaceAll("/", "\u2215"), text));
  }

  async showDiff(title: string, path: string, before: string, after: string): Promise<void> {
    const sides = [before, after].map((text) => this.document(textScheme, path, text));
    await vscode.commands.executeCommand("vscode.diff", ...sides, title);
  }

  /** Proposes a command that the server has offered. */
  follow({ command, arguments: args }: Command): Promise<void> {
    return this.propose(command, args?.[0] as object);
  }

  /** Shows what a server command would change, and runs it if the user agrees. Until then no file is touched. */
  async propose(command: string, argument: object): Promise<void> {
    const preview = await this.server.execute<protocol.Preview>(command, { ...argument, preview: true });
    if (!preview.changes?.length) {
      this.tell(preview);
    } else if (await this.agree(preview)) {
      const done = await this.server.execute<protocol.Edited>(command, { ...argument, reviewed: preview.id });
      if (done.offers) {
        this.tell(done);
      }
    }
  }

  /** Runs a server command that only tightens the settings, with no review. */
  async apply(command: string, argument: object): Promise<void> {
    const done = await this.server.execute<protocol.Edited>(command, argument);
    if (!done.applied || done.notes) {
      this.tell(done);
    }
  }

  private tell({ applied, notes = [], offers = [] }: protocol.Edited): void {
    const nothing =
      notes.length > 0 ? l10n.t("Nothing was changed.") : l10n.t("The settings already say so: nothing was changed.");
    const text = [...(applied ? [] : [nothing]), ...notes].join(" ");
    void inform(text, ...offers.map(({ title }) => title)).then((picked) => {
      const offer = offers.find(({ title }) => title === picked);
      return offer && this.follow(offer).catch(showFailure);
    });
  }

  /** The question lasts exactly as long as its diffs: closing the last of them says no. */
  private async agree({ title = "", notes = [], changes = [] }: protocol.Preview): Promise<boolean> {
    this.current?.decide(false);
    const shown: vscode.Uri[] = [];
    for (const { uri, before, after } of changes) {
      const file = vscode.Uri.parse(uri);
      const sides = [before, after].map((text) => this.document(reviewScheme, file.path, text));
      const name = l10n.t("{0} (proposed)", vscode.workspace.asRelativePath(file));
      await vscode.commands.executeCommand("vscode.diff", ...sides, name, { preview: false });
      shown.push(...sides);
    }
    const decided = new Promise<boolean>((decide) => (this.current = { notes, decide }));
    const review = this.current;
    const closing = vscode.window.tabGroups.onDidChangeTabs(
      ({ closed }) => closed.length > 0 && tabsOf(shown).length === 0 && review?.decide(false),
    );
    const all = withoutLinks(notes.join(" "));
    const said =
      all.length > longestNotes
        ? `${all.slice(0, longestNotes)}… ${link(l10n.t("All notes"), "sandline.showNotes")}`
        : all;
    const question = withoutLinks(l10n.t("{0}: apply this change?", title));
    notifyUntil(`${question} ${said} → ${link(l10n.t("Apply"), "sandline.applyReviewed")}`, decided, () =>
      review?.decide(false),
    );

    const agreed = await decided;
    closing.dispose();
    await vscode.window.tabGroups.close(tabsOf(shown));
    for (const { query } of shown) {
      this.texts.delete(query);
    }
    return agreed;
  }

  private document(scheme: string, path: string, text: string): vscode.Uri {
    const query = String(++this.lastId);
    this.texts.set(query, text);
    return vscode.Uri.from({ scheme, path, query });
  }
}

function tabsOf(documents: vscode.Uri[]): vscode.Tab[] {
  const names = documents.map(String);
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  return tabs.filter(({ input }) => input instanceof vscode.TabInputTextDiff && names.includes(String(input.modified)));
}
