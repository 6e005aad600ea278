import * as vscode from "vscode";
import { l10n } from "vscode";
import type { Command } from "vscode-languageclient/node";
import { editSettings } from "./edits";
import { Indicator } from "./indicator";
import * as protocol from "./protocol";
import type { Reviews } from "./review";
import type { Server } from "./server";
import { inform, label } from "./text";

const remembered = 50;

interface Block {
  target: string;
  why: string;
  allow?: Command;
  deny?: Command;
}

interface Choice extends vscode.QuickPickItem {
  /** Gives the blocks that it has settled. */
  settle?: () => Promise<Block[]>;
}

/**
 * What the sandbox has lately blocked, and the ways to settle it. The status bar counts the blocks;
 * a notification would cover the terminal's own explanation.
 */
export class Blocked implements vscode.Disposable {
  private readonly indicator = new Indicator("blocked", l10n.t("Blocked"), "sandline.denyBlocked");
  private blocks: Block[] = [];

  constructor(
    private readonly server: Server,
    private readonly reviews: Reviews,
  ) {
    server.on(protocol.event, (event) => {
      this.record(event);
    });
  }

  dispose(): void {
    this.indicator.dispose();
  }

  async choose(): Promise<void> {
    if (this.blocks.length === 0) {
      void inform(l10n.t("The sandbox has blocked nothing."));
      return;
    }
    const clear = { label: `$(clear-all) ${l10n.t("Clear this list")}`, settle: () => Promise.resolve(this.blocks) };
    const choices: Choice[] = [...this.blocks.flatMap((block) => this.choicesFor(block)), clear];
    const choice = await vscode.window.showQuickPick(choices, { placeHolder: l10n.t("What the sandbox blocked") });
    const settled = (await choice?.settle?.()) ?? [];
    this.show(this.blocks.filter((block) => !settled.includes(block)));
  }

  private choicesFor(block: Block): Choice[] {
    const { target, why, allow, deny } = block;
    const choices: Choice[] = [];
    if (allow) {
      const settle = async () => ((await this.reviews.propose(allow.command, argumentOf(allow))) ? [block] : []);
      choices.push({ label: `$(check) ${label(allow.title)}`, detail: label(why), settle });
    } else {
      const settle = () => Promise.resolve(inform(why)).then(() => []);
      choices.push({ label: `$(lock) ${target}`, detail: label(why), settle });
    }
    if (deny) {
      const settle = () => editSettings(this.server, deny.command, [argumentOf(deny)]).then(() => [block]);
      choices.push({ label: `$(circle-slash) ${deny.title}`, description: target, settle });
    }
    return choices;
  }

  private record({ blocked, harmless, host, path = "", file, message = "", actions, remedy }: protocol.SandboxEvent) {
    if (!blocked || harmless) {
      return;
    }
    const target = label(host ?? vscode.workspace.asRelativePath(path));
    // A path stays blocked without a rule, but a host would be asked about again. With a file, a rule has decided.
    const block = { target, why: message, allow: remedy, deny: host && !file ? actions?.[0] : undefined };
    this.show([block, ...this.blocks.filter((other) => other.target !== target)].slice(0, remembered));
  }

  private show(blocks: Block[]): void {
    this.blocks = blocks;
    this.indicator.show(
      blocks.length > 0 && `$(circle-slash) ${l10n.t("{0} blocked", blocks.length)}`,
      l10n.t("See what the sandbox blocked, and allow it"),
    );
  }
}

function argumentOf(command: Command): object {
  return command.arguments?.[0] as object;
}
