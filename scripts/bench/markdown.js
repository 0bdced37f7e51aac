export function formatSeconds(seconds) {
  return seconds < 1 ? `${Number((1000 * seconds).toPrecision(3))} ms` : `${seconds.toFixed(2)} s`;
}

/** Formats the times that a ratio compares. */
export function formatTimes(...times) {
  return times.map(formatSeconds).join("; ");
}

/** Formats a throughput, rounded to 100 a second. */
export function formatRate(count, seconds) {
  return `${Math.round(count / seconds / 100) * 100} a second`;
}

export function printRow(...cells) {
  console.log(`| ${cells.join(" | ")} |`);
}

export function printTableHeader(title, ...columnNames) {
  console.log(`\n### ${title}\n`);
  printRow(...columnNames);
  printRow(...columnNames.map(() => "---"));
}

export function printTargetHeader(title) {
  printTableHeader(title, "what", "measured", "figure", "target", "");
}

/** Prints a row that compares `value` with its target, which is `atLeast` or `atMost`. */
export function printTarget(label, detail, value, { atLeast = -Infinity, atMost = Infinity, unit = "×" }) {
  const target = atLeast > -Infinity ? `≥ ${atLeast}` : `≤ ${atMost}`;
  const status = value >= atLeast && value <= atMost ? "met" : "**missed**";
  printRow(label, detail, `${Number(value.toPrecision(3))}${unit}`, `${target}${unit}`, status);
}

/** Prints the target of the ratio of two times. */
export function printRatioTarget(label, numeratorSeconds, denominatorSeconds, target) {
  printTarget(label, formatTimes(numeratorSeconds, denominatorSeconds), numeratorSeconds / denominatorSeconds, target);
}

/** Prints the target of a speedup: how many times faster `seconds` is than `referenceSeconds`. */
export function printSpeedupTarget(label, seconds, referenceSeconds, atLeast) {
  printTarget(label, formatTimes(seconds, referenceSeconds), referenceSeconds / seconds, { atLeast });
}

export function printMemoryTarget(label, megabytes, atMost, detail = "the whole process") {
  printTarget(label, detail, megabytes, { atMost, unit: " MB" });
}

export function printSkippedTarget(label, reason) {
  printRow(label, `not measured: ${reason}`, "", "", "");
}
