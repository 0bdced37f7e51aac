import { expect, test } from "vitest";
import { planSpec } from "../../testing/planning.js";

async function getNotes(entry, data) {
  const methods = [{ method: "nested-tree", k: "n^0.5", ...entry }];
  const { groups } = await planSpec({ n: 100, data: { model: "regression", h: "x1", ...data }, methods });
  return groups[0].cells[0].notes;
}

/** Returns the status under which `note` lists `hypothesis`. */
function getStatus(note, hypothesis) {
  expect(note).toContain(hypothesis);
  return note
    .slice(0, note.indexOf(hypothesis))
    .match(/Fails|Undetermined|Holds/g)
    .at(-1);
}

const withAtoms = (weights) => ({ covariates: { family: "discrete", values: weights.map((_, i) => i), weights } });
const withStudentNoise = (df) => ({ noise: { family: "student-t", df } });

test("each theorem has a note that groups its hypotheses by status", async () => {
  expect(await getNotes({ method: "refit-tree", k: "n^0.6", r: 4, forced_axes: false }, withStudentNoise(5))).toEqual([
    "Theorem 3.6 does not apply. Fails: (3.9) nesting. Undetermined: (3.8) boxes shrink, (3.11) boxes fill. Holds: (3.7) moments, (3.10) growth of k.",
    "Theorem 4.1 at r = 4 does not apply. Fails: (4.2) moments, (4.4) nesting. Undetermined: (4.3) boxes shrink, (4.6) boxes fill. Holds: (4.5) growth of k.",
    "The truncated form of Theorem 4.1 at r = 4 does not apply. Fails: k = n^θ with 2rθ > r + 2, (4.4) nesting. Undetermined: (4.3) boxes shrink, (4.6) boxes fill. Holds: moment r.",
  ]);
});

test.each([
  [{}, {}, "Holds", "Holds"],
  [{ quantile_splits: false }, {}, "Undetermined", "Undetermined"],
  [{ k: "n" }, {}, "Fails", "Undetermined"],
  [{ k: "n/log(n)" }, {}, "Holds", "Holds"],
  [{ k: "log(n)" }, {}, "Holds", "Undetermined"],
  [{ k: "log(n)^2" }, {}, "Holds", "Holds"],
  [{ k: 5, method: "refit-tree" }, {}, "Holds", "Holds"],
  [{ k: "exp(sqrt(log(n)))" }, {}, "Undetermined", "Undetermined"],
  [{ method: "oblique-tree" }, {}, "Holds", "Holds"],
  [{ method: "oblique-tree" }, { d: 2, ...withAtoms([1, 1]) }, "Undetermined", "Holds"],
  [{ q: 0.7 }, withAtoms([1]), "Holds", "Holds"],
  [{ q: 0.7 }, withAtoms([1, 2, 2, 1]), "Holds", "Holds"],
  [{}, withAtoms([1, 1, 1]), "Holds", "Holds"],
  [{}, withAtoms([8, 1, 1]), "Fails", "Holds"],
  [{}, withAtoms([1, 4, 5]), "Undetermined", "Holds"],
  [{ q: 0.7 }, withAtoms([1, 3]), "Fails", "Holds"],
  [{ q: 0.7 }, withAtoms([3, 1]), "Fails", "Holds"],
  [{ q: 0.7 }, withAtoms([3, 7]), "Undetermined", "Holds"],
  [{ q: 0.7 }, withAtoms([3, 3, 1]), "Undetermined", "Holds"],
  [{ q: 0.7 }, withAtoms([1, 3, 3]), "Undetermined", "Holds"],
  [{ q: 0.7 }, { d: 2, correlation: 0.5, ...withAtoms([1, 1]) }, "Undetermined", "Holds"],
  [{ q: 0.7 }, withAtoms(new Array(201).fill(1)), "Undetermined", "Holds"],
  [{ q: 0.7 }, withAtoms(new Array(10_001).fill(1)), "Undetermined", "Undetermined"],
])("case %#: shrinking and filling have the expected statuses with %j", async (entry, data, shrinking, filling) => {
  const notes = await getNotes(entry, data);
  expect(getStatus(notes[0], "(3.8)")).toBe(shrinking);
  expect(getStatus(notes[0], "(3.11)")).toBe(filling);
});

test("discrete covariates add a note about atoms", async () => {
  expect((await getNotes({}, withAtoms([1, 1]))).at(-1)).toContain("have atoms");
});

test("continuous covariates add no note about atoms", async () => {
  expect((await getNotes({}, {})).join()).not.toContain("atoms");
});

test("oblique splits leave Theorem 3.6 undetermined", async () => {
  const [note] = await getNotes({ method: "oblique-tree" }, { d: 2 });
  expect(note).toMatch(/3.6 is undetermined. Undetermined: \(3.8\) boxes shrink, \(3.11\).*Holds:.*nesting/);
});

test("oblique splits add a note that the rule is not the paper's", async () => {
  expect((await getNotes({ method: "oblique-tree" }, { d: 2 })).at(-1)).toContain("plim's own");
});

test.each([
  ["3*ceil(n^0.4)", 2, {}, /3.6 applies/, /Fails: \(4.5\) growth of k\. /],
  ["3*n^0.4", 1, withStudentNoise(1.5), /Fails: \(3.10\) growth of k\. /, /Fails: \(4.2\) moments, \(4.5\)/],
  ["n^(2/3)*log(n)^2", 1.5, withStudentNoise(3.1), /3.6 applies/, /4.1 at r = 1.5 applies/],
  ["n^(2/3)*log(n)", 1.5, {}, /3.6 applies/, /Fails: \(4.5\)/],
  ["3*log(n)", 2, {}, /Fails: \(3.10\).*Undetermined: \(3.11\)/, /does not apply/],
  ["n/10", 2, {}, /Fails: \(3.8\)/, /Fails: \(4.3\)/],
  ["exp(sqrt(log(n)))", 2, {}, /3.6 is undetermined/, /is undetermined/],
])("the notes state which theorems apply for k = %s and r = %d", async (k, r, data, pointwisePattern, lrPattern) => {
  const [pointwiseNote, lrNote] = await getNotes({ k, r }, data);
  expect(pointwiseNote).toMatch(pointwisePattern);
  expect(lrNote).toMatch(lrPattern);
});

test.each([
  [0, "(3.7)", {}, 1, "Fails"],
  [0, "(3.10)", { k: "n^0.34" }, 3, "Holds"],
  [0, "(3.10)", { k: "n^(1/3) * log(n)" }, 3, "Fails"],
  [1, "(4.2)", { r: 2 }, 4, "Fails"],
  [1, "(4.2)", { r: 2 }, 4.1, "Holds"],
  [1, "(4.5)", { r: 2, k: "n^0.51" }, 9, "Holds"],
  [1, "(4.5)", { r: 2, k: "n^0.49 * log(n)^3" }, 9, "Fails"],
  [1, "(4.5)", { r: 2, k: "n^0.5 * log(n)^1.1" }, 9, "Holds"],
  [1, "(4.5)", { r: 2, k: "n^0.5 * log(n)^1.01" }, 9, "Fails"],
  [1, "(4.5)", { r: 2, k: "n^0.5 * log(n)^0.5" }, 9, "Fails"],
  [2, "moment r", { r: 3 }, 3, "Fails"],
  [2, "k = n^θ", { r: 4, k: "n^0.76" }, 9, "Holds"],
  [2, "k = n^θ", { r: 4, k: "n^0.75" }, 9, "Fails"],
])("in note %d, the status of %s with %j and t(%d) noise is %s", async (noteIndex, hypothesis, entry, df, status) =>
  expect(getStatus((await getNotes(entry, withStudentNoise(df)))[noteIndex], hypothesis)).toBe(status),
);
