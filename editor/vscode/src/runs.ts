import { StringDecoder } from "node:string_decoder";
import { setTimeout as delay } from "node:timers/promises";
import * as vscode from "vscode";
import { l10n } from "vscode";
import { LSPErrorCodes, ResponseError, ErrorCodes, type NotificationType } from "vscode-languageclient/node";
import * as protocol from "./protocol";
import type { Questions } from "./questions";
import type { Server } from "./server";

// VS Code never says how much a terminal has drawn, so output is paced at a rate it can keep up
// with. Otherwise Ctrl-C would wait behind everything that `yes` has printed.
const windowBytes = 64 * 1024;
const ackDelayMs = 40;

export interface RunListener {
  output(text: string): void;
  note(message: string): void;
}

export interface Run {
  /** Rejects with a message for the user when the command could not start or was cut off. */
  exit: Promise<protocol.Exit>;
  write(text: string): void;
  resize(size: protocol.Size): void;
  cancel(): void;
}

interface Receiver {
  listener: RunListener;
  decoder: StringDecoder;
  unacknowledged: number;
  acknowledge(bytes: number): void;
}

/** The tasks that the server is running for this window. */
export class Runs {
  private readonly receivers = new Map<number, Receiver>();
  private lastId = 0;

  constructor(
    private readonly server: Server,
    questions: Questions,
  ) {
    server.on(protocol.output, ({ id, data }) => {
      this.receive(id, Buffer.from(data, "base64"));
    });
    server.on(protocol.note, ({ id, message }) => this.receivers.get(id)?.listener.note(message));
    server.answer(protocol.ask, ({ id, ...question }, withdrawal) => {
      this.receivers.get(id)?.listener.note(`${question.message} ${l10n.t("Answer in the notification.")}`);
      return questions.ask(question, withdrawal);
    });
  }

  start(job: protocol.Job, pty: protocol.Size, listener: RunListener): Run {
    const id = ++this.lastId;
    const cancellation = new vscode.CancellationTokenSource();

    const started = this.server.client();
    const exit = started
      .then((client) => client.sendRequest(protocol.run, { ...job, id, pty, window: windowBytes }, cancellation.token))
      .catch((error: unknown) => Promise.reject(explain(error)))
      .finally(() => {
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
      acknowledge: (bytes) => {
        follow(protocol.ack, { id, bytes });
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
      cancel: () => {
        cancellation.cancel();
      },
    };
  }

  private receive(id: number, data: Buffer): void {
    const receiver = this.receivers.get(id);
    if (!receiver) {
      return;
    }
    receiver.listener.output(receiver.decoder.write(data));
    if (receiver.unacknowledged === 0) {
      void delay(ackDelayMs).then(() => {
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
