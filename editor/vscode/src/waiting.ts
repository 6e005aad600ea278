import * as vscode from "vscode";
import { l10n } from "vscode";
import { Indicator } from "./indicator";
import type { Question } from "./protocol";
import { label, withoutLinks } from "./text";

const answerCommand = "sandline.answer";

/** A question that some run waits for. The first answer counts. */
export class OpenQuestion {
  readonly answered: Promise<string | null>;
  answer!: (id: string | null) => void;
  private readonly ending = new vscode.CancellationTokenSource();
  readonly ended = this.ending.token;

  constructor(
    readonly question: Question,
    readonly withdrawal: vscode.CancellationToken,
  ) {
    this.answered = new Promise<string | null>((resolve) => (this.answer = resolve)).finally(() => {
      this.ending.cancel();
    });
    withdrawal.onCancellationRequested(() => {
      this.answer(null);
    });
  }

  /** For a terminal that is out of sight. Only a notification of progress can be taken away again. */
  announce(): void {
    const title = `${withoutLinks(this.question.message)} [${l10n.t("Answer")}](command:${answerCommand})`;
    void vscode.window.withProgress({ location: vscode.ProgressLocation.Notification, title }, () => this.answered);
  }
}

/** Shows open questions in the status bar, where they can be answered with the mouse. */
export class Waiting implements vscode.Disposable {
  private readonly indicator = new Indicator("waiting", l10n.t("Waiting"), answerCommand);
  private readonly command = vscode.commands.registerCommand(answerCommand, () => this.pick());
  private readonly open = new Set<OpenQuestion>();

  dispose(): void {
    vscode.Disposable.from(this.indicator, this.command).dispose();
  }

  async add(question: OpenQuestion): Promise<string | null> {
    this.open.add(question);
    this.show();
    const id = await question.answered;
    this.open.delete(question);
    this.show();
    return id;
  }

  private show(): void {
    const [first] = this.open;
    this.indicator.show(first ? `$(question) ${l10n.t("A command is waiting")}` : false, first?.question.message, true);
  }

  private async pick(): Promise<void> {
    const [first] = this.open;
    if (first) {
      const choices = first.question.answers.map(({ id, title }) => ({ id, label: title }));
      const picked = await vscode.window.showQuickPick(choices, { title: label(first.question.message) }, first.ended);
      if (picked) {
        first.answer(picked.id);
      }
    }
  }
}
