import { readFileSync, writeFileSync } from "node:fs";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createSandbox } from "../testing/sandbox.js";
import { createDependencySet } from "../user-code/dependencies/dependency.js";
import { readStoreFile, StoreFileWriter } from "./store-file.js";

const NEWLINE = 10;
const text = fc.string({ unit: "binary", maxLength: 8 });
const DEPENDENCY_SETS = ["a", "b"].map((name) => createDependencySet([{ kind: "file", name, hash: name }]));

const batches = fc
  .array(
    fc.record(
      {
        code: fc.constantFrom("one", "other"),
        series: fc.array(text, { maxLength: 2 }),
        values: fc.float64Array({ maxLength: 5 }),
        failures: fc.array(fc.tuple(fc.nat(), text), { maxLength: 2 }),
        dependencies: fc.constantFrom(...DEPENDENCY_SETS),
      },
      { requiredKeys: ["code", "series", "values", "failures"] },
    ),
    { minLength: 1, maxLength: 6 },
  )
  .map((list) => list.map((batch, index) => ({ ...batch, replications: [index + 1] })));

/** Writes a file, lets `damage` change its bytes, and reads it. Also gives where each batch's line started and ended. */
function createRoundTrip() {
  const sandbox = createSandbox();
  let count = 0;
  return async (written, damage = (bytes) => bytes) => {
    const path = sandbox.getPath(`${count++}.batches`);
    const writer = new StoreFileWriter(path);
    for (const batch of written) writer.append(batch);
    writer[Symbol.dispose]();
    const bytes = readFileSync(path);
    const ends = [...bytes.keys()].filter((at) => bytes[at] === NEWLINE);
    const spans = written.map((_, i) => ({ from: ends[i] + 1, to: ends[i + 1] }));
    writeFileSync(path, damage(bytes, spans));
    const lines = [];
    for await (const line of readStoreFile(path)) lines.push(line);
    return { spans, whole: lines.filter(({ batch }) => batch), damaged: lines.filter(({ batch }) => !batch).length };
  };
}

test("a file that is cut anywhere gives the batches before the cut, bit for bit", async () => {
  const roundTrip = createRoundTrip();
  const property = fc.asyncProperty(batches, fc.nat(1500), async (written, size) => {
    const { spans, whole } = await roundTrip(written, (bytes) => bytes.subarray(0, size));
    expect(whole.map(({ batch }) => batch)).toEqual(written.filter((_, i) => spans[i].to <= size));
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

test("whatever overwrites part of a line, each batch that is read is right, with its offset and its dependencies", async () => {
  const roundTrip = createRoundTrip();
  const noise = fc.uint8Array({ minLength: 1, maxLength: 40 });
  const property = fc.asyncProperty(batches, fc.nat(), fc.nat(), noise, async (written, line, position, junk) => {
    const hit = line % written.length;
    const { spans, whole, damaged } = await roundTrip(written, (bytes, spans) => {
      const { from, to } = spans[hit];
      const at = from + (position % (to - from));
      bytes.set(junk.subarray(0, to - at), at);
      return bytes;
    });
    const positions = whole.map(({ batch }) => batch.replications[0] - 1);
    expect(whole.map(({ batch }) => batch)).toEqual(positions.map((i) => written[i]));
    expect(whole.map(({ offset }) => offset)).toEqual(positions.map((i) => spans[i].from));
    expect(whole.length + damaged).toBeGreaterThanOrEqual(written.length);
    // Only the line itself may be lost, and later ones whose dependencies it may have listed.
    for (const [i, { dependencies }] of written.entries())
      if (i < hit || (i > hit && !(dependencies && dependencies === written[hit].dependencies)))
        expect(positions).toContain(i);
  });
  await fc.assert(property, { seed: 2, numRuns: 250 });
});
