import { expect, test } from "vitest";
import { expectClose } from "../testing/close.js";
import { CHANGE_KINDS, compareValues, isPassing } from "./compare.js";
import { listUnrevisedChanges } from "./revision-guard.js";

const createEntry = (fields, columns = { n: 1 }) => ({
  id: JSON.stringify([fields?.kind, fields?.measure, fields?.detail, fields?.columns ?? columns]),
  kind: "value",
  statistic: "mean",
  measure: "score",
  columns,
  value: 100,
  se: 1,
  used: 12,
  ...fields,
});
const compareEntries = (before, after) =>
  compareValues(
    before,
    after.map((recorded) => ({ recorded })),
  );

test.each([
  [{}, {}, "identical"],
  [{ value: Number.NaN }, { value: Number.NaN, used: 3 }, "identical"],
  [{ se: Number.NaN }, { se: Number.NaN }, "identical"],
  [{}, { value: 100 + 9e-8 }, "rounding"],
  [{}, { se: 1 + 9e-8 }, "rounding"],
  [{ value: 0 }, { value: 9e-10 }, "rounding"],
  [{ value: 0, se: 50 }, { value: 4e-8, se: 50 }, "rounding"],
  [{}, { value: 100 + 2e-7 }, "within Monte Carlo error"],
  [{}, { se: 1 + 2e-7 }, "within Monte Carlo error"],
  [{}, { used: 13 }, "within Monte Carlo error"],
  [{}, { value: 110 }, "changed"],
  [{}, { value: Number.NaN }, "changed"],
  [{ value: Number.NaN }, {}, "changed"],
])("from %o to %o is %s", (before, after, change) => {
  const [comparison] = compareEntries([createEntry(before)], [createEntry(after)]);
  expect(comparison.change).toBe(change);
  if (["identical", "rounding"].includes(change)) expect(comparison.size).toBe(0);
});

test("a change within the rounding error of a value's inputs is rounding", () => {
  const actual = { recorded: createEntry({ value: 100.0009 }), estimate: { roundingError: 1e-3 } };
  expect(compareValues([createEntry()], [actual])[0].change).toBe("rounding");
});

test("a wider distribution with the same mean is a change in spread", () => {
  const values = new Float64Array(12).map((_, j) => (j % 2 ? 50 : 150));
  const wider = { recorded: createEntry({ se: 15, spread: [50, 50, 150, 150] }), values };
  expect(compareValues([createEntry({ spread: [95, 99, 101, 105] })], [wider])[0].change).toBe("changed in spread");
});

test.each([
  [{ se: 1.2 }, "identical"],
  [{ value: Number.NaN, se: Number.NaN }, "without a pooled value"],
  [{ value: 110 }, "changed"],
])("a best row that becomes %o is %s", (after, change) => {
  expect(compareValues([createEntry()], [{ recorded: createEntry(after), crossFitted: true }])[0].change).toBe(change);
});

test.each([
  [1, "changed"],
  [0.01, "within Monte Carlo error"],
])("a rise of %d standard errors in every block is %s", (rise, change) => {
  const blocks = Array.from({ length: 12 }, (_, i) => 94.5 + i);
  const actual = {
    recorded: createEntry({ value: 100 + rise }),
    getBlockValues: () => blocks.map((block) => block + rise),
  };
  expect(compareValues([createEntry({ blocks })], [actual])[0].change).toBe(change);
});

test.each([
  [1, Number.NaN],
  [Number.NaN, 1],
])("a slope that goes from %d to %d is undefined in one run", (before, after) => {
  const [comparison] = compareEntries(
    [createEntry({ kind: "slope", value: before })],
    [createEntry({ kind: "slope", value: after })],
  );
  expect(comparison.change).toBe("undefined in one run");
});

test("the false-alarm rate is divided among the values", () => {
  // qt(1 − 0.005 / 2, 22) is 3.12, and with a tenth of that chance it is 4.08.
  const shifted = createEntry({ value: 100 + 3.5 * Math.SQRT2 });
  const others = Array.from({ length: 9 }, (_, i) => createEntry({}, { n: i + 2 }));
  expect(compareEntries([createEntry()], [shifted])[0].change).toBe("changed");
  expect(compareEntries([createEntry(), ...others], [shifted, ...others])[0].change).toBe("within Monte Carlo error");
});

test("every value of either side is listed, the largest changes first", () => {
  const createShiftedEntry = (measure, shift = 0) => createEntry({ measure, value: 100 + shift * Math.SQRT2 });
  const comparisons = compareEntries(
    [
      createShiftedEntry("same"),
      createShiftedEntry("little"),
      createShiftedEntry("much"),
      createShiftedEntry("gone"),
      createShiftedEntry("more"),
    ],
    [
      createShiftedEntry("new"),
      createShiftedEntry("same"),
      createShiftedEntry("little", 1),
      createShiftedEntry("much", 10),
      createShiftedEntry("more", 20),
    ],
  );
  expectClose(
    comparisons.map(({ of: { measure }, change, size }) => [measure, change, size]),
    [
      ["new", "not in the baseline", Infinity],
      ["gone", "missing", Infinity],
      ["more", "changed", 20],
      ["much", "changed", 10],
      ["little", "within Monte Carlo error", 1],
      ["same", "identical", 0],
    ],
  );
});

test("after an edit to a setting, removed entries are matched with added ones that are otherwise equal, if their counts agree", () => {
  const createGrid = (ks, ns) => ns.flatMap((n) => ks.map((k) => createEntry({}, { n, k })));
  const pairs = compareEntries(createGrid([1, 2], [10, 20]), createGrid([3, 4], [20, 10]));
  expect(
    pairs.map(({ before, after, change }) => [
      before.columns.n - after.columns.n,
      after.columns.k - before.columns.k,
      change,
    ]),
  ).toEqual(new Array(4).fill([0, 2, "with other settings"]));
  const partlyEdited = compareEntries(createGrid([1, 2], [10]), createGrid([1, 3], [10]));
  expect(partlyEdited.map(({ change }) => change)).toEqual(["with other settings", "identical"]);
  const unequal = compareEntries(createGrid([1], [10]), createGrid([3, 4], [10]));
  expect(unequal.map(({ change }) => change)).toEqual(["not in the baseline", "not in the baseline", "missing"]);
});

test("what passes an exact check and a statistical one", () => {
  const listPassingKinds = (kind, statistical, old = 1) =>
    CHANGE_KINDS.filter((change) => isPassing({ of: { kind }, change, before: { value: old } }, statistical));
  const exact = ["identical", "rounding", "without a pooled value"];
  expect(listPassingKinds("value", false)).toEqual(exact);
  expect(listPassingKinds("value", true)).toEqual([...exact, "within Monte Carlo error", "undefined in one run"]);
  expect(listPassingKinds("crossing", false)).toEqual(exact);
  expect(listPassingKinds("crossing", true)).toEqual(CHANGE_KINDS.filter((change) => change !== "changed"));
  expect(listPassingKinds("crossing", false, Number.NaN)).toEqual(
    CHANGE_KINDS.filter((change) => change !== "missing"),
  );
  expect(isPassing({ of: { kind: "crossing" }, change: "not in the baseline" }, false)).toBe(false);
});

test.each([
  [{ value: 100.001 }, 1],
  [{}, 0],
  [{ value: 100 + 1e-8 }, 0],
  [{ value: 200, key: "raised" }, 0],
  [{ value: 200, used: 13 }, 0],
  [{ measure: "other" }, 0],
])("a built-in value that becomes %o needs %d new revision", (after, count) => {
  const now = createEntry({ key: "first", ...after });
  expect(listUnrevisedChanges([createEntry({ key: "first" })], [now])).toEqual(new Array(count).fill(now));
  expect(listUnrevisedChanges([createEntry()], [{ ...now, key: undefined }])).toEqual([]);
});
