// The messages of docs/protocol.md that this extension uses.
import { NotificationType, RequestType, type Command, type WorkspaceEdit } from "vscode-languageclient/node";

/** What to run. With neither command nor argv, the user's shell. */
export interface Job {
  command?: string;
  argv?: string[];
  cwd?: string;
  env?: Record<string, string>;
  publish?: number[];
}

export interface Size {
  cols: number;
  rows: number;
}

export interface Exit {
  exitCode: number;
  signal?: string;
}

export interface SandboxEvent {
  host?: string;
  path?: string;
  file?: string;
  actions?: Command[];
}

export interface ProjectStatus {
  uri: string;
  sandbox: boolean;
  summary: string;
  errors: number;
  warnings: number;
}

export interface EditResult {
  applied: boolean;
  files?: string[];
  edit?: WorkspaceEdit;
}

type OfRun<T> = T & { id: number };

export const run = new RequestType<OfRun<Job & { pty: Size; window: number }>, Exit, void>("sandline/run");
export const input = new NotificationType<OfRun<{ data: string }>>("sandline/input");
export const resize = new NotificationType<OfRun<Size>>("sandline/resize");
export const ack = new NotificationType<OfRun<{ bytes: number }>>("sandline/ack");
export const output = new NotificationType<OfRun<{ data: string }>>("sandline/output");
export const note = new NotificationType<OfRun<{ message: string }>>("sandline/note");
export const event = new NotificationType<OfRun<SandboxEvent>>("sandline/event");
export const status = new NotificationType<{ projects: ProjectStatus[] }>("sandline/status");
