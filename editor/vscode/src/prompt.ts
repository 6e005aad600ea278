import { l10n } from "vscode";
import type { Question } from "./protocol";
import { dim, highlight, type Screen } from "./screen";

// Undoes what a command could have set up to hide or disguise a question: an unfinished sequence,
// deferred drawing, colours, another character set, no wrapping.
const takeOver = "\x18\x1b\\\x1b[?2026l\x1b[0m\x0f\x1b(B\x1b[?7h";
const clearBelow = "\r\x1b[J";

/** The keys of the command line's prompt. */
const keys: Record<string, string> = { once: "y", run: "s", always: "a", deny: "n" };

function keyOf(id: string): string {
  return keys[id] ?? id.charAt(0);
}

/** A question drawn in a terminal. As on the command line, the answer is a letter and Enter. */
export class Prompt {
  private typed = "";

  constructor(
    private readonly screen: Screen,
    private readonly question: Question,
    private readonly answer: (id: string | null) => void,
  ) {
    screen.hold();
    screen.control(takeOver);
    screen.startLine();
    screen.write(clearBelow);
    screen.say(highlight, `sandline: ${question.message}`);
    this.showMenu();
  }

  private showMenu(): void {
    const choices = this.question.answers.map(({ id, title }) => `  [${keyOf(id)}] ${title}`);
    this.screen.write(`${choices.join("")}  ${l10n.t("then Enter:")} `);
  }

  /** Takes one key. Anything longer, such as a paste or the terminal's reply to a command, answers nothing. */
  input(key: string): void {
    if (key === "\x1b") {
      this.answer(null);
    } else if (key === "\r") {
      const picked = this.question.answers.find(({ id }) => keyOf(id) === this.typed.toLowerCase());
      this.typed = "";
      this.screen.write("\r\n");
      if (picked) {
        this.answer(picked.id);
      } else {
        this.showMenu();
      }
    } else if (key === "\x7f" && this.typed !== "") {
      this.typed = this.typed.slice(0, -1);
      this.screen.write("\b \b");
    } else if (/^[ -~]$/.test(key)) {
      this.typed += key;
      this.screen.write(key);
    }
  }

  close(withdrawn: boolean): void {
    this.screen.startLine();
    if (withdrawn) {
      this.screen.say(dim, `sandline: ${l10n.t("this question no longer needs an answer")}`);
    }
    this.screen.release();
  }
}
