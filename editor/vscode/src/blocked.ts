import * as vscode from "vscode";
import type { Command } from "vscode-languageclient/node";
import { editSettings } from "./edits";
import * as protocol from "./protocol";
import type { Server } from "./server";
import { inform, printable } from "./text";

const remembered = 50;

interface Offer extends vscode.QuickPickItem {
  action: Command;
}

/**
 * The deny actions for what the sandbox has lately blocked. The status bar counts them; a
 * notification would cover the terminal's own explanation.
 */
export class Blocked implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("sandline.blocked", vscode.StatusBarAlignment.Left, -1);
  private offers: Offer[] = [];

  constructor(private readonly server: Server) {
    this.item.name = "sandline: blocked";
    this.item.tooltip = "Add a deny rule for a host or path that the sandbox blocked";
    this.item.command = "sandline.denyBlocked";
    server.on(protocol.event, (event) => {
      this.record(event);
    });
  }

  dispose(): void {
    this.item.dispose();
  }

  async choose(): Promise<void> {
    if (this.offers.length === 0) {
      void inform("The sandbox has blocked nothing that the settings do not deny already.");
      return;
    }
    const choices: (Offer | vscode.QuickPickItem)[] = [...this.offers, { label: "$(clear-all) Clear this list" }];
    const choice = await vscode.window.showQuickPick(choices, { placeHolder: "Add a deny rule for..." });
    if (choice && "action" in choice) {
      await editSettings(this.server, choice.action.command, choice.action.arguments ?? []);
      this.show(this.offers.filter((offer) => offer !== choice));
    } else if (choice) {
      this.show([]);
    }
  }

  private record({ actions = [], host, path = "", file }: protocol.SandboxEvent): void {
    // With a file, it was a rule of the settings that decided.
    if (actions.length === 0 || file) {
      return;
    }
    const label = printable(host ?? vscode.workspace.asRelativePath(path));
    const fresh = actions.map((action) => ({ label, detail: action.title, action }));
    this.show([...fresh, ...this.offers.filter((offer) => offer.label !== label)].slice(0, remembered));
  }

  private show(offers: Offer[]): void {
    this.offers = offers;
    this.item.text = `$(circle-slash) ${offers.length} blocked`;
    if (offers.length > 0) {
      this.item.show();
    } else {
      this.item.hide();
    }
  }
}
