import { getRowId } from "../../metrics/selection.js";
import type { AnalysisRow, SummaryRow } from "../../model/result.js";

// The data files of 0.1.0 give a row's status only in `note`, and have no `row_id`.

export function upgradeSummaryRow(row: SummaryRow): SummaryRow {
  const partialStatus = row.note.startsWith("stopped early") ? "stopped" : "incomplete";
  return { ...row, completeness: row.missing > 0 ? partialStatus : "complete", row_id: getRowId(row) };
}

export function upgradeAnalysisRow(row: AnalysisRow): AnalysisRow {
  return {
    ...row,
    conjecture: row.kind === "claim" && row.note === "conjecture",
    requested: row.kind !== "slope" || row.verdict !== "",
    against: row.kind === "slope" || row.kind === "crossing" ? "n" : "",
  };
}
