#!/usr/bin/env node
import { runCli } from "./main.js";
import { createInterruptSignal, ignoreClosedOutput } from "./signals.js";

ignoreClosedOutput();
process.exitCode = await runCli(process.argv.slice(2), {
  stdout: process.stdout,
  stderr: process.stderr,
  getAbortSignal: createInterruptSignal,
  startTime: 0,
});
