// The messages of docs/protocol.md that this extension uses.
import { NotificationType, RequestType, type Command, type Location } from "vscode-languageclient/node";

/** What a task runs. */
export interface Job {
  command?: string;
  argv?: string[];
  cwd: string;
  env: Record<string, string>;
  publish?: number[];
  grace: number;
}

export interface Size {
  cols: number;
  rows: number;
}

export interface Exit {
  exitCode: number;
  signal?: string;
}

export interface Question {
  kind?: string;
  message: string;
  /** The exact command or change, which may span lines. */
  detail?: string;
  answers: { id: string; title: string }[];
  /** Those of the terminal on which the question also shows. */
  processes?: number[];
}

export interface Access {
  access: "hidden" | "read-only" | "writable";
  routes?: { status: string }[];
  message: string;
}

export type Action = "allow" | "deny" | "remove" | "confine" | "end" | "clear";

export interface Row {
  id: string;
  kind: string;
  label: string;
  description?: string;
  detail?: string;
  location?: Location;
  actions?: Partial<Record<Action, Command>>;
  rows?: Row[];
  processes?: number[];
  checkpoint?: string;
  path?: string;
}

export interface Boundary {
  name: string;
  note?: string;
  sections: Row[];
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
  open: boolean;
  broken: boolean;
  blocked: number;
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

export interface Edited {
  applied: boolean;
  notes?: string[];
  offers?: Command[];
}

export interface Preview extends Edited {
  id?: string;
  title?: string;
  changes?: { uri: string; before: string; after: string }[];
}

type OfRun<T = unknown> = T & { id: number };

export const project = new RequestType<{ path: string }, Project, void>("sandline/project");
export const status = new NotificationType<{ projects: ProjectStatus[] }>("sandline/status");
export const changed = new NotificationType<{ settings: boolean }>("sandline/changed");
export const access = new RequestType<{ paths: string[] }, Access[], void>("sandline/access");
export const boundary = new RequestType<{ folder: string }, Boundary, void>("sandline/boundary");
export const checkpointFile = new RequestType<
  { folder: string; checkpoint: string; path: string },
  { before: string | null; after: string | null },
  void
>("sandline/checkpointFile");
export const review = new NotificationType<Command>("sandline/review");
export const askSession = new RequestType<Question, string | null, void>("sandline/askSession");

export const run = new RequestType<OfRun<Job & { pty: Size; window: number }>, Exit, void>("sandline/run");
export const input = new NotificationType<OfRun<{ data: string }>>("sandline/input");
export const resize = new NotificationType<OfRun<Size>>("sandline/resize");
export const ack = new NotificationType<OfRun<{ bytes: number }>>("sandline/ack");
export const output = new NotificationType<OfRun<{ data: string }>>("sandline/output");
export const note = new NotificationType<OfRun<{ message: string }>>("sandline/note");
export const ask = new RequestType<OfRun<Question>, string | null, void>("sandline/ask");
