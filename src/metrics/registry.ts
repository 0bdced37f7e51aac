import { averageKind } from "./kinds/average.js";
import { bestKind } from "./kinds/best.js";
import { completeCasesKind } from "./kinds/complete-cases.js";
import { contrastKind } from "./kinds/contrast.js";
import { crossingKind } from "./kinds/crossing.js";
import { derivedKind } from "./kinds/derived.js";
import { importanceKind } from "./kinds/importance.js";
import { outputKind } from "./kinds/output.js";
import { performanceKind } from "./kinds/performance.js";
import { rankKind } from "./kinds/rank.js";
import { rateKind } from "./kinds/rate.js";
import { slopeKind } from "./kinds/slope.js";
import { storedKind } from "./kinds/stored.js";
import { userSummaryKind } from "./kinds/user-summary.js";
import { quantileKind } from "./kinds/value.js";

/** The order determines which kind gets a name under `measures`, and the order of the lines of the result files. */
export const METRIC_KINDS = [
  storedKind,
  rateKind,
  performanceKind,
  userSummaryKind,
  outputKind,
  completeCasesKind,
  derivedKind,
  bestKind,
  rankKind,
  averageKind,
  slopeKind,
  contrastKind,
  crossingKind,
  quantileKind,
  importanceKind,
] as const;

type Intersection<Union> = (Union extends unknown ? (member: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;

/** The top-level keys of a spec that the kinds define. */
export const METRIC_KEYS: Intersection<(typeof METRIC_KINDS)[number]["keys"]> = Object.assign(
  {},
  ...METRIC_KINDS.map(({ keys }) => keys),
);
