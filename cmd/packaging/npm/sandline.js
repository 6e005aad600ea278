#!/usr/bin/env node
// Starts the binary for this platform, and ends as it does.
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { constants } from "node:os";
import { isatty } from "node:tty";
import { fileURLToPath, URL } from "node:url";

// Importing node:process, or touching one of its streams, would make the pipes non-blocking for the binary too.
const { process } = globalThis;
const windows = process.platform === "win32";
const target = `${windows ? "windows" : process.platform}_${process.arch === "x64" ? "amd64" : process.arch}`;
const binary = fileURLToPath(new URL(`bin/${target}/sandline${windows ? ".exe" : ""}`, import.meta.url));
const args = process.argv.slice(2);

// Node 22.15 and later can give way to the binary altogether. If that fails, Node aborts.
if (!windows && "execve" in process && existsSync(binary)) {
  /** @type {(file: string, argv: string[], env: object) => never} */ (process.execve)(binary, [binary, ...args], process.env);
}

const child = spawn(binary, args, { stdio: "inherit" });
for (const signal of /** @type {const} */ (["SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP"])) {
  // A terminal sends its keys' signals to the binary too, and Ctrl-C must not arrive twice.
  const fromKeyboard = isatty(0) && (signal === "SIGINT" || signal === "SIGQUIT");
  process.on(signal, () => fromKeyboard || child.kill(signal));
}
child.on("error", (error) => {
  process.stderr.write(`sandline: cannot start the binary for ${target}: ${error.message}\n`);
  process.exit(2);
});
child.on("exit", (status, signal) => {
  if (signal) {
    process.removeAllListeners(signal).kill(process.pid, signal);
  }
  process.exit(signal ? 128 + constants.signals[signal] : status);
});
