import type { FigureSpec } from "../../spec/schema/report-keys.js";
import type { ReportInput } from "../input.js";
import { createBoxFigures } from "./box.js";
import { createChosenFigures } from "./chosen.js";
import type { Figure } from "./common/chart.js";
import type { FigureKind } from "./common/figure-kind.js";
import { createComparisonFigures } from "./comparison.js";
import { createDefaultFigures } from "./defaults/default-figures.js";
import { createEcdfFigures } from "./ecdf.js";
import { createFitFigures } from "./fit.js";
import { createHeatmapFigures } from "./heatmap.js";
import { createHistogramFigures } from "./histogram.js";
import { createJumpsFigures } from "./jumps.js";
import { createLinesFigures } from "./lines.js";
import { createLollipopFigures } from "./lollipop.js";
import { createNestedLoopFigures } from "./nested-loop.js";
import { createPathsFigures } from "./paths.js";
import { createQqFigures } from "./qq.js";
import { createZipFigures } from "./zip.js";

const FIGURE_KINDS: Record<FigureSpec["kind"], FigureKind> = {
  box: createBoxFigures,
  chosen: createChosenFigures,
  comparison: createComparisonFigures,
  ecdf: createEcdfFigures,
  fit: createFitFigures,
  heatmap: createHeatmapFigures,
  histogram: createHistogramFigures,
  jumps: createJumpsFigures,
  lines: createLinesFigures,
  lollipop: createLollipopFigures,
  "nested-loop": createNestedLoopFigures,
  paths: createPathsFigures,
  qq: createQqFigures,
  zip: createZipFigures,
};

/** Returns the spec's figures, or the default ones if it has no `figures` key. */
export function createFigures(input: ReportInput, warn: (message: string) => void): Figure[] {
  if (!input.figures) return createDefaultFigures(input, warn);
  return input.figures.flatMap((request) => FIGURE_KINDS[request.spec.kind](request, input, warn));
}
