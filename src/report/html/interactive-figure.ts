import type { TopLevelSpec } from "vega-lite";
import type { Chart, ChartSize } from "../figures/common/chart.js";
import type { ChartLayer } from "../figures/common/vega-types.js";
import { createVegaLiteSpec } from "../figures/output/vega-spec.js";

/** The specs from which the page's script renders a figure with Vega's runtime. */
export interface InteractiveFigure {
  /** The data sets that both specs reference by name. */
  datasets: Record<string, object[]>;
  /** True if the figure has a legend of series, whose entries can be selected. */
  isSelectable: boolean;
  wide: TopLevelSpec;
  /** One column of panels, for a phone. */
  narrow: TopLevelSpec;
}

const PHONE_SIZE = { columns: 1, panelWidth: 250, availableWidth: 340 };
const SHARED_DATA = "shared";
const FADED_OPACITY = 0.08;

function encodesSeries({ encoding }: ChartLayer): boolean {
  return [encoding?.stroke, encoding?.fill].some(
    (channel) => channel && "field" in channel && /^(series|cue)$/.test(String(channel.field)),
  );
}

function hasSeriesLegend({ layers, options: { series = [], legend } }: Chart): boolean {
  return (
    series.length > 1 && legend !== "none" && layers.some((layer) => encodesSeries(layer) && layer.encoding?.stroke)
  );
}

/** Fades the series that are not in the param `selectedSeries`, unless it is empty. The page's script sets the param. */
function addSeriesFading(chart: Chart): Chart {
  const test = "length(selectedSeries) === 0 || indexof(selectedSeries, datum.series) >= 0";
  const layers = chart.layers.map((layer): ChartLayer => {
    if (!encodesSeries(layer)) return layer;
    const fullOpacity =
      typeof layer.mark === "object" && typeof layer.mark.opacity === "number" ? layer.mark.opacity : 1;
    const opacity = { condition: { test, value: fullOpacity }, value: FADED_OPACITY * fullOpacity };
    return { ...layer, encoding: { ...layer.encoding, opacity } };
  });
  return { ...chart, layers };
}

export function createInteractiveFigure(chart: Chart, size: ChartSize): InteractiveFigure {
  const { values, options } = chart;
  const isSelectable = hasSeriesLegend(chart);
  const selectableChart = isSelectable ? addSeriesFading(chart) : chart;
  const createSpec = (sizedChart: Chart, chartSize: ChartSize): TopLevelSpec => {
    const spec = createVegaLiteSpec(sizedChart, chartSize);
    const hasSharedData = spec.data && "values" in spec.data && spec.data.values === values;
    const params = [...(spec.params ?? []), { name: "selectedSeries", value: [] }];
    return { ...spec, params, ...(hasSharedData && { data: { name: SHARED_DATA } }) } as TopLevelSpec;
  };
  const panelWidth = Math.max(PHONE_SIZE.panelWidth, Math.ceil(0.8 * (options.defaultSize?.minWidth ?? 0)));
  const legend = options.legend === "none" || options.legend === "inside" ? options.legend : "bottom";
  return {
    datasets: { [SHARED_DATA]: values },
    isSelectable,
    wide: createSpec(selectableChart, size),
    narrow: createSpec(
      { ...selectableChart, options: { ...options, height: options.height && Math.min(options.height, 250) } },
      { ...PHONE_SIZE, panelWidth, legend },
    ),
  };
}
