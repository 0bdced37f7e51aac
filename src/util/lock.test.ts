import { mkdirSync, utimesSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { createSandbox } from "../testing/sandbox.js";
import { acquireLock } from "./lock.js";

const CLOCK_OFFSETS = [
  ["ahead", 3600],
  ["behind", -3600],
];

/** Creates the lock of another host, and returns a function that sends its heartbeat. */
function createRemoteLock(sandbox, clockOffsetSeconds) {
  const sendHeartbeat = () => {
    const time = Date.now() / 1000 + clockOffsetSeconds;
    utimesSync(sandbox.getPath("file.lock"), time, time);
  };
  mkdirSync(sandbox.getPath("file.lock"));
  sendHeartbeat();
  return sendHeartbeat;
}

test.each(CLOCK_OFFSETS)("a lock without a heartbeat is removed, from a host whose clock is %s", async (_, offset) => {
  const sandbox = createSandbox();
  createRemoteLock(sandbox, offset);
  const messages = [];
  await using _lock = await acquireLock(sandbox.getPath("file"), {
    staleAfterMs: 100,
    onMessage: (message) => messages.push(message),
  });
  expect(messages).toEqual([expect.stringContaining(`removed the stale lock ${sandbox.getPath("file.lock")}`)]);
});

test.each(CLOCK_OFFSETS)("a lock with a heartbeat is respected, from a host whose clock is %s", async (_, offset) => {
  const sandbox = createSandbox();
  const timer = setInterval(createRemoteLock(sandbox, offset), 10);
  onTestFinished(() => clearInterval(timer));
  await expect(acquireLock(sandbox.getPath("file"), { staleAfterMs: 200, timeoutMs: 500 })).rejects.toMatchObject({
    name: "InputError",
    message: expect.stringContaining(`another process has held the lock ${sandbox.getPath("file.lock")}`),
  });
});

test("a lock is released at the end of its scope", async () => {
  const sandbox = createSandbox();
  {
    await using _lock = await acquireLock(sandbox.getPath("file"));
    expect(sandbox.has("file.lock")).toBe(true);
  }
  expect(sandbox.has("file.lock")).toBe(false);
});
