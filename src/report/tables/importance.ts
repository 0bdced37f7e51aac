import { listVaryingColumns, selectRows } from "../../metrics/selection.js";
import { formatQuantity, formatReplicationCount, getAnalysisQuantity } from "../format.js";
import { type AnalysisRow, INTERACTIONS, type ReportInput, type TableRequest } from "../input.js";
import { LabelOverrides } from "../label-overrides.js";
import { describeFixedSettings, getColumnHeading, getRowLabel, getValueLabel } from "../labels.js";
import { groupByColumns, listIndependentColumns } from "../layout.js";
import type { ReportTable, TableLine } from "./report-table.js";

// The table of each factor's share of a measure's variance, with a line for each method.

/** Shares that add up to 1 within this tolerance come from a balanced design. */
const SUM_TOLERANCE = 1e-6;
const DEFAULT_DIGITS = 3;

function explainShares(sharesByLine: AnalysisRow[][], style?: string): string {
  const shares = sharesByLine.flat().filter(({ estimate }) => !Number.isNaN(estimate));
  if (shares.length === 0) return "";
  const isUnbalanced = sharesByLine.some(
    (line) => Math.abs(line.reduce((sum, { estimate }) => sum + estimate, 0) - 1) > SUM_TOLERANCE,
  );
  const error = style === "interval" ? "[95% confidence interval]" : "(Monte Carlo standard error)";
  const sentences = [
    `Share of the variance over the conditions ${error}, from ${formatReplicationCount(shares.map(({ used }) => used))}.`,
    isUnbalanced &&
      "The design is unbalanced, so each factor is adjusted for the others, and the shares do not sum to 1.",
  ];
  return sentences.filter(Boolean).join(" ");
}

/** `request.shares` has an undefined element for each line that analysis.csv lacks. */
export function createImportanceTable(
  input: ReportInput,
  { spec, shares: requested = [] }: TableRequest,
  warn: (message: string) => void,
): ReportTable {
  if (requested.includes(undefined)) warn("an importance table is not in analysis.csv. Run the study again");
  const shares = requested.filter((share) => share !== undefined);
  const overrides = new LabelOverrides(spec.labels);
  const rows = selectRows(input.rows, spec.measure, spec.where);
  const down = listVaryingColumns(shares, ["measure", ...listIndependentColumns(input, rows, [])]);
  const factors = [...new Set(shares.map(({ detail }) => detail))].filter((name) => name !== INTERACTIONS);
  const sharesByLine = groupByColumns(shares, down);
  const lines = sharesByLine.map((lineShares): TableLine => {
    const [{ measure, columns }] = lineShares;
    const labelled = { ...rows.find((row) => row.measure === measure), measure, columns };
    const formatShare = (factor: string): string => {
      const share = lineShares.find(({ detail }) => detail === factor);
      return share
        ? formatQuantity(getAnalysisQuantity(share), { ...spec, digits: spec.digits ?? DEFAULT_DIGITS })
        : "";
    };
    return {
      stub: down.map((name) => getValueLabel(labelled, name, overrides)),
      label: getRowLabel(labelled, down, overrides),
      cells: [...factors, INTERACTIONS].map(formatShare),
      rows: [],
    };
  });

  const title = spec.title === undefined ? undefined : overrides.resolveText(spec.title);
  const subject = spec.measure.length === 1 ? getValueLabel(rows[0], "measure", overrides) : "";
  const notes = sharesByLine.flatMap(([{ note }], i) =>
    note ? [lines[i].label, note].filter(Boolean).join(": ") : [],
  );
  const sentences = [title ?? subject, describeFixedSettings(rows, spec.where, overrides)].filter(Boolean);
  const caption = [
    ...sentences.map((text) => `${text}.`),
    explainShares(sharesByLine, spec.style),
    ...notes.map((note) => `${note}.`),
  ];
  return {
    name: spec.name ?? `${spec.measure.join("-")}-importance`,
    spec,
    overrides,
    caption: spec.note === false ? (title ?? "") : caption.filter(Boolean).join(" "),
    stubHeadings: down.map((name) => getColumnHeading(name, overrides)),
    headings: [...factors, INTERACTIONS].map((name) => ({ group: "", text: getColumnHeading(name, overrides) })),
    lines,
  };
}
