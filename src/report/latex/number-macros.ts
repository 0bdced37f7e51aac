import { MACRO_SUFFIXES, type NumberSpec } from "../../spec/schema/report-keys.js";
import {
  createQuantityFormatter,
  formatStandardError,
  formatWithError,
  getAnalysisQuantity,
  getSummaryQuantity,
  type Quantity,
} from "../format.js";
import { type NumberRequest, UNRELIABLE, UNRELIABLE_NOTE } from "../input.js";
import { convertNumberToLatex, SIGNATURE_COMMENT } from "./text.js";

type MacroSuffix = (typeof MACRO_SUFFIXES)[number];

/** Returns the quantity that an entry of `numbers` selects, and any caveat for the author. */
function resolveNumber({ spec, source }: NumberRequest): { quantity?: Quantity; caveat: string } {
  if ("matches" in source) {
    const { matches } = source;
    if (matches.length === 1) return { quantity: getAnalysisQuantity(matches[0]), caveat: matches[0].note };
    if (spec.crossing) return { caveat: `it matches ${matches.length} crossings, not one` };
    return { caveat: "it is not in analysis.csv. Run the study again" };
  }
  const { summary, statistic } = source;
  const unusedCount = summary.failed + summary.missing;
  const quantity = getSummaryQuantity(summary, statistic);
  const caveats = [
    unusedCount > 0 && `${unusedCount} replication(s) failed or were not run`,
    quantity.unreliable && UNRELIABLE_NOTE,
  ];
  return { quantity, caveat: caveats.filter(Boolean).join("; ") };
}

function formatMacroTexts(quantity: Quantity, spec: NumberSpec): Record<MacroSuffix, string> {
  const format = createQuantityFormatter(quantity, spec.digits);
  const lower = format(quantity.lower);
  const upper = format(quantity.upper);
  return {
    "": formatWithError(quantity, spec),
    Value: format(quantity.value),
    Error: formatStandardError(quantity, spec.digits),
    Lower: lower,
    Upper: upper,
    Interval: `[${lower}, ${upper}]`,
  };
}

/** Returns numbers.tex, whose macros work in text and in math mode. A number without a value prints as ??. */
export function formatNumberMacros(requests: NumberRequest[], warn: (message: string) => void): string {
  const blocks = requests.map((request) => {
    const { name, spec } = request;
    const { quantity, caveat } = resolveNumber(request);
    const texts = quantity && !Number.isNaN(quantity.value) ? formatMacroTexts(quantity, spec) : undefined;
    if (caveat || !texts) warn(`the number ${name}${texts ? "" : " prints as ??"}: ${caveat || "it has no value"}`);
    const formatBody = (suffix: MacroSuffix): string => {
      if (!texts) return "\\textbf{??}";
      const isMarked = quantity?.unreliable && (suffix === "" || suffix === "Value");
      return `\\ensuremath{${convertNumberToLatex(texts[suffix])}}${isMarked ? `\\mbox{ (${UNRELIABLE})}` : ""}`;
    };
    return MACRO_SUFFIXES.map((suffix) => `\\newcommand{\\${name}${suffix}}{${formatBody(suffix)}}\n`).join("");
  });
  return [`${SIGNATURE_COMMENT} Errors are Monte Carlo standard errors, and intervals are at 95%.\n`, ...blocks].join(
    "\n",
  );
}
