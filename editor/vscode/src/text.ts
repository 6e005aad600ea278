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

/**
 * Breaks a line at spaces. A longer word, such as a path, stays whole so that it can be copied.
 * Japanese may break anywhere, so it is left to the terminal, which knows its width.
 */
export function wrap(line: string, width: number): string[] {
  if (/[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]/u.test(line)) {
    return [line];
  }
  return (
    line
      .match(new RegExp(`.{1,${Math.max(width, 1)}}(?= |$)| *[^ ]+`, "gu"))
      ?.map((part, i) => (i > 0 ? part.trimStart() : part)) ?? [""]
  );
}

/** Notifications turn [label](command:...) into a button, and a sandboxed command chooses file names. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}

export function inform(message: string, ...buttons: string[]): Thenable<string | undefined> {
  return vscode.window.showInformationMessage(withoutLinks(message), ...buttons);
}
