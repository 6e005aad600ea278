import { setTimeout as delay } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import * as vscode from "vscode";
import { chooseFolder } from "./folders";
import type { Exit, Job, Size } from "./protocol";
import type { Run, Runs } from "./runs";
import { messageOf, printable, wrap } from "./text";

const yellow = "\x1b[33m";
const dim = "\x1b[2m";
const plain = "\x1b[0m";
// A program that is killed cannot leave the alternate screen, stop mouse reports or show the cursor.
const resetModes = "\x1b[?1047l\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1004l\x1b[?2004l\x1b[?25h";

/** A shell closes when it exits, a command stays to be read, and a task is left to VS Code. */
type Kind = "shell" | "command" | "task";

/** A terminal whose process the server runs in the sandbox. */
export class SandboxTerminal implements vscode.Pseudoterminal {
  private readonly written = new vscode.EventEmitter<string>();
  private readonly closed = new vscode.EventEmitter<number>();
  readonly onDidWrite = this.written.event;
  readonly onDidClose = this.closed.event;

  private size: Size = { cols: 80, rows: 24 };
  private run: Run | undefined;
  private atLineStart = true;

  constructor(
    private readonly runs: Runs,
    private readonly kind: Kind,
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
    if (this.run) {
      this.run.write(data);
    } else if (this.kind !== "task" && data === "\r") {
      void this.runToEnd();
    } else if (data === "\x1b" || data === "\x04") {
      this.closed.fire(0);
    }
  }

  setDimensions({ columns, rows }: vscode.TerminalDimensions): void {
    this.size = { cols: columns, rows };
    this.run?.resize(this.size);
  }

  private async runToEnd(): Promise<void> {
    // VS Code reports a task that fails sooner than this as one that "failed to launch".
    const launched = delay(1000);
    const line = this.job.command ?? this.job.argv?.join(" ");
    if (line !== undefined) {
      this.say(dim, `(sandline) $ ${line}`);
    }
    this.run = this.runs.start(this.job, this.size, {
      output: (text) => {
        this.write(text);
      },
      note: (message) => {
        this.say(yellow, `sandline: ${message}`);
      },
    });
    const exit = await this.run.exit.catch((error: unknown) => {
      this.written.fire(resetModes);
      this.say(yellow, `sandline: ${messageOf(error)}`);
      return undefined;
    });
    this.run = undefined;
    if (this.kind === "task" && exit?.exitCode !== 0) {
      await launched;
    }
    this.finish(exit);
  }

  private finish(exit: Exit | undefined): void {
    const noSandbox = 125;
    if (this.kind === "task") {
      this.closed.fire(exit?.exitCode ?? noSandbox);
    } else if (this.kind === "shell" && exit && !exit.signal) {
      this.closed.fire(0);
    } else {
      const outcome = exit ? (exit.signal ? `Ended by ${exit.signal}. ` : `Exit status ${exit.exitCode}. `) : "";
      this.say(dim, `${outcome}Press Enter to start again, or Escape to close.`);
    }
  }

  private say(colour: string, message: string): void {
    const lines = message
      .split("\n")
      .flatMap((line) => wrap(printable(line), this.size.cols))
      .join("\r\n");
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

export function terminalOptions(runs: Runs, job: Job): vscode.ExtensionTerminalOptions {
  return {
    name: job.command === undefined ? "Sandboxed" : `Sandboxed: ${printable(job.command).slice(0, 40)}`,
    iconPath: new vscode.ThemeIcon("shield"),
    color: new vscode.ThemeColor("terminal.ansiGreen"),
    pty: new SandboxTerminal(runs, job.command === undefined ? "shell" : "command", job),
    isTransient: true,
  };
}

export function registerProfile(runs: Runs): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.window.registerTerminalProfileProvider("sandline.terminal", {
      provideTerminalProfile: async () =>
        new vscode.TerminalProfile(terminalOptions(runs, { cwd: await chooseFolder() })),
    }),
    // VS Code can leave the terminal of an extension's profile hidden.
    vscode.window.onDidOpenTerminal((terminal) => {
      if ("pty" in terminal.creationOptions && terminal.creationOptions.pty instanceof SandboxTerminal) {
        terminal.show();
      }
    }),
  );
}
