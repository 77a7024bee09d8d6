#!/usr/bin/env node
// Runs the program from this platform's package, with the same streams, signals and exit status.
const { spawn } = require("node:child_process");
const { name, bin } = require("./package.json");

const [program] = Object.keys(bin);
const onWindows = process.platform === "win32";
const platformPackage = `${name}-${process.platform}-${process.arch}`;

function fail(message) {
  console.error(`${program}: ${message}`);
  process.exit(1);
}

let executable;
try {
  executable = require.resolve(`${platformPackage}/${program}${onWindows ? ".exe" : ""}`);
} catch {
  fail(
    `The package ${platformPackage} is not installed. Install again with optional dependencies. ` +
      "If this system has no such package, as Alpine has none, build the program with cargo.",
  );
}

const child = spawn(executable, process.argv.slice(2), { stdio: "inherit" });
// The launcher outlives the program, which finishes its writes first. On Windows the console signals both, and
// passing a signal on would kill the program outright.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => onWindows || child.kill(signal));
child.on("error", (error) => fail(`Cannot start ${executable}: ${error.message}`));
child.on("exit", (code, signal) => process.exit(code ?? 128 + require("node:os").constants.signals[signal]));
