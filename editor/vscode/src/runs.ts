import { StringDecoder } from "node:string_decoder";
import { setTimeout as delay } from "node:timers/promises";
import * as vscode from "vscode";
import { l10n } from "vscode";
import { LSPErrorCodes, ResponseError, ErrorCodes, type NotificationType } from "vscode-languageclient/node";
import { Indicator } from "./indicator";
import * as protocol from "./protocol";
import type { Server } from "./server";
import { OpenQuestion, Waiting } from "./waiting";

// VS Code never says how much a terminal has drawn, so output is paced at a rate it can keep up
// with. Otherwise Ctrl-C would wait behind everything that `yes` has printed.
const windowBytes = 64 * 1024;
const ackDelayMs = 40;

const restartCommand = "sandline.restartTerminals";

export interface RunListener {
  output(text: string): void;
  note(message: string): void;
  ask(question: OpenQuestion): void;
  /** Says whether the run is still confined by settings that have since changed. */
  stale(stale: boolean): void;
}

export interface Run {
  /** Rejects with a message for the user when the command could not start or was cut off. */
  exit: Promise<protocol.Exit>;
  write(text: string): void;
  resize(size: protocol.Size): void;
  /** Asks for no more output for a while. */
  pause(until: Promise<unknown>): void;
  cancel(): void;
}

interface Receiver {
  listener: RunListener;
  decoder: StringDecoder;
  unacknowledged: number;
  paused: Promise<unknown>;
  stale: boolean;
  question?: OpenQuestion;
  acknowledge(bytes: number): void;
  restart(): void;
}

/** The commands that the server is running for this window. */
export class Runs implements vscode.Disposable {
  private readonly receivers = new Map<number, Receiver>();
  private lastId = 0;
  private readonly waiting = new Waiting();
  private readonly outdated = new Indicator("outdated", l10n.t("Outdated terminals"), restartCommand);
  private readonly command = vscode.commands.registerCommand(restartCommand, () => {
    for (const receiver of this.receivers.values()) {
      receiver.restart();
    }
  });

  constructor(private readonly server: Server) {
    server.on(protocol.output, ({ id, data }) => {
      this.receive(id, Buffer.from(data, "base64"));
    });
    server.on(protocol.note, ({ id, message }) => this.receivers.get(id)?.listener.note(message));
    server.on(protocol.stale, ({ id, stale }) => {
      this.markStale(id, stale);
    });
    server.answer(protocol.ask, async ({ id, ...question }, withdrawal) => {
      const receiver = this.receivers.get(id);
      if (!receiver) {
        return null;
      }
      receiver.question = new OpenQuestion(question, withdrawal);
      receiver.listener.ask(receiver.question);
      return this.waiting.add(receiver.question);
    });
  }

  dispose(): void {
    vscode.Disposable.from(this.waiting, this.outdated, this.command).dispose();
  }

  start(job: protocol.Job, pty: protocol.Size, listener: RunListener): Run {
    const id = ++this.lastId;
    const cancellation = new vscode.CancellationTokenSource();

    const started = this.server.client();
    const exit = started
      .then((client) => client.sendRequest(protocol.run, { ...job, id, pty, window: windowBytes }, cancellation.token))
      .catch((error: unknown) => Promise.reject(explain(error)))
      .finally(() => {
        receiver.question?.answer(null);
        this.markStale(id, false);
        this.receivers.delete(id);
        cancellation.dispose();
      });
    // Keys typed while the server starts wait for the request. A failure shows in `exit`.
    const follow = <Params>(type: NotificationType<Params>, params: Params) =>
      void started.then((client) => client.sendNotification(type.method, params)).catch(() => undefined);
    const receiver: Receiver = {
      listener,
      decoder: new StringDecoder("utf8"),
      unacknowledged: 0,
      paused: Promise.resolve(),
      stale: false,
      acknowledge: (bytes) => {
        follow(protocol.ack, { id, bytes });
      },
      restart: () => {
        follow(protocol.restart, { id });
      },
    };
    this.receivers.set(id, receiver);
    return {
      exit,
      write: (text) => {
        follow(protocol.input, { id, data: Buffer.from(text).toString("base64") });
      },
      resize: (size) => {
        follow(protocol.resize, { id, ...size });
      },
      pause: (until) => {
        receiver.paused = until;
      },
      cancel: () => {
        cancellation.cancel();
      },
    };
  }

  private markStale(id: number, stale: boolean): void {
    const receiver = this.receivers.get(id);
    if (receiver && receiver.stale !== stale) {
      receiver.stale = stale;
      receiver.listener.stale(stale);
    }
    const count = [...this.receivers.values()].filter((other) => other.stale).length;
    const text = count === 1 ? l10n.t("1 terminal on old settings") : l10n.t("{0} terminals on old settings", count);
    this.outdated.show(
      count > 0 && `$(debug-restart) ${text}`,
      l10n.t("Restart them, which ends what runs in them"),
      true,
    );
  }

  private receive(id: number, data: Buffer): void {
    const receiver = this.receivers.get(id);
    if (!receiver) {
      return;
    }
    receiver.listener.output(receiver.decoder.write(data));
    if (receiver.unacknowledged === 0) {
      void Promise.all([delay(ackDelayMs), receiver.paused]).then(() => {
        receiver.acknowledge(receiver.unacknowledged);
        receiver.unacknowledged = 0;
      });
    }
    receiver.unacknowledged += data.length;
  }
}

function explain(error: unknown): Error {
  const cutOff: number[] = [ErrorCodes.PendingResponseRejected, LSPErrorCodes.RequestCancelled];
  if (error instanceof ResponseError && cutOff.includes(error.code)) {
    return new Error(l10n.t("The server stopped, which ended everything that ran in this terminal."));
  }
  return error instanceof Error ? error : new Error(String(error));
}
