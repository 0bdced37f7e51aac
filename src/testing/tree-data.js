// Helpers for the trees' data, which are `{ columns, y }`.
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";

export function takePrefix({ columns, y }, n) {
  return { columns: columns.map((column) => column.slice(0, n)), y: y.slice(0, n) };
}

/** Converts an array of columns to an array of points, or the reverse. */
export function transposeMatrix(arrays) {
  return Array.from(arrays[0], (_, i) => arrays.map((array) => array[i]));
}

/** Returns the box that contains `point`, among boxes with `lower` and `upper` limits. */
export function findBox(boxes, point) {
  return boxes.find(({ lower, upper }) => point.every((x, axis) => lower[axis] < x && x <= upper[axis]));
}

/** Reads the reference data sets. Each has the leaf count and some predictions of its tree, but not the splits. */
export function readReferenceTrees() {
  const references = JSON.parse(gunzipSync(readFileSync(new URL("./reference/tree.json.gz", import.meta.url))));
  return references.map(({ x, y, ...fields }) => ({ data: { columns: transposeMatrix(x), y }, ...fields }));
}
