// The note that marks an estimate as unreliable. Reports are also made from the CSV files alone, so they read it there.

export const UNRELIABLE = "unreliable";
export const UNRELIABLE_REASON = "a few extreme replications dominate the estimate and its standard error";
export const UNRELIABLE_NOTE = `${UNRELIABLE}: ${UNRELIABLE_REASON}`;

/** For a line of summary.csv, this is about its mean. Its median is never unreliable. */
export function isUnreliable({ note }: { note: string }): boolean {
  return note.includes(UNRELIABLE_NOTE);
}
