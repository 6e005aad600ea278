// The messages of docs/protocol.md that this extension uses.
import { NotificationType, RequestType, type Command, type Location } from "vscode-languageclient/node";

/** What to run. With neither command nor argv, the user's shell. */
export interface Job {
  command?: string;
  argv?: string[];
  cwd?: string;
  env?: Record<string, string>;
  publish?: number[];
  grace?: number;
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
  blocked: boolean;
  harmless?: boolean;
  host?: string;
  path?: string;
  file?: string;
  message?: string;
  actions?: Command[];
  remedy?: Command;
}

export interface Question {
  message: string;
  answers: { id: string; title: string }[];
}

export interface Project {
  uri: string;
  name: string;
  trusted: boolean;
}

export interface ProjectStatus {
  uri: string;
  name: string;
  sandbox: boolean;
  summary: string;
  errors: number;
  warnings: number;
  problem?: Location;
  hooks: number;
  servers: number;
  unread: string[];
  unsaved: boolean;
  release: string;
}

export interface Preview {
  id: string;
  title?: string;
  notes?: string[];
  changes?: { uri: string; before: string; after: string }[];
}

type OfRun<T = unknown> = T & { id: number };

export const project = new RequestType<{ path: string }, Project, void>("sandline/project");
export const status = new NotificationType<{ projects: ProjectStatus[] }>("sandline/status");

export const run = new RequestType<OfRun<Job & { pty: Size; window: number }>, Exit, void>("sandline/run");
export const input = new NotificationType<OfRun<{ data: string }>>("sandline/input");
export const resize = new NotificationType<OfRun<Size>>("sandline/resize");
export const ack = new NotificationType<OfRun<{ bytes: number }>>("sandline/ack");
export const restart = new NotificationType<OfRun>("sandline/restart");
export const output = new NotificationType<OfRun<{ data: string }>>("sandline/output");
export const note = new NotificationType<OfRun<{ message: string }>>("sandline/note");
export const event = new NotificationType<OfRun<SandboxEvent>>("sandline/event");
export const stale = new NotificationType<OfRun<{ stale: boolean }>>("sandline/stale");
export const ask = new RequestType<OfRun<Question>, string | null, void>("sandline/ask");
