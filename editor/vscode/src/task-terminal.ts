import { setTimeout as delay } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import * as vscode from "vscode";
import type { Job, Size } from "./protocol";
import type { Run, Runs } from "./runs";
import { messageOf, printable } from "./text";

const [yellow, dim, plain] = ["\x1b[33m", "\x1b[2m", "\x1b[0m"];
// A program that is killed cannot leave the alternate screen, stop mouse reports or show the cursor.
const resetModes = "\x1b[?1047l\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1004l\x1b[?2004l\x1b[?25h";
const noSandbox = 125;

/** The terminal of a task, whose process the server runs in the sandbox. */
export class TaskTerminal implements vscode.Pseudoterminal {
  private readonly written = new vscode.EventEmitter<string>();
  private readonly closed = new vscode.EventEmitter<number>();
  readonly onDidWrite = this.written.event;
  readonly onDidClose = this.closed.event;

  private size: Size = { cols: 80, rows: 24 };
  private run: Run | undefined;
  private atLineStart = true;

  constructor(
    private readonly runs: Runs,
    private readonly project: string,
    private readonly job: Job,
  ) {}

  open(dimensions: vscode.TerminalDimensions | undefined): void {
    if (dimensions) {
      this.setDimensions(dimensions);
    }
    void this.runToEnd();
  }

  close(): void {
    this.run?.cancel();
  }

  handleInput(data: string): void {
    this.run?.write(data);
  }

  setDimensions({ columns, rows }: vscode.TerminalDimensions): void {
    this.size = { cols: columns, rows };
    this.run?.resize(this.size);
  }

  private async runToEnd(): Promise<void> {
    // VS Code reports a task that fails sooner than this as one that "failed to launch".
    const launched = delay(1000);
    this.say(dim, `(sandline) ${this.project} $ ${this.job.command ?? this.job.argv?.join(" ") ?? ""}`);
    this.run = this.runs.start(this.job, this.size, {
      output: (text) => {
        this.write(text);
      },
      note: (message) => {
        this.say(yellow, `sandline: ${message}`);
      },
    });
    const { exitCode } = await this.run.exit.catch((error: unknown) => {
      this.write(resetModes);
      this.say(yellow, `sandline: ${messageOf(error)}`);
      return { exitCode: noSandbox };
    });
    this.run = undefined;
    if (exitCode !== 0) {
      await launched;
    }
    this.closed.fire(exitCode);
  }

  private say(colour: string, message: string): void {
    const lines = message.split("\n").map(printable).join("\r\n");
    this.write(`${this.atLineStart ? "" : "\r\n"}${colour}${lines}${plain}\r\n`);
  }

  private write(text: string): void {
    const visible = stripVTControlCharacters(text).replaceAll("\r", "");
    if (visible !== "") {
      this.atLineStart = visible.endsWith("\n");
    }
    this.written.fire(text);
  }
}
