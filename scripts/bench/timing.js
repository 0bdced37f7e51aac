import { median } from "simple-statistics";

export function timeCall(job) {
  const start = performance.now();
  job();
  return (performance.now() - start) / 1000;
}

/** Returns the median seconds of `repeatCount` calls, after a warm-up call. A single call has no warm-up. */
export function timeMedian(job, repeatCount = 5) {
  if (repeatCount > 1) job();
  return median(Array.from({ length: repeatCount }, () => timeCall(job)));
}

/** Returns the median seconds of each job. The calls are interleaved, so that drift in the machine's speed affects all. */
export function timeInterleaved(jobs, roundCount = 5) {
  for (const job of jobs) job();
  const rounds = Array.from({ length: roundCount }, () => jobs.map(timeCall));
  return jobs.map((_, i) => median(rounds.map((round) => round[i])));
}
