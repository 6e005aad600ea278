import { execFile } from "node:child_process";
import * as fs from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { l10n } from "vscode";
import { inform, register } from "./text";

const name = process.platform === "win32" ? "sandline.exe" : "sandline";
const copyKey = "installedCopy";

/** The sandline binary, and the ways by which people and hooks find it. */
export class Program implements vscode.Disposable {
  private readonly copy = path.join(homedir(), ".local", "bin", name);
  private readonly commands = vscode.Disposable.from(
    register("install", () => this.installAndTell()),
    register("offerInstall", () => this.offerInstall()),
    register("installShim", () => this.installShim()),
  );

  constructor(private readonly context: vscode.ExtensionContext) {}

  dispose(): void {
    this.commands.dispose();
  }

  /** Only the user's own settings count, whatever the workspace's say. */
  path(): string {
    const chosen = vscode.workspace.getConfiguration("sandline").inspect<string>("path")?.globalValue;
    if (chosen) {
      return chosen;
    }
    const bundled = path.join(this.context.extensionPath, "bin", name);
    return fs.existsSync(bundled) ? bundled : (findOnPath() ?? name);
  }

  /** Makes `sandline` work in every terminal of the window, in the window's language. One of the user's own comes first. */
  addToTerminals(): void {
    const variables = this.context.environmentVariableCollection;
    variables.clear();
    variables.description = l10n.t("Makes the sandline command available");
    // A login shell's profile may set PATH anew, so shell integration adds it again.
    const always = { applyAtProcessCreation: true, applyAtShellIntegration: true };
    if (path.isAbsolute(this.path())) {
      variables.append("PATH", path.delimiter + path.dirname(this.path()), always);
    }
    if (language() !== "en") {
      variables.replace("SANDLINE_LANG", language());
    }
  }

  /** Does for a task's variables what addToTerminals does for a terminal's. */
  reachableFrom(env: Record<string, string>): Record<string, string> {
    const folders = [env.PATH ?? process.env.PATH, path.isAbsolute(this.path()) && path.dirname(this.path())];
    return { SANDLINE_LANG: language(), ...env, PATH: folders.filter(Boolean).join(path.delimiter) };
  }

  /** Brings our copy up to date after an update of the extension. One that the user has replaced is theirs. */
  async renewCopy(): Promise<void> {
    const made = this.context.globalState.get<{ from?: string; to?: string }>(copyKey);
    if (made?.to && made.to === stampOf(this.copy) && made.from !== stampOf(this.path())) {
      await this.makeCopy();
    }
  }

  /** Gives a binary that outlasts this release of the extension, whose own folder goes with each update. */
  private async install(): Promise<string> {
    const found = findOnPath();
    if (!found && !fs.existsSync(this.copy)) {
      await this.makeCopy();
    }
    return found ?? this.copy;
  }

  private async makeCopy(): Promise<void> {
    const next = `${this.copy}.${process.pid}`;
    await fs.promises.mkdir(path.dirname(next), { recursive: true });
    await fs.promises.copyFile(this.path(), next);
    await fs.promises.rename(next, this.copy);
    await this.context.globalState.update(copyKey, { from: stampOf(this.path()), to: stampOf(this.copy) });
  }

  private async installAndTell(): Promise<void> {
    const installed = await this.install();
    const notes = [l10n.t("sandline is installed at {0}.", installed)];
    if (!findOnPath()) {
      notes.push(
        l10n.t("Add {0} to your PATH, so that programs outside this editor find it.", path.dirname(installed)),
      );
    }
    void inform(notes.join(" "));
  }

  private async offerInstall(): Promise<void> {
    if (findOnPath()) {
      return;
    }
    const problem = l10n.t(
      "This change needs sandline on your PATH. Outside this editor's terminals it is not, so the hook or server will not run there, and a hook that can refuse will refuse everything.",
    );
    if (await vscode.window.showWarningMessage(problem, l10n.t("Install sandline"))) {
      await this.installAndTell();
    }
  }

  /** Has plain `claude`, and Claude Code's own extension, start in the sandbox. */
  private async installShim(): Promise<void> {
    const detail = l10n.t(
      "This puts a launcher named claude on your PATH, and makes it the wrapper of Claude Code's own extension. To take it away again, run: sandline shim remove",
    );
    const question = l10n.t("Always start Claude Code in the sandbox?");
    if (
      !(await vscode.window.showInformationMessage(question, { modal: true, detail }, l10n.t("Install the launcher")))
    ) {
      return;
    }
    const installed = await this.install();
    const run = (...args: string[]) =>
      promisify(execFile)(installed, ["shim", ...args], {
        cwd: homedir(),
        env: { ...process.env, SANDLINE_LANG: language() },
      });
    await run("install");
    // Its status is 1 until a new shell has put the launcher on the PATH.
    const { stdout } = await run("status", "--json").catch((failure: unknown) => failure as { stdout: string });
    const { launcher } = JSON.parse(stdout) as { launcher: string };
    const check = l10n.t(
      "The launcher is at {0}. To see that it is in effect, run sandline doctor in a new terminal.",
      launcher,
    );
    void inform(`${await setWrapper(launcher)} ${check}`);
  }
}

/** Says what became of it. A wrapper that the user has chosen stays. */
async function setWrapper(launcher: string): Promise<string> {
  const [settings, key] = [vscode.workspace.getConfiguration("claudeCode"), "claudeProcessWrapper"];
  const chosen = settings.get<string>(key);
  if (chosen && chosen !== launcher) {
    return l10n.t("Claude Code's extension is not confined: it keeps your own wrapper, {0}.", chosen);
  }
  try {
    await settings.update(key, launcher, vscode.ConfigurationTarget.Global);
  } catch {
    return l10n.t("Claude Code's extension was not set up. Once it is installed, run this command again.");
  }
  return l10n.t("New conversations in Claude Code's extension now start in the sandbox.");
}

function language(): string {
  return process.env.SANDLINE_LANG ?? vscode.env.language;
}

function findOnPath(): string | undefined {
  const folders = (process.env.PATH ?? "").split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  return folders.map((folder) => path.join(folder, name)).find((file) => fs.existsSync(file));
}

function stampOf(file: string): string | undefined {
  const found = fs.statSync(file, { throwIfNoEntry: false });
  return found && `${found.size} ${found.mtimeMs}`;
}
