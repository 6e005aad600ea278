import * as vscode from "vscode";
import type { Command } from "vscode-languageclient/node";
import { editSettings } from "./edits";
import * as protocol from "./protocol";
import type { Server } from "./server";
import { inform, printable } from "./text";

const remembered = 50;
// A build can be refused a hundred times in a second. The terminal lists them all.
const quietMs = 10_000;

interface Offer extends vscode.QuickPickItem {
  action: Command;
}

/** The deny actions for what the sandbox has lately blocked. */
export class Blocked {
  private offers: Offer[] = [];
  private quietUntil = 0;

  constructor(private readonly server: Server) {
    server.on(protocol.event, (event) => {
      this.record(event);
    });
  }

  async choose(): Promise<void> {
    if (this.offers.length === 0) {
      void inform("The sandbox has blocked nothing that the settings do not deny already.");
      return;
    }
    const offer = await vscode.window.showQuickPick(this.offers, { placeHolder: "Add a deny rule for..." });
    if (offer) {
      await editSettings(this.server, offer.action.command, offer.action.arguments ?? []);
      this.offers = this.offers.filter(({ label }) => label !== offer.label);
    }
  }

  private record({ actions = [], host, path, message }: protocol.SandboxEvent): void {
    if (actions.length === 0) {
      return;
    }
    const fresh = actions.map((action) => ({ label: action.title, detail: message, action }));
    const older = this.offers.filter(({ label }) => !fresh.some((offer) => offer.label === label));
    this.offers = [...fresh, ...older].slice(0, remembered);

    if (Date.now() >= this.quietUntil && vscode.workspace.getConfiguration("sandline").get("notifyOnBlock")) {
      this.quietUntil = Date.now() + quietMs;
      const what = host === undefined ? `a write to ${path ?? ""}` : `a connection to ${host}`;
      void inform(`The sandbox blocked ${printable(what)}.`, "Add a Deny Rule...").then(
        (wanted) => wanted && vscode.commands.executeCommand("sandline.denyBlocked"),
      );
    }
  }
}
