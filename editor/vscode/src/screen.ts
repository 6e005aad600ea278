import { stripVTControlCharacters } from "node:util";
import * as vscode from "vscode";
import { printable, wrap } from "./text";

export const yellow = "\x1b[33m";
export const dim = "\x1b[2m";
/** Exact colours, which no theme or changed palette can alter. */
export const highlight = "\x1b[1;38;2;0;0;0;48;2;255;200;0m";
const plain = "\x1b[0m";

/** Writes a command's output, and our own lines between. */
export class Screen {
  private readonly written = new vscode.EventEmitter<string>();
  readonly onDidWrite = this.written.event;

  columns = 80;
  /** Set while a program such as an editor has the whole screen. */
  isAlternate = false;
  private atLineStart = true;
  private held: (() => void)[] | undefined;

  output(text: string): void {
    this.later(() => {
      const switches = text.match(/\[\?(?:47|1047|1049)[hl]/g);
      this.isAlternate = switches ? switches.at(-1)?.endsWith("h") === true : this.isAlternate;
      this.write(text);
    });
  }

  note(colour: string, message: string): void {
    this.later(() => {
      this.say(colour, message);
    });
  }

  /** Keeps output and notes back, so that a question stays the last thing on the screen. */
  hold(): void {
    this.held ??= [];
  }

  release(): void {
    const held = this.held ?? [];
    this.held = undefined;
    for (const draw of held) {
      draw();
    }
  }

  private later(draw: () => void): void {
    if (this.held) {
      this.held.push(draw);
    } else {
      draw();
    }
  }

  say(colour: string, message: string): void {
    const lines = message.split("\n").flatMap((line) => wrap(printable(line), this.columns));
    this.startLine();
    this.write(`${colour}${lines.join("\r\n")}${plain}\r\n`);
  }

  /** Writes a sequence that does not move the cursor. */
  control(sequence: string): void {
    this.written.fire(sequence);
  }

  startLine(): void {
    this.write(this.atLineStart ? "" : "\r\n");
  }

  write(text: string): void {
    const visible = stripVTControlCharacters(text).replaceAll("\r", "");
    if (visible !== "") {
      this.atLineStart = visible.endsWith("\n");
    }
    this.written.fire(text);
  }
}
