import { describe, test } from "vitest";
import { stream, Variates } from "../../numerics/random.js";
import { tabulateFunction } from "../../numerics/tabulate.js";
import { sampleDraws } from "../../testing/posterior.js";
import {
  CRITICAL_Z,
  expectNear,
  generateBinaryData,
  summarizeValues,
  TRUE_FUNCTIONS,
} from "../../testing/statistics.js";
import { lazy } from "../../util/memo.js";
import { UNIFORM_HEIGHTS } from "../groups.js";
import { fitUniformMixture } from "../library.js";
import { DistanceTable, L1 } from "./distance-table.js";
import { LimitingDistance } from "./limiting-distance.js";

const POINT_COUNT = 256;
/** Just below the build limit of 4096. */
const MEAN_JUMPS = 3800;
const DRAW_COUNT = 600;

describe.each([
  ["ones", UNIFORM_HEIGHTS, L1, 2e-3],
  ["noise", UNIFORM_HEIGHTS, L1, 2e-3],
  ["sine", UNIFORM_HEIGHTS, { p: 0.5, trim: 0 }, 2e-3],
  ["ones", { a: 0.1, b: 0.1 }, { p: 0.1, trim: 0 }, 2e-3],
  ["sine", { a: 3, b: 1 }, { p: 2, trim: 0.1 }, 2e-3],
  ["sine", { a: 20, b: 20 }, { p: Infinity, trim: 0 }, 1e-2],
])(
  "for %s data, heights %j and the norm %o, the limiting distribution",
  (truthName, heights, norm, documentedError) => {
    const getSummaries = lazy(() => {
      const table = tabulateFunction(TRUE_FUNCTIONS[truthName], 1e-6);
      const data = generateBinaryData(POINT_COUNT, TRUE_FUNCTIONS[truthName]);
      const posterior = fitUniformMixture(data, { nu: { family: "poisson", mean: MEAN_JUMPS }, heights });
      const distanceTable = new DistanceTable(table, (x) => x);
      const exact = sampleDraws(posterior, DRAW_COUNT).map((draw) => distanceTable.computeDistance(draw, norm));
      const limitingDistance = new LimitingDistance(table, () => 1, heights, norm);
      const variates = new Variates(stream("fine"));
      const limiting = Array.from({ length: DRAW_COUNT }, () =>
        limitingDistance.sampleDistance(MEAN_JUMPS, POINT_COUNT, 2, variates),
      );
      return { exact: summarizeValues(exact), limiting: summarizeValues(limiting) };
    });

    test("has the mean of built draws, within the documented error", () => {
      const { exact, limiting } = getSummaries();
      expectNear(limiting.mean, exact.mean, documentedError + CRITICAL_Z * Math.hypot(exact.se, limiting.se));
    });

    test("has the standard deviation of built draws", () => {
      const { exact, limiting } = getSummaries();
      expectNear(limiting.sd / exact.sd, 1, 0.25);
    });
  },
);
