import { describe, expect, test } from "vitest";
import { evaluateSpec } from "../../testing/evaluation.js";
import { parseBaseline } from "../baseline.js";
import { observeStudy } from "../observe.js";
import { createProvenance } from "../provenance.js";
import { SLICE } from "../slice.js";
import { verifyBaseline } from "../verify.js";

const spec = {
  replications: 5,
  n: [20, 40, 80],
  data: { model: "regression", h: "x" },
  methods: [{ method: "nested-tree", k: [2, 3], measures: "l1_error" }],
  slopes: [{ measure: "l1_error", where: { k: 2, n: [20, 80] } }],
  contrasts: [{ measure: "l1_error", where: { n: 20 }, of: { k: 2 }, minus: { k: 3 } }],
};

/** A run, and its baseline as 0.2.0 would have written it, after `edit` has been applied to the entries. */
async function verifyAsFormat2(edit = (entries) => entries) {
  const { study, context } = await evaluateSpec(spec);
  const entries = observeStudy(context).map(({ recorded: { id: _, ...entry } }) => entry);
  // The default slope of k = 2 has the description of the requested one, so it was not recorded.
  const repeated = entries.findLastIndex(({ kind, columns }) => kind === "slope" && columns.k === 2);
  const values = edit(entries.toSpliced(repeated, 1));
  const provenance = createProvenance(study, context.table);
  const baseline = parseBaseline(
    "study.json",
    JSON.stringify({ format: 2, provenance, slice: SLICE, values, quick: [] }),
  );
  return verifyBaseline(baseline, study, context, { quick: false, statistical: false, directory: "absent" });
}

describe("a baseline of format 2", () => {
  test("matches every row, slope and contrast that it recorded", async () => {
    const { comparisons } = await verifyAsFormat2();
    expect(comparisons.map(({ change }) => change)).toEqual(new Array(6 + 2 + 1).fill("identical"));
  });

  test("detects a changed contrast", async () => {
    const { failing } = await verifyAsFormat2((entries) => entries.with(-1, { ...entries.at(-1), value: 9 }));
    expect(failing).toMatchObject([{ of: { kind: "contrast" }, before: { value: 9 } }]);
  });

  test("reports a slope that the study does not have as missing", async () => {
    const { failing } = await verifyAsFormat2((entries) => [
      ...entries,
      { ...entries.at(-2), detail: "another slope" },
    ]);
    expect(failing).toMatchObject([{ change: "missing", of: { detail: "another slope" } }]);
  });
});
