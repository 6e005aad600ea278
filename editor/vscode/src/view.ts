import * as vscode from "vscode";
import { l10n } from "vscode";
import type { Project, Projects } from "./projects";
import * as protocol from "./protocol";
import type { Action, Row } from "./protocol";
import type { Reviews } from "./review";
import type { Server } from "./server";
import type { Terminals } from "./terminals";
import { inform, label, messageOf, printable, register } from "./text";

/** Lets a burst of changes share one request. */
const settleMs = 250;

const icons: Record<string, string> = {
  blocked: "circle-slash",
  sessions: "terminal",
  hidden: "eye-closed",
  "hidden-exception": "eye",
  "read-only": "lock",
  writable: "edit",
  hosts: "globe",
  "hosts-exception": "circle-slash",
  secrets: "key",
  "secrets-exception": "eye-closed",
  outside: "warning",
  checkpoint: "history",
  "file-added": "diff-added",
  "file-modified": "diff-modified",
  "file-deleted": "diff-removed",
  note: "info",
};

/** Sections that are left out while they are empty, and those that start closed. */
const passing = ["blocked", "sessions"];
const closed = ["read-only", "secrets", "checkpoints"];
/** A longer section starts closed too, so that the others stay in sight. */
const mostOpenRows = 12;

/** A row, with the project that it was listed for. */
interface Node {
  row: Row;
  project: Project;
  parent?: Node;
}

/** The Boundary view, of the project at hand. */
export class BoundaryView implements vscode.TreeDataProvider<Node>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;

  private readonly view = vscode.window.createTreeView("sandline.boundary", { treeDataProvider: this });
  private readonly listeners: vscode.Disposable;
  private timer: NodeJS.Timeout | undefined;
  private shownFor: string | undefined;
  private shown = "";
  private ready: Node[] | undefined;

  constructor(
    private readonly server: Server,
    private readonly projects: Projects,
    private readonly reviews: Reviews,
    private readonly terminals: Terminals,
  ) {
    const refresh = () => {
      this.timer ??= setTimeout(() => {
        this.timer = undefined;
        void this.reload();
      }, settleMs);
    };
    const actions: Action[] = ["allow", "deny", "remove", "confine", "end", "clear"];
    this.listeners = vscode.Disposable.from(
      this.view,
      server.onDidChange(refresh),
      server.onDidChangeState(refresh),
      projects.onDidChange(() => {
        if (projects.atHand()?.fsPath !== this.shownFor) {
          refresh();
        }
      }),
      vscode.window.onDidCloseTerminal(refresh), // it may have been an undo
      ...actions.map((action) => register(`row.${action}`, async (node?: Node) => node && this.act(node.row, action))),
      register("row.open", (node: Node) => this.open(node)),
      vscode.commands.registerCommand("sandline.row.undo", (node?: Node) => {
        if (node?.row.checkpoint) {
          terminals.openUndo(node.project, node.row.checkpoint);
        }
      }),
      register("denyBlocked", () => this.chooseBlock()),
    );
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.listeners.dispose();
  }

  /** VS Code calls this only while the view shows. */
  async getChildren(parent?: Node): Promise<Node[]> {
    if (parent) {
      return (parent.row.rows ?? []).map((row) => ({ row, project: parent.project, parent }));
    }
    const sections = this.ready ?? (await this.load());
    [this.ready, this.shown] = [undefined, JSON.stringify(sections)];
    return sections;
  }

  /** While VS Code redraws the view, a click finds no row. So that happens only for a change, and waits for nothing. */
  private async reload(): Promise<void> {
    const sections = this.view.visible ? await this.load() : undefined;
    if (!sections || JSON.stringify(sections) !== this.shown) {
      this.ready = sections;
      this.changed.fire(undefined);
    }
  }

  private async load(): Promise<Node[]> {
    try {
      this.shownFor = this.projects.atHand()?.fsPath;
      const project = await this.projects.choose(this.projects.atHand() ?? vscode.workspace.workspaceFolders?.[0]?.uri);
      const { name, note, sections } = await this.server.request(protocol.boundary, { folder: project.folder });
      [this.view.title, this.view.message] = [isOnlyFolder(project) ? l10n.t("Boundary") : printable(name), note];
      return sections.filter(({ kind, rows }) => rows ?? !passing.includes(kind)).map((row) => ({ row, project }));
    } catch (error) {
      this.view.message = messageOf(error);
      return [];
    }
  }

  getTreeItem(node: Node): vscode.TreeItem {
    const { row, project, parent } = node;
    const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
    const item = new vscode.TreeItem(
      printable(row.label),
      !row.rows ? None : parent || closed.includes(row.kind) || row.rows.length > mostOpenRows ? Collapsed : Expanded,
    );
    item.id = `${project.folder} ${row.id}`;
    item.contextValue = [...Object.keys(row.actions ?? {}), row.kind === "checkpoint" ? "undo" : ""].join(" ");
    if (!parent) {
      item.description = row.rows ? String(row.rows.length) : l10n.t("none");
      return item;
    }
    item.description = printable(row.description ?? "");
    item.tooltip = (row.detail ?? row.label).split("\n").map(printable).join("\n");
    const colour = row.kind === "outside" ? new vscode.ThemeColor("list.warningForeground") : undefined;
    item.iconPath = new vscode.ThemeIcon(icons[row.kind] ?? "blank", colour);
    if (row.location ?? row.processes ?? row.path) {
      item.command = { title: "", command: "sandline.row.open", arguments: [node] };
    }
    return item;
  }

  /** Leads to a row's rule, terminal or diff. */
  private async open({ row: { location, processes, checkpoint, path }, project, parent }: Node): Promise<void> {
    if (location) {
      await this.projects.reveal(vscode.Uri.file(project.folder), location);
    } else if (processes) {
      await this.terminals.reveal(processes);
    } else if (checkpoint && path) {
      const { before, after } = await this.server.request(protocol.checkpointFile, {
        folder: project.folder,
        checkpoint,
        path,
      });
      const decode = (data: string | null) => Buffer.from(data ?? "", "base64").toString();
      await this.reviews.showDiff(
        printable(`${path} (${parent?.row.label ?? ""})`),
        `/${path}`,
        decode(before),
        decode(after),
      );
    }
  }

  private async act(row: Row, action: Action): Promise<void> {
    const command = row.actions?.[action];
    if (!command) {
      return;
    }
    if (action !== "end" && action !== "clear") {
      await this.reviews.follow(command);
    } else if (action === "clear" || (await confirmEnd(row, command.title))) {
      await this.server.execute(command.command, command.arguments?.[0]);
    }
  }

  /** Offers the same blocks and actions from the keyboard. */
  private async chooseBlock(): Promise<void> {
    const { folder } = await this.projects.choose(
      this.projects.atHand() ?? vscode.workspace.workspaceFolders?.[0]?.uri,
    );
    const blocked = (await this.server.request(protocol.boundary, { folder })).sections.find(
      ({ kind }) => kind === "blocked",
    );
    if (!blocked?.rows) {
      void inform(l10n.t("The sandbox has blocked nothing."));
      return;
    }
    const choice = (row: Row, action: Action, icon: string) => {
      const title = row.actions?.[action]?.title;
      return title === undefined ? [] : [{ label: `$(${icon}) ${label(title)}`, row, action }];
    };
    const choices = blocked.rows.flatMap((row) => {
      const [first, ...rest] = [...choice(row, "allow", "check"), ...choice(row, "deny", "circle-slash")];
      return [
        {
          ...(first ?? { label: `$(lock) ${label(row.label)}`, row, action: undefined }),
          detail: label(row.detail ?? ""),
        },
        ...rest,
      ];
    });
    const picked = await vscode.window.showQuickPick([...choices, ...choice(blocked, "clear", "clear-all")], {
      placeHolder: l10n.t("What the sandbox blocked"),
    });
    if (picked?.action) {
      await this.act(picked.row, picked.action);
    } else if (picked) {
      void inform(picked.row.detail ?? "");
    }
  }
}

function confirmEnd(row: Row, title: string): Thenable<string | undefined> {
  return vscode.window.showWarningMessage(
    l10n.t("End {0}, and all that runs in it?", row.label),
    { modal: true },
    title,
  );
}

function isOnlyFolder({ folder }: Project): boolean {
  return vscode.workspace.workspaceFolders?.every(({ uri }) => uri.fsPath === folder) === true;
}
