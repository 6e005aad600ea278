import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { setTimeout as delay } from "node:timers/promises";

/** Generous, since nothing waits this long unless it is broken or the machine is very busy. */
export const patienceMs = Number(process.env.PATIENCE_MS ?? 180_000);

export async function until<T>(what: string, look: () => T | Promise<T>): Promise<NonNullable<T>> {
  const deadline = Date.now() + patienceMs;
  for (;;) {
    const found = await look();
    if (found) {
      return found;
    }
    if (Date.now() > deadline) {
      throw new Error(`gave up waiting for ${what}`);
    }
    await delay(100);
  }
}

function codeServer(): string {
  return execFileSync("sh", ["-c", "command -v code-server"], { encoding: "utf8" }).trim();
}

const quietEditor = {
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
  "extensions.autoCheckUpdates": false,
  "json.schemaDownload.enable": false,
  "chat.disableAIFeatures": true,
  "files.autoSave": "off",
  "workbench.startupEditor": "none",
  "window.autoDetectColorScheme": true,
  "workbench.preferredDarkColorTheme": "Dark Modern",
  "workbench.preferredLightColorTheme": "Light Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.reduceMotion": "on",
  "workbench.tips.enabled": false,
  "editor.minimap.enabled": false,
  "workbench.welcomePage.walkthroughs.openOnInstall": false,
  "git.enabled": false,
  "diffEditor.renderSideBySide": false,
  "security.workspace.trust.startupPrompt": "never",
  "terminal.integrated.allowInUntrustedWorkspace": true,
  // This keeps the terminal's text in the DOM.
  "terminal.integrated.gpuAcceleration": "off",
};

/** A scratch home folder with one project, served by a code-server that has the packaged extension. */
export class Machine {
  private readonly root = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), "sandline-")));
  readonly home = path.join(this.root, "home");
  readonly project = path.join(this.home, "clinic");
  /** The user's settings of the editor, to change before it is served. */
  readonly settings: Record<string, unknown> = { ...quietEditor };
  /** The manifest of another extension, which has no code. */
  neighbour: object | undefined;
  private server: ChildProcess | undefined;

  /** Names are relative to the project, and objects are written as JSON, and scripts can be run. */
  write(files: Record<string, string | object>): void {
    for (const [name, content] of Object.entries(files)) {
      const file = path.resolve(this.project, name);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      const text = typeof content === "string" ? content : JSON.stringify(content, null, 2) + "\n";
      fs.writeFileSync(file, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
    }
  }

  read(name: string): string | undefined {
    const file = path.resolve(this.project, name);
    return fs.statSync(file, { throwIfNoEntry: false })?.isFile() ? fs.readFileSync(file, "utf8") : undefined;
  }

  private variables(): Record<string, string> {
    return {
      HOME: this.home,
      // code-server needs the Node that was installed with it.
      PATH: [path.dirname(codeServer()), process.env.PATH].join(path.delimiter),
      SHELL: "/bin/bash",
      LANG: "C.UTF-8",
      SANDLINE_MANAGED_DIR: path.join(this.root, "managed"),
      CLAUDE_CODE_TMPDIR: this.root,
      EXTENSIONS_GALLERY: "{}",
    };
  }

  /** Returns the editor's address. */
  async serve(...flags: string[]): Promise<string> {
    const data = path.join(this.root, "data");
    this.write({ [path.join(data, "User/settings.json")]: this.settings, "../.bashrc": "PS1='\\w$ '\n" });
    fs.mkdirSync(path.join(this.root, "managed"));
    const [launcher, env] = [codeServer(), this.variables()];
    const folders = ["--user-data-dir", data, "--extensions-dir", path.join(this.root, "extensions")];
    fs.copyFileSync(process.env.VSIX ?? "", path.join(this.root, "sandline.vsix"));
    execFileSync(launcher, [...folders, "--install-extension", "sandline.vsix"], { env, cwd: this.root });
    if (this.neighbour) {
      const cwd = path.join(this.root, "neighbour");
      this.write({ [`${cwd}/package.json`]: this.neighbour, [`${cwd}/README.md`]: "A stand-in.\n" });
      const packing = [
        "package",
        "--no-dependencies",
        "--allow-missing-repository",
        "--skip-license",
        "--out",
        "it.vsix",
      ];
      execFileSync(path.resolve("node_modules/.bin/vsce"), packing, { cwd, stdio: "ignore" });
      execFileSync(launcher, [...folders, "--install-extension", "it.vsix"], { env, cwd });
    }

    const quiet = ["--auth", "none", "--bind-addr", "127.0.0.1:0", "--disable-telemetry", "--disable-update-check"];
    const server = spawn(launcher, [...folders, ...quiet, ...flags], { env, detached: true });
    this.server = server;
    let log = "";
    for (const stream of [server.stdout, server.stderr]) {
      stream.on("data", (data: Buffer) => (log += data.toString()));
    }
    return until("code-server to listen", () => {
      if (server.exitCode !== null) {
        throw new Error(`code-server ended:\n${log}`);
      }
      return /listening on (http:\/\/127\.0\.0\.1:\d+)/.exec(log)?.[1];
    });
  }

  /** The settings that the editor has saved for this user, wherever it keeps them. */
  editorSettings(): string {
    return ["User", "Machine"].map((folder) => this.read(path.join(this.root, "data", folder, "settings.json"))).join();
  }

  /** Starts the extension's own binary as another program would: with no terminal. */
  start(...args: string[]): ChildProcess {
    const [extension = ""] = fs
      .readdirSync(path.join(this.root, "extensions"))
      .filter((name) => name.startsWith("sandline."));
    return spawn(path.join(this.root, "extensions", extension, "bin/sandline"), args, {
      env: this.variables(),
      cwd: this.project,
      stdio: "ignore",
      detached: true,
    });
  }

  /** The process id of the language server that this machine's extension has started. */
  languageServer(): number | undefined {
    const ours = (pid: string) => {
      try {
        const [program = "", command] = fs.readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0");
        return program.startsWith(this.root) && command === "serve";
      } catch {
        return false;
      }
    };
    const pid = fs.readdirSync("/proc").find((name) => /^\d+$/.test(name) && ours(name));
    return pid === undefined ? undefined : Number(pid);
  }

  async remove(): Promise<void> {
    if (this.server?.pid !== undefined && this.server.exitCode === null) {
      process.kill(-this.server.pid, "SIGKILL");
      await once(this.server, "exit");
    }
    fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 20 });
  }
}
