import { setTimeout as delay } from "node:timers/promises";
import * as vscode from "vscode";
import { l10n } from "vscode";
import { Prompt } from "./prompt";
import type { Exit, Job, Size } from "./protocol";
import type { Run, Runs } from "./runs";
import { dim, Screen, yellow } from "./screen";
import { messageOf, printable } from "./text";
import type { OpenQuestion } from "./waiting";

// A program that is killed cannot leave the alternate screen, stop mouse reports or show the cursor.
const resetModes = "\x1b[?1047l\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1004l\x1b[?2004l\x1b[?25h";
const interrupt = "\x03";
/** A question waits for a pause in typing, so that keys meant for the command do not answer it. */
const typingPauseMs = 400;

/** A shell closes when it exits, a command stays to be read, and a task is left to VS Code. */
type Kind = "shell" | "command" | "task";

/** A terminal whose process the server runs in the sandbox. */
export class SandboxTerminal implements vscode.Pseudoterminal {
  private readonly screen = new Screen();
  private readonly closed = new vscode.EventEmitter<number>();
  private readonly renamed = new vscode.EventEmitter<string>();
  readonly onDidWrite = this.screen.onDidWrite;
  readonly onDidClose = this.closed.event;
  readonly onDidChangeName = this.renamed.event;
  readonly title: string;

  private size: Size = { cols: 80, rows: 24 };
  private run: Run | undefined;
  private prompt: Prompt | undefined;
  private lastKeyAt = 0;

  constructor(
    private readonly runs: Runs,
    private readonly kind: Kind,
    private readonly project: string,
    private readonly job: Job,
  ) {
    // A narrow tab shows only the start of its title.
    const command = job.command === undefined ? "" : `: ${job.command.slice(0, 40)}`;
    this.title = printable(l10n.t("{0} (Sandboxed)", project + command));
  }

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
    this.lastKeyAt = Date.now();
    if (this.prompt && data !== interrupt) {
      this.prompt.input(data);
    } else if (this.run) {
      this.run.write(data);
    } else if (this.kind !== "task" && data === "\r") {
      void this.runToEnd();
    } else if (data === "\x1b" || data === "\x04") {
      this.closed.fire(0);
    }
  }

  setDimensions({ columns, rows }: vscode.TerminalDimensions): void {
    this.size = { cols: columns, rows };
    this.screen.columns = columns;
    this.run?.resize(this.size);
  }

  private async runToEnd(): Promise<void> {
    // VS Code reports a task that fails sooner than this as one that "failed to launch".
    const launched = delay(1000);
    const line = this.job.command ?? this.job.argv?.join(" ");
    if (line !== undefined) {
      this.screen.note(dim, `(sandline) ${this.project} $ ${line}`);
    }
    this.run = this.runs.start(this.job, this.size, {
      output: (text) => {
        this.screen.output(text);
      },
      note: (message) => {
        this.screen.note(yellow, `sandline: ${message}`);
      },
      ask: (open) => void this.ask(open),
      stale: (stale) => {
        if (this.kind !== "task") {
          this.renamed.fire(stale ? l10n.t("(old settings) {0}", this.title) : this.title);
        }
      },
    });
    const exit = await this.run.exit.catch((error: unknown) => {
      this.screen.output(resetModes);
      this.screen.note(yellow, `sandline: ${messageOf(error)}`);
      return undefined;
    });
    this.run = undefined;
    if (this.kind === "task" && exit?.exitCode !== 0) {
      await launched;
    }
    this.finish(exit);
  }

  private async ask(open: OpenQuestion): Promise<void> {
    const active = vscode.window.activeTerminal?.creationOptions;
    if (this.screen.isAlternate || !(active && "pty" in active && active.pty === this)) {
      open.announce();
    }
    while (Date.now() - this.lastKeyAt < typingPauseMs && !open.ended.isCancellationRequested) {
      await delay(typingPauseMs / 4);
    }
    if (this.screen.isAlternate || open.ended.isCancellationRequested) {
      return;
    }
    const prompt = new Prompt(this.screen, open.question, open.answer);
    this.prompt = prompt;
    this.run?.pause(open.answered);
    await open.answered;
    this.prompt = undefined;
    prompt.close(open.withdrawal.isCancellationRequested);
  }

  private finish(exit: Exit | undefined): void {
    const noSandbox = 125;
    if (this.kind === "task") {
      this.closed.fire(exit?.exitCode ?? noSandbox);
    } else if (this.kind === "shell" && exit && !exit.signal) {
      this.closed.fire(0);
    } else {
      const outcome =
        exit && (exit.signal ? l10n.t("Ended by {0}.", exit.signal) : l10n.t("Exit status {0}.", exit.exitCode));
      this.screen.note(dim, `${outcome ?? ""} ${l10n.t("Press Enter to start again, or Escape to close.")}`.trim());
    }
  }
}
