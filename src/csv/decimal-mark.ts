import { InputError } from "../util/errors.js";
import { type DecimalMark, getImpliedMark, isNumber, type NumberCandidates } from "./numbers.js";
import type { RawColumn } from "./raw-column.js";
import { describeCell, type ScannedRows } from "./scan.js";

/** Except between semicolons, 1.234 has a decimal point unless another number contradicts it. 1,234 is never guessed. */
function isAmbiguous({ ".": withPoint, ",": withComma }: NumberCandidates, delimiter: string): boolean {
  return withPoint !== withComma && (delimiter === ";" || Math.abs(withPoint) > Math.abs(withComma));
}

/**
 * Infers a file's decimal mark from its numeric columns, given the candidates for each of their texts. Throws if the
 * numbers imply both marks, or if they imply neither and a value depends on the mark. `advice` says how to give the mark.
 */
export function inferDecimalMark(
  scan: ScannedRows,
  candidatesByColumn: ReadonlyMap<RawColumn, NumberCandidates[]>,
  advice = "Pass --decimal . or --decimal ,",
): DecimalMark {
  const { path, delimiter } = scan.file;
  const evidence: Partial<Record<DecimalMark, string>> = {};
  let ambiguity: string | undefined;
  for (const [column, candidatesByCode] of candidatesByColumn) {
    const describeText = (code: number): string => describeCell(scan, column, column.findFirstCell(code));
    for (const [code, candidates] of candidatesByCode.entries()) {
      if (!isNumber(candidates)) continue;
      const mark = getImpliedMark(candidates);
      if (mark) evidence[mark] ??= describeText(code);
      else if (isAmbiguous(candidates, delimiter))
        ambiguity ??= `${describeText(code)} could be ${candidates["."]} or ${candidates[","]}`;
    }
    for (const mark of [".", ","] as const) {
      const cell = column.markEvidence[mark];
      if (cell) evidence[mark] ??= describeCell(scan, column, cell);
    }
  }
  if (evidence["."] && evidence[","]) {
    throw new InputError(
      `${path}: ${evidence["."]} has a decimal point, but ${evidence[","]} has a decimal comma. Use one of them throughout.`,
    );
  }
  if (ambiguity && !evidence["."] && !evidence[","]) throw new InputError(`${path}: ${ambiguity}. ${advice}`);
  return evidence[","] ? "," : ".";
}
