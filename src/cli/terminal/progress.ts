import { SingleBar } from "cli-progress";
import type { RunProgress } from "../../execution/scheduler.js";
import { formatDuration } from "../../report/format.js";

/** Draws a progress bar if `stream` is a terminal, and otherwise writes a line every ten seconds. */
export function createProgressReporter(
  name: string,
  stream: NodeJS.WritableStream,
): { update(progress: RunProgress): void; stop(): void } {
  let bar: SingleBar | undefined;
  const stop = (): void => {
    bar?.stop();
    bar = undefined;
  };
  const update = ({ done, total, secondsLeft }: RunProgress): void => {
    const payload = { name, remaining: secondsLeft === undefined ? "" : `, about ${formatDuration(secondsLeft)} left` };
    if (done === 0) {
      const format = "{name} {bar} {value}/{total} replications{remaining}";
      bar = new SingleBar({
        format,
        barsize: 24,
        barCompleteChar: "█",
        barIncompleteChar: "░",
        noTTYOutput: true,
        notTTYSchedule: 10_000,
        clearOnComplete: "isTTY" in stream && stream.isTTY === true,
        stream,
        linewrap: null,
      });
      bar.start(total, 0, payload);
    }
    bar?.setTotal(total);
    bar?.update(done, payload);
    if (done >= total) stop();
  };
  return { update, stop };
}
