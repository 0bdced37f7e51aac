// Prints the peak resident memory of this process on exit, from /proc. getrusage would include the parent benchmark process.
// It also prints the CPU time of all the process's threads.
const { readFileSync } = require("node:fs");

if (require("node:worker_threads").isMainThread) {
  process.on("exit", () => {
    const { user, system } = process.cpuUsage();
    console.error(`cpu microseconds ${user + system}`);
    console.error(`peak ${/VmHWM:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1]}`);
  });
}
