import * as vscode from "vscode";

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Spells out the characters that could move the cursor or reorder a line. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Fits a user's text into a label, where $(name) would be an icon. */
export function label(text: string): string {
  return printable(text).replaceAll("$(", "\\$(");
}

/** Notifications turn [label](command:...) into a button, and a sandboxed command chooses file names. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}

export function inform(message: string, ...buttons: string[]): Thenable<string | undefined> {
  return vscode.window.showInformationMessage(withoutLinks(message), ...buttons);
}

/** A link for a notification, which runs one of our commands. */
export function link(title: string, command: string, ...args: unknown[]): string {
  const query = args.length > 0 ? `?${encodeURIComponent(JSON.stringify(args))}` : "";
  return `[${title.replaceAll(/[[\]]/g, "")}](command:${command}${query})`;
}

/**
 * Shows a notification until a promise settles. Only one of progress neither hides by itself nor stays
 * for good, and only with its Cancel button does it show all of its text.
 */
export function notifyUntil(text: string, until: Promise<unknown>, cancel: () => void): void {
  const options = { location: vscode.ProgressLocation.Notification, title: text, cancellable: true };
  void vscode.window.withProgress(options, (_, token) => {
    token.onCancellationRequested(cancel);
    return until;
  });
}

/** Shows why something failed, unless the user cancelled it. */
export function showFailure(error: unknown): void {
  if (!(error instanceof vscode.CancellationError)) {
    void vscode.window.showErrorMessage(withoutLinks(`sandline: ${messageOf(error)}`));
  }
}

export function register(name: string, run: (...args: never[]) => Promise<unknown>): vscode.Disposable {
  return vscode.commands.registerCommand(`sandline.${name}`, (...args: never[]) => run(...args).catch(showFailure));
}
