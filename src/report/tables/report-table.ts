import type { TableSpec } from "../../spec/schema/report-keys.js";
import type { ReportRow } from "../input.js";
import type { LabelOverrides } from "../label-overrides.js";

// A table as text, which each format lays out.

export interface Heading {
  /** Adjacent headings with the same group share one spanning heading. */
  group: string;
  text: string;
}

export interface TableLine {
  /** The settings, as one cell for each leading column, and as a single label. */
  stub: string[];
  label: string;
  cells: string[];
  rows: ReportRow[];
}

export interface ReportTable {
  name: string;
  spec: TableSpec;
  overrides: LabelOverrides;
  /** Describes the content and the number format. */
  caption: string;
  stubHeadings: string[];
  headings: Heading[];
  lines: TableLine[];
}
