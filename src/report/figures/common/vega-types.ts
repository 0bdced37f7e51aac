import type { TopLevelSpec } from "vega-lite";

export type LayeredSpec = Extract<TopLevelSpec, { layer: unknown }>;
export type ChartLayer = Extract<LayeredSpec["layer"][number], { mark: unknown }>;
export type Encoding = NonNullable<ChartLayer["encoding"]>;
export type PositionEncoding = Extract<
  NonNullable<Encoding["x"]>,
  { field?: unknown; scale?: unknown; sort?: unknown }
>;
