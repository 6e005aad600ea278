import * as path from "node:path";
import { chromium, type Browser, type Locator, type Page } from "playwright-core";
import { patienceMs, until } from "./machine";

function untilDone(what: string, attempt: () => Promise<void>): Promise<boolean> {
  return until(what, () =>
    attempt().then(
      () => true,
      () => false,
    ),
  );
}

/** VS Code's window, as a user works it. */
export class Workbench {
  private constructor(
    private readonly browser: Browser,
    readonly page: Page,
  ) {}

  static async open(address: string, folder: string, file: string, language = "en"): Promise<Workbench> {
    const browser = await chromium.launch({
      executablePath: process.env.CHROMIUM,
      args: ["--disable-gpu", "--disable-quic"],
      timeout: patienceMs,
    });
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, colorScheme: "dark" });
    page.setDefaultTimeout(patienceMs);
    // A language pack would set this. Without one, VS Code's own words stay English.
    await page.addInitScript(`globalThis._VSCODE_NLS_LANGUAGE = ${JSON.stringify(language)}`);
    const payload = JSON.stringify([
      ["openFile", `vscode-remote://${new URL(address).host}${path.join(folder, file)}`],
    ]);
    await page.goto(`${address}/?${new URLSearchParams({ folder, payload }).toString()}`);
    return new Workbench(browser, page);
  }

  async close(): Promise<void> {
    await this.browser.close();
  }

  /** Runs a step of a test, and leaves a picture of how it ended in dist/screenshots. */
  async step(name: string, work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      await this.screenshot(`failed-${name}`);
      throw new Error(`${String(error)}\nThe window shows:\n${await this.page.innerText("body")}`, { cause: error });
    }
  }

  async screenshot(name: string): Promise<void> {
    await this.page.screenshot({ path: `dist/screenshots/${name.replaceAll(/\W+/g, "-")}.png` });
  }

  /** Takes a screenshot in the dark theme, and one in the light. */
  async screenshots(name: string): Promise<void> {
    for (const colorScheme of ["light", "dark"] as const) {
      await this.page.emulateMedia({ colorScheme });
      await this.page.locator(colorScheme === "dark" ? ".monaco-workbench.vs-dark" : ".monaco-workbench.vs").waitFor();
      await this.screenshot(`${name}-${colorScheme}`);
    }
  }

  /** Repeats a gesture that VS Code drops while it is busy or moving the focus, until it shows its effect. */
  async insist(gesture: () => Promise<void>, effect: Locator): Promise<void> {
    await untilDone(String(effect), async () => {
      await gesture();
      await effect.waitFor({ timeout: 5000 });
    });
  }

  async command(title: string): Promise<void> {
    // The palette closes if the focus moves, as it does a moment after a terminal has closed.
    await untilDone(title, async () => {
      await this.page.keyboard.press("F1");
      await this.fillQuickInput(`>${title}`);
      await this.choice(title).click({ timeout: 5000 });
    });
  }

  async openFile(name: string): Promise<void> {
    const base = path.basename(name);
    await this.insist(
      async () => {
        await this.page.keyboard.press("F1");
        await this.fillQuickInput(name);
        await this.choice(base).click({ timeout: 5000 });
      },
      this.page.locator(".tab.active", { hasText: base }),
    );
  }

  async hover(at: string, text: string): Promise<Locator> {
    const hover = this.page.locator(".monaco-hover", { hasText: text });
    await this.insist(async () => {
      await this.moveCursor(at);
      await this.page.keyboard.press("Control+K");
      await this.page.keyboard.press("Control+I");
    }, hover);
    return hover;
  }

  async press(notification: string | RegExp, button: string): Promise<void> {
    const [item, name] = [this.notification(notification), { name: button, exact: true }];
    await item.getByRole("button", name).or(item.getByRole("link", name)).click();
  }

  /** Shows one of the side bar's views, by the name of its icon. */
  async showSide(name: "sandline" | "Explorer"): Promise<void> {
    const tab = this.page.locator(".activitybar").getByRole("tab", { name });
    if ((await tab.getAttribute("aria-selected")) !== "true") {
      await tab.click();
      await this.page.mouse.move(800, 400); // away from its tooltip
    }
  }

  /** A row of the Explorer or of the Boundary view. */
  row(text: string | RegExp): Locator {
    return this.page.locator(".sidebar .monaco-list-row", { hasText: text }).first();
  }

  /** Opens or closes a row. It waits until the row has rows of its own, since the view fills in later. */
  async setExpanded(text: string | RegExp, expanded: boolean): Promise<void> {
    const row = (state: boolean) => this.row(text).and(this.page.locator(`[aria-expanded=${String(state)}]`));
    await this.insist(async () => {
      if (!(await row(expanded).isVisible())) {
        await row(!expanded).click({ timeout: 5000 });
      }
    }, row(expanded));
  }

  async rowAction(row: string | RegExp, action: string): Promise<void> {
    const button = this.row(row).getByRole("button", { name: action });
    await this.insist(() => this.row(row).hover({ timeout: 5000 }), button);
    await button.click();
  }

  /** Waits for the mark of a file in the Explorer, which a style draws. */
  async markShows(file: string, mark: string): Promise<void> {
    const name = this.row(file).locator(".monaco-icon-label");
    await until(`${mark} on ${file}`, async () =>
      (await name.evaluate((e) => getComputedStyle(e, "::after").content)).includes(mark),
    );
  }

  /** Waits for a proposed change, and gives the text of its diff. */
  async proposed(): Promise<string> {
    const changes = this.page.locator(".monaco-diff-editor :is(.line-insert, .line-delete)");
    await changes.first().waitFor({ state: "attached" });
    return (await this.page.locator(".monaco-diff-editor").innerText()).replaceAll("\u00a0", " ");
  }

  /** A tab of an editor. A proposal has one for each file. */
  tab(text: string): Locator {
    return this.page.locator(".tab", { hasText: text }).first();
  }

  errorMark(): Locator {
    return this.page.locator(".squiggly-error").first();
  }

  async pick(label: string): Promise<void> {
    await this.choice(label).click();
  }

  async answer(title: string, text: string): Promise<void> {
    await this.page.locator(".quick-input-title", { hasText: title }).waitFor();
    await this.quickInput().fill(text);
    await this.quickInput().press("Enter");
  }

  /** Playwright's fill types into whatever has the focus by then, which can be an editor. */
  private async fillQuickInput(text: string): Promise<void> {
    await this.quickInput().waitFor({ timeout: 5000 });
    await this.quickInput().evaluate((input: HTMLInputElement, value) => {
      input.value = value;
      input.dispatchEvent(new Event("input", { bubbles: true }));
    }, text);
  }

  private quickInput(): Locator {
    return this.page.locator(".quick-input-box input");
  }

  choice(label: string | RegExp): Locator {
    return this.page.locator(".quick-input-list .monaco-list-row").getByText(label, { exact: true }).first();
  }

  /** Opens the code actions at "line:column", and gives the one with this title. */
  async codeAction(at: string, title: string | RegExp): Promise<Locator> {
    const action = this.page.locator(".action-widget .monaco-list-row", { hasText: title }).first();
    await this.insist(async () => {
      await this.moveCursor(at);
      await this.page.keyboard.press("Control+.");
    }, action);
    return action;
  }

  /** Menus ignore the mouse until it has moved over them, so this uses the keyboard. */
  async choose(item: Locator): Promise<void> {
    const focused = item.and(this.page.locator(".focused"));
    await until("the item to be focused", async () => {
      if (await focused.isVisible()) {
        return true;
      }
      await this.page.keyboard.press("ArrowDown");
      return false;
    });
    await this.page.keyboard.press("Enter");
  }

  /** Goes to "line:column". A click could land on a hover, and Playwright would then scroll the page. */
  async moveCursor(place: string): Promise<void> {
    await this.page.keyboard.press("Escape");
    await this.page.keyboard.press("F1");
    await this.fillQuickInput(`:${place}`);
    await this.choice(/line \d+/i).waitFor({ timeout: 5000 });
    await this.page.keyboard.press("Enter");
  }

  status(text: string | RegExp): Locator {
    return this.page.locator(".statusbar-item", { hasText: text });
  }

  notification(text: string | RegExp): Locator {
    return this.page.locator(".notification-list-item", { hasText: text }).first();
  }

  terminalTab(text: string): Locator {
    return this.page.locator(".terminal-tabs-entry", { hasText: text });
  }

  private terminal(): Locator {
    return this.page.locator(".terminal-wrapper.active .xterm").filter({ visible: true }).last();
  }

  /** Waits for text in the active terminal, however its lines are wrapped. */
  async terminalShows(text: string): Promise<void> {
    const squeeze = (spaced: string) => spaced.replaceAll(/\s/g, "");
    await until(`"${text}" in the terminal`, async () => {
      const rows = await this.terminal().locator(".xterm-rows").allTextContents();
      return squeeze(rows.join("")).includes(squeeze(text));
    });
  }

  async pressInTerminal(key: string): Promise<void> {
    await this.terminal().locator("textarea").press(key);
  }

  terminalText(): Promise<string> {
    return this.terminal().locator(".xterm-rows").innerText();
  }

  async typeInTerminal(line: string, ending = "Enter"): Promise<void> {
    // Key by key: xterm.js drops inserted text while it believes that a key is still down.
    await this.terminal().locator("textarea").pressSequentially(line);
    await this.pressInTerminal(ending);
  }
}
