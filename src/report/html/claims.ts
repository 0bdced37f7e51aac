import { maxBy } from "es-toolkit";
import { listVaryingColumns } from "../../metrics/selection.js";
import type { Figure } from "../figures/common/chart.js";
import type { AnalysisRow, ReportInput } from "../input.js";
import { getRowLabel } from "../labels.js";
import { type Markup, markup } from "../markup.js";
import { formatConfidence, renderAnalysisTable, renderVerdict } from "./analysis-tables.js";

// The verdicts in the page's header, and the evidence for them.

type Claim = ReportInput["claims"][number];
type ClaimContent = Pick<ReportInput, "claims" | "columns" | "rows"> & { figures: Figure[] };

/** A claim's figure is chosen by at most this many of its parts, so that the cost is linear in the number of rows. */
const MAX_PARTS_MATCHED = 20;

export function getFigureId({ name }: Pick<Figure, "name">): string {
  return `figure-${name}`;
}

/** A slope has no n, so only the columns of `part` are compared. */
function drawsPart({ rows = [] }: Figure, part: AnalysisRow): boolean {
  const settings = Object.entries(part.columns);
  return rows.some(
    ({ measure, columns }) => measure === part.measure && settings.every(([name, value]) => columns[name] === value),
  );
}

/**
 * Returns the figure that draws the most of the parts that decide the verdict. A measure's own figure is preferred to
 * an overview, and a figure of its averages is the fallback.
 */
function findClaimFigure({ whole, parts }: Claim, figures: Figure[]): Figure | undefined {
  const decidingParts = parts.filter(({ verdict }) => verdict === whole.verdict).slice(0, MAX_PARTS_MATCHED);
  const candidates = figures
    .filter(({ measures }) => measures.includes(parts[0].measure))
    .toSorted((a, b) => Number(!!a.isOverview) - Number(!!b.isOverview));
  const countDrawnParts = (figure: Figure): number => decidingParts.filter((part) => drawsPart(figure, part)).length;
  const bestFigure = maxBy(candidates, countDrawnParts);
  return bestFigure && countDrawnParts(bestFigure) > 0 ? bestFigure : candidates.find(({ rows }) => !rows);
}

function renderFigureLink(claim: Claim, figures: Figure[]): Markup | undefined {
  const figure = findClaimFigure(claim, figures);
  return figure && markup` <a class="aside" href="#${getFigureId(figure)}">figure</a>`;
}

export function renderVerdictList({ claims, figures }: ClaimContent): Markup | false {
  const items = claims.map((claim, i) => {
    const { whole } = claim;
    const statement = markup`<a class="statement" href="#claim-${i + 1}">${whole.claim}</a>`;
    return markup`<li>${renderVerdict(whole)} ${statement}${whole.conjecture && " (a conjecture)"}${renderFigureLink(claim, figures)}</li>\n`;
  });
  return (
    claims.length > 0 &&
    markup`<ul class="verdicts">${items}</ul>
<p class="aside">A claim <b>held</b> if all its confidence intervals lie inside its bounds, is <b>contradicted</b> if one lies entirely outside them, and is otherwise <b>undecided</b>.</p>`
  );
}

/** Explains the level of a claim's intervals. Under a stopping rule, its error probability is also divided among checkpoints. */
function describeConfidence({ whole, parts }: Claim): string {
  const claimAlpha = 1 - whole.confidence;
  const risk = `${Number((100 * claimAlpha).toPrecision(6))}%`;
  const checkpointCounts = new Set(
    parts.map(({ confidence }) => Math.round(claimAlpha / (1 - confidence) / parts.length)),
  );
  const [checkpointCount] = checkpointCounts;
  const purpose = `so that the nominal probability of a wrong verdict is at most ${risk}`;
  if (checkpointCounts.size > 1)
    return `The confidence levels have a Bonferroni correction for the claim's ${parts.length} intervals and for the checkpoints of their stopping rules, ${purpose}.`;
  const level = `The confidence level is ${formatConfidence(parts[0].confidence)}`;
  const factors = [
    parts.length > 1 && `the claim's ${parts.length} intervals`,
    checkpointCount > 1 && `the ${checkpointCount} checkpoints of the stopping rule`,
  ].filter(Boolean);
  if (factors.length === 0) return `${level}, ${purpose}.`;
  const formula = `100% − ${risk}/${parts.length * checkpointCount}`;
  return `${level} = ${formula}: a Bonferroni correction for ${factors.join(" and ")}, ${purpose}.`;
}

const INTERVAL_NOTE = markup`<p>An interval here can be much wider than the standard error in a table suggests: the standard error
describes only the observed replications, whereas the interval has a higher confidence level than the 95% of the tables and figures,
and allows for extreme values that are too rare to have been observed.</p>\n`;

/** Renders each claim with the estimates that its verdict is based on. */
export function renderEvidence({ claims, columns, rows, figures }: ClaimContent): Markup[] {
  const evidence = claims.map((claim, i) => {
    const { whole, parts } = claim;
    const varyingColumns = listVaryingColumns(parts, columns);
    const measureRows = rows.filter(({ measure }) => measure === whole.measure);
    const fixedColumns = listVaryingColumns(measureRows, columns).filter(
      (name) => !varyingColumns.includes(name) && name in parts[0].columns,
    );
    const title = [whole.measure, getRowLabel(parts[0], fixedColumns)].filter(Boolean).join(" at ");
    return markup`<h3 id="claim-${i + 1}">${renderVerdict(whole)} ${whole.claim}${whole.conjecture && " (a conjecture)"}</h3>
<p>${whole.detail}${renderFigureLink(claim, figures)}</p>
<p class="aside">${describeConfidence(claim)}</p>${renderAnalysisTable(title, parts, columns)}`;
  });
  return claims.length > 0 ? [INTERVAL_NOTE, ...evidence] : [];
}
