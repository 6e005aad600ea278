import { describe } from "node:test";
import { Sitting } from "./sitting";

const settings = ".claude/settings.json";

describe("in a Japanese window", () => {
  const sitting = new Sitting(
    {
      [settings]: {
        sandbox: { enabled: true, failIfUnavailable: true },
        permissions: { allow: ["Read(./資料/**)", "Bash(curl *)"], deny: ["Read(/患者.csv)"] },
      },
      "患者.csv": "氏名\n",
    },
    settings,
    "ja",
  );
  const step = sitting.step.bind(sitting);

  step("shows the status, the finding, hover and fixes", async (code) => {
    await code.status("clinic: Claude Code のサンドボックス有効").waitFor();
    await code.status("問題 1 件").waitFor();
    await code.errorMark().waitFor();
    const hover = await code.hover("9:14", "unsandboxed-retry");
    await hover.getByText("サンドボックスの外に出ます").waitFor();
    await code.screenshots("ja-hover");
    await hover.getByRole("link", { name: "unsandboxed-retry" }).click();
    await code.page.frameLocator("iframe.webview").frameLocator("#active-frame").getByText("修正前").waitFor();
    await code.screenshot("ja-page");
    await code.command("View: Close Editor");
    await code.codeAction("9:14", "を確認に変更");
    await code.screenshots("ja-actions");
    await code.page.keyboard.press("Escape");
  });

  step("explains and asks in the terminal", async (code) => {
    await code.command("sandline: サンドボックスのターミナルを開く");
    await code.terminalShows("(sandline)");
    await code.typeInTerminal(`cat *.csv; touch ../outside; ${sitting.fetch(0)}`);
    await code.terminalShows("を入力して Enter:");
    await code.screenshots("ja-terminal");
    await code.typeInTerminal("ｙ");
    await code.terminalShows("hello from site 0");
  });

  step("lists the boundary", async (code) => {
    await code.showSide("sandline");
    await code.row("ブロックしたもの").waitFor();
    await code.row("患者.csv").waitFor();
    await code.screenshots("ja-boundary");
    await code.command("Terminal: Kill All Terminals");
  });

  step("speaks Japanese in an ordinary terminal too", async (code) => {
    await code.command("Terminal: Create New Terminal");
    await code.terminalShows("clinic$");
    await code.typeInTerminal("sandline run --help | head -5; sandline run --nonsense");
    await code.terminalShows("使い方");
    await code.terminalShows("不明なフラグ");
    await code.command("Terminal: Kill All Terminals");
  });

  step("proposes a change, and reports", async (code) => {
    await code.command("sandline: このプロジェクトをセットアップ");
    await code.page.locator(".monaco-diff-editor .line-insert").first().waitFor();
    await code.notification("この変更を適用しますか").waitFor();
    await code.screenshots("ja-init");
    await code.press("この変更を適用しますか", "Cancel");
    await code.tab("(変更案)").waitFor({ state: "detached" });
    await code.command("sandline: 境界レポートを開く");
    await code.page
      .frameLocator("iframe.webview:visible")
      .frameLocator("#active-frame")
      .getByText("患者.csv")
      .first()
      .waitFor();
    await code.status("問題 1 件").waitFor();
    await code.screenshots("ja-report");
  });
});
