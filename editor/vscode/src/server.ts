import * as vscode from "vscode";
import { l10n } from "vscode";
import {
  ExecuteCommandRequest,
  LanguageClient,
  State,
  type Middleware,
  type NotificationType,
  type RequestType,
} from "vscode-languageclient/node";
import type { Program } from "./program";
import * as protocol from "./protocol";

/**
 * The language server, across restarts. A client restarts a crashed server by itself, four times
 * in three minutes, but cannot recover from a failed start; so each restart of ours makes a new one.
 */
export class Server {
  private readonly log = vscode.window.createOutputChannel("sandline", { log: true });
  private readonly stateChanged = new vscode.EventEmitter<State>();
  readonly onDidChangeState = this.stateChanged.event;
  private readonly changed = new vscode.EventEmitter<{ settings: boolean }>();
  /** Says that saved settings, or else sessions, blocks or checkpoints, have changed. */
  readonly onDidChange = this.changed.event;

  private readonly subscribers: ((client: LanguageClient) => void)[] = [];
  private current: LanguageClient | undefined;
  private launched = Promise.resolve();

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly program: Program,
    private readonly middleware: Middleware,
  ) {
    this.on(protocol.changed, (change) => {
      this.changed.fire(change);
    });
  }

  /** Call before the first start. */
  on<Params>(type: NotificationType<Params>, handler: (params: Params) => void): void {
    this.subscribers.push((client) => client.onNotification(type.method, handler));
  }

  /** Call before the first start. */
  answer<Params, Result>(
    type: RequestType<Params, Result, void>,
    handler: (params: Params, token: vscode.CancellationToken) => Promise<Result>,
  ): void {
    this.subscribers.push((client) => client.onRequest(type.method, handler));
  }

  /** Never rejects: the client shows a failure to start by itself. */
  restart(): Promise<void> {
    this.launched = this.launched.then(() => this.stop()).then(() => this.launch());
    return this.launched;
  }

  async stop(): Promise<void> {
    await this.current?.dispose().catch(() => undefined);
  }

  /** The client, once its server runs. */
  async client(): Promise<LanguageClient> {
    await this.launched;
    if (this.current?.state === State.Starting) {
      await this.current.start();
    }
    if (!this.current?.isRunning()) {
      throw new Error(l10n.t("The server is not running. Try the command Restart Server."));
    }
    return this.current;
  }

  async request<Params, Result>(type: RequestType<Params, Result, void>, params: Params): Promise<Result> {
    return (await this.client()).sendRequest(type.method, params);
  }

  async execute<Result>(command: string, argument: unknown): Promise<Result> {
    const client = await this.client();
    return (await client.sendRequest(ExecuteCommandRequest.type, { command, arguments: [argument] })) as Result;
  }

  private async launch(): Promise<void> {
    // By default it would start in the workspace, against which a relative path would be resolved.
    const program = { command: this.program.path(), args: ["serve"], options: { cwd: this.context.extensionPath } };
    const client = new LanguageClient("sandline", "sandline", program, {
      // The server knows which files matter, and a hook's script can be in any language.
      documentSelector: [{ scheme: "file" }],
      initializationOptions: {
        trusted: vscode.workspace.isTrusted,
        status: true,
        questions: true,
        sessions: true,
        reviews: true,
        quotes: true,
      },
      middleware: this.middleware,
      outputChannel: this.log,
    });
    client.onDidChangeState(({ newState }) => {
      this.stateChanged.fire(newState);
    });
    for (const subscribe of this.subscribers) {
      subscribe(client);
    }
    this.current = client;
    await client.start().catch(() => undefined);
  }
}
