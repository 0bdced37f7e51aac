import { expect, test } from "vitest";
import { selectRows } from "./selection.js";

test("a row that lacks a column is selected only by the empty value", () => {
  const rows = [{ k: "best" }, { k: 0 }, {}].map((columns) => ({ columns, measure: "error" }));
  expect(selectRows(rows, "error", { k: ["best", ""] })).toEqual([rows[0], rows[2]]);
  for (const k of [0, { to: 5 }]) expect(selectRows(rows, "error", { k })).toEqual([rows[1]]);
});
