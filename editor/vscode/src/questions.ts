import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { l10n } from "vscode";
import { Indicator } from "./indicator";
import * as protocol from "./protocol";
import type { Reviews } from "./review";
import type { Server } from "./server";
import { label, link, notifyUntil, printable, register, withoutLinks } from "./text";

/** VS Code cuts a notification off at 1,000 characters, links included. */
const longestInline = 400;

interface OpenQuestion extends protocol.Question {
  ended: vscode.CancellationToken;
  /** The first answer counts. */
  answer(id: string | null): void;
}

/** The questions that sandboxed programs wait for, in the status bar and in notifications. */
export class Questions implements vscode.Disposable {
  /** By a random name, so that no link but our own can answer. */
  private readonly open = new Map<string, OpenQuestion>();
  private readonly waiting = new Indicator("waiting", l10n.t("Waiting"), "sandline.answer");
  private readonly outdated = new Indicator("outdated", l10n.t("Outdated terminals"), "sandline.restartTerminals");
  private readonly commands = vscode.Disposable.from(
    register("answer", (name?: string, id?: string) => this.answer(name, id)),
    vscode.commands.registerCommand("sandline.restartTerminals", () => {
      for (const question of this.list(true)) {
        question.answer("once");
      }
    }),
  );

  constructor(
    server: Server,
    private readonly reviews: Reviews,
  ) {
    server.answer(protocol.askSession, (question, withdrawal) => this.ask(question, withdrawal));
    // A server that has stopped withdraws nothing.
    server.onDidChangeState(() => {
      for (const question of this.open.values()) {
        question.answer(null);
      }
    });
  }

  dispose(): void {
    vscode.Disposable.from(this.waiting, this.outdated, this.commands).dispose();
  }

  async ask(question: protocol.Question, withdrawal: vscode.CancellationToken): Promise<string | null> {
    const [name, ending] = [randomUUID(), new vscode.CancellationTokenSource()];
    const answered = new Promise<string | null>((answer) => {
      this.open.set(name, { ...question, ended: ending.token, answer });
      withdrawal.onCancellationRequested(() => {
        answer(null);
      });
    });
    this.show();
    if (question.kind !== "restart") {
      void this.announce(name, answered);
    }
    const id = await answered;
    ending.cancel();
    this.open.delete(name);
    this.show();
    return id;
  }

  /** A notification would cover the same question in the terminal that the user is looking at. */
  private async announce(name: string, answered: Promise<unknown>): Promise<void> {
    const active = await vscode.window.activeTerminal?.processId;
    const question = this.open.get(name);
    if (!question || (active !== undefined && question.processes?.includes(active))) {
      return;
    }
    const links = isShort(question)
      ? question.answers.map(({ id, title }) => link(title, "sandline.answer", name, id))
      : [link(l10n.t("Read it and answer"), "sandline.answer", name)];
    const text = isShort(question) ? wholeText(question) : question.message.slice(0, longestInline);
    notifyUntil(`${withoutLinks(printable(text))} ${links.join(" · ")}`, answered, () => {
      question.answer(null);
    });
  }

  private list(restarts: boolean): OpenQuestion[] {
    return [...this.open.values()].filter(({ kind }) => (kind === "restart") === restarts);
  }

  private show(): void {
    const [first] = this.list(false);
    this.waiting.show(first ? `$(question) ${l10n.t("A command is waiting")}` : false, first?.message, true);
    const count = this.list(true).length;
    const text = count === 1 ? l10n.t("1 terminal on old settings") : l10n.t("{0} terminals on old settings", count);
    this.outdated.show(
      count > 0 && `$(debug-restart) ${text}`,
      l10n.t("Restart them, which ends what runs in them"),
      true,
    );
  }

  private async answer(name?: string, id?: string): Promise<void> {
    const question = name === undefined ? this.list(false)[0] : this.open.get(name);
    if (!question || id !== undefined) {
      question?.answer(id ?? null);
      return;
    }
    if (question.detail) {
      const lines = [question.message, "", ...question.detail.split("\n")];
      await this.reviews.showText(l10n.t("Question"), lines.map(printable).join("\n"));
    }
    const choices = question.answers.map(({ id, title }) => ({ id, label: label(title) }));
    const options = { title: label(question.message), ignoreFocusOut: true };
    const picked = await vscode.window.showQuickPick(choices, options, question.ended);
    if (picked) {
      question.answer(picked.id);
    }
  }
}

function wholeText({ message, detail = "" }: protocol.Question): string {
  return `${message} ${detail}`.trim();
}

function isShort(question: protocol.Question): boolean {
  return printable(wholeText(question)).length <= longestInline && !wholeText(question).includes("\n");
}
