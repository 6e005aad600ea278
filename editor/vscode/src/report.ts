import * as vscode from "vscode";
import { l10n } from "vscode";
import type { Project } from "./projects";
import type { Server } from "./server";
import { messageOf } from "./text";

// The page is made for paper. These give its variables the theme's colours, and need no new page when that changes.
const themed = `<style>
:root { --ink: var(--vscode-editor-foreground); --soft: var(--vscode-descriptionForeground); --rule: var(--vscode-panel-border); --wash: var(--vscode-textCodeBlock-background) }
body { background: var(--vscode-editor-background) }
code { color: inherit }
body:is(.vscode-dark, .vscode-high-contrast:not(.vscode-high-contrast-light)) {
  &, & .neutral { --tone: #b7c0cc; --tint: #2b3038 }
  & .good { --tone: #7fd6a4; --tint: #173324 }
  & .caution { --tone: #f0c86a; --tint: #3a2f10 }
  & .danger { --tone: #ff9d94; --tint: #421c19 }
  & .granted { --tone: #92c1f7; --tint: #172c45 }
  & .callout code { background: #0005 }
  & svg .box:not(.toned) { fill: var(--vscode-editor-background) }
}
</style>`;

/** The open reports, one for each project. They follow the saved settings. */
export class Reports implements vscode.Disposable {
  private readonly panels = new Map<string, vscode.WebviewPanel>();
  private readonly listeners: vscode.Disposable;

  constructor(private readonly server: Server) {
    const renew = () => {
      for (const [folder, panel] of this.panels) {
        void this.fill(folder, panel);
      }
    };
    this.listeners = vscode.Disposable.from(
      server.onDidChange(({ settings }) => {
        if (settings) {
          renew();
        }
      }),
      server.onDidChangeState(renew),
    );
  }

  dispose(): void {
    vscode.Disposable.from(this.listeners, ...this.panels.values()).dispose();
  }

  async open({ folder, name }: Project): Promise<void> {
    const title = l10n.t("Boundary Report: {0}", name);
    const options = { enableFindWidget: true, localResourceRoots: [] };
    let panel = this.panels.get(folder);
    if (!panel) {
      panel = vscode.window.createWebviewPanel("sandline.report", title, vscode.ViewColumn.Active, options);
      panel.onDidDispose(() => this.panels.delete(folder));
      this.panels.set(folder, panel);
    }
    panel.reveal();
    await this.fill(folder, panel, false);
  }

  private readonly latest = new WeakMap<vscode.WebviewPanel, Promise<string>>();

  /** A report that cannot be renewed gives way to the reason, since the old one may no longer be true. */
  private async fill(folder: string, panel: vscode.WebviewPanel, quiet = true): Promise<void> {
    const page = this.server.execute<{ text: string }>("sandline.report", { folder, format: "html", quiet }).then(
      ({ text }) => text.replace("</head>", `${themed}</head>`),
      (error: unknown) => `<p>${messageOf(error).replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</p>`,
    );
    this.latest.set(panel, page);
    const html = await page;
    if (this.panels.get(folder) === panel && this.latest.get(panel) === page) {
      panel.webview.html = html;
    }
  }
}
