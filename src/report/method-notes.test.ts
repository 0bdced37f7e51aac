import { expect, test } from "vitest";
import { listMethodNotes } from "./notes.js";

/** Annotates the cells for which `hasNote` is true, in a grid of two methods, two values of rho and two of n. */
function listDescriptions(hasNote) {
  const grid = ["a", "b"].flatMap((method) => [0, 1].flatMap((rho) => [10, 20].map((n) => ({ method, rho, n }))));
  const cells = grid.map((columns) => ({ columns, notes: hasNote(columns) ? ["A note."] : [] }));
  return listMethodNotes({ groups: [{ cells }], columns: ["n", "rho", "method"] }).map((entry) => entry.cells);
}

test("a note of every cell is listed once", () => {
  expect(listDescriptions(() => true)).toEqual(["all cells"]);
});

test("a note is listed once if shared columns select its cells", () => {
  expect(listDescriptions(({ rho }) => rho === 1)).toEqual(["rho = 1"]);
});

test("a note is listed for each sweep of n if shared columns would select other cells", () => {
  const descriptions = listDescriptions(({ method, rho }) => (method === "a") === (rho === 0));
  expect(descriptions).toEqual(["method = a, rho = 0", "method = b, rho = 1"]);
});
