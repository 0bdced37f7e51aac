import { expect } from "vitest";
import { parse } from "yaml";
import { createSandbox } from "./sandbox.js";
import { CRITICAL_Z, expectNear } from "./statistics.js";

/** The keys that select rows, which a test may have removed. */
const REPORT_KEYS = ["claims", "figures", "tables"];

/**
 * Writes an example with `plim init`, and runs it. `edit` returns the keys to replace in its spec; the run then writes
 * no report.
 */
export async function runExample(name, edit) {
  const sandbox = createSandbox();
  const file = `${name}.yaml`;
  await sandbox.runCliOrThrow("init", name);
  const text = sandbox.read(file);
  if (edit) {
    const spec = parse(text);
    sandbox.write(file, {
      ...Object.fromEntries(Object.entries(spec).filter(([key]) => !REPORT_KEYS.includes(key))),
      ...edit(spec),
    });
  }
  const { stdout } = await sandbox.runCliOrThrow("run", file, ...(edit ? ["--no-report"] : []));
  const summary = sandbox.readCsv(`results/${name}/summary.csv`);
  const findRow = (where) => {
    const rows = summary.filter((row) => Object.entries(where).every(([column, value]) => row[column] === value));
    expect(rows, JSON.stringify(where)).toHaveLength(1);
    return rows[0];
  };
  return { sandbox, text, stdout, summary, findRow };
}

/** Asserts that a row's mean is `expected`, within its own Monte Carlo error and `expectedSe`. */
export function expectRowMean(row, expected, expectedSe = 0) {
  expectNear(row.mean, expected, CRITICAL_Z * Math.hypot(row.mcse, expectedSe), `${row.measure} of ${row.method}`);
}
