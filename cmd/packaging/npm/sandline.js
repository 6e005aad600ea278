#!/usr/bin/env node
// Starts the binary for this platform, and ends as it does.
import { spawn } from "node:child_process";
import { constants } from "node:os";
import process from "node:process";
import { fileURLToPath, URL } from "node:url";

const windows = process.platform === "win32";
const target = `${windows ? "windows" : process.platform}_${process.arch === "x64" ? "amd64" : process.arch}`;
const binary = fileURLToPath(new URL(`bin/${target}/sandline${windows ? ".exe" : ""}`, import.meta.url));
const args = process.argv.slice(2);

// Node 22.15 and later can give way to the binary altogether.
if (!windows && "execve" in process) {
  /** @type {(file: string, argv: string[]) => never} */ (process.execve)(binary, [binary, ...args]);
}

const child = spawn(binary, args, { stdio: "inherit" });
for (const signal of /** @type {const} */ (["SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP"])) {
  // A terminal sends its keys' signals to the binary too, and Ctrl-C must not arrive twice.
  const fromKeyboard = process.stdin.isTTY && (signal === "SIGINT" || signal === "SIGQUIT");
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
