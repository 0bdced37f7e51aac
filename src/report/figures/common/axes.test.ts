import { expect, test } from "vitest";
import { createLogAxis } from "./axes.js";

const REQUEST = { field: "y", title: "", values: [0, 0.01, 1] };

test("a log axis draws 0 inside its domain, below every positive value", () => {
  const { getPosition, encoding } = createLogAxis(REQUEST);
  expect(getPosition(0)).toBeLessThan(0.01);
  expect(getPosition(0)).toBeGreaterThan(encoding.scale.domain[0]);
});

test("a log axis labels the position of 0", () => {
  const { getPosition, encoding } = createLogAxis(REQUEST);
  expect(encoding.axis.labelExpr).toContain(`"${getPosition(0)}":"0"`);
});
