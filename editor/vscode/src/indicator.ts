import * as vscode from "vscode";

/** From left to right. */
const order = ["status", "problems", "unread", "blocked", "outdated", "waiting"] as const;

/** One of our items in the status bar. */
export class Indicator implements vscode.Disposable {
  private readonly item: vscode.StatusBarItem;

  constructor(id: (typeof order)[number], name: string, command: string | vscode.Command) {
    this.item = vscode.window.createStatusBarItem(`sandline.${id}`, vscode.StatusBarAlignment.Left, -order.indexOf(id));
    this.item.name = `sandline: ${name}`;
    this.item.command = command;
  }

  dispose(): void {
    this.item.dispose();
  }

  /** With no text, the item is hidden. */
  show(text: string | false, tooltip = "", alarming = false): void {
    if (text === false) {
      this.item.hide();
      return;
    }
    this.item.text = text;
    this.item.tooltip = tooltip;
    this.item.backgroundColor = alarming ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    this.item.show();
  }
}
