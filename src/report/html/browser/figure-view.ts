import { parse, View } from "vega";
import { compile, type TopLevelSpec } from "vega-lite";
import { readJsonScript, updateScrollHint } from "./elements.js";
import { LegendSelection } from "./legend.js";
import { attachTooltips } from "./tooltips.js";

/** A figure uses its narrow spec if the screen is narrower than this fraction of its width, and than PHONE_PIXELS. */
const MIN_SCALE = 0.9;
const PHONE_PIXELS = 600;

type Layout = "wide" | "narrow";
type FigureData = Record<Layout, TopLevelSpec> & { datasets: Record<string, object[]>; isSelectable: boolean };

/** The interactive version of a figure, which replaces its static SVG on screen. */
export class FigureView {
  readonly selection = new LegendSelection();
  private readonly staticFigure: HTMLElement;
  private layout?: Layout;
  private drawing?: { view: View; container: HTMLElement };

  constructor(private readonly figure: Element) {
    this.staticFigure = figure.querySelector(".still") as HTMLElement;
  }

  /** Draws the figure in the layout for its current width, unless it already has that layout. */
  async update(): Promise<void> {
    const staticWidth = Number.parseFloat(this.staticFigure.style.getPropertyValue("--width"));
    const layout = this.figure.clientWidth < Math.min(PHONE_PIXELS, MIN_SCALE * staticWidth) ? "narrow" : "wide";
    if (layout === this.layout) return;
    this.layout = layout;

    const data = readJsonScript<FigureData>(this.figure);
    const container = document.createElement("div");
    const view = new View(parse(compile({ ...data[layout], datasets: data.datasets }).spec), {
      renderer: "svg",
      container,
    });
    await view.runAsync();
    const svg = container.querySelector("svg") as SVGSVGElement;
    if (data.isSelectable) await this.selection.attach(view, svg);
    attachTooltips(view, svg);
    container.className = "live";
    container.style.setProperty("--width", `${svg.getAttribute("width")}px`);

    this.drawing?.view.finalize();
    this.drawing?.container.remove();
    this.drawing = { view, container };
    this.staticFigure.after(container);
    this.figure.classList.add("drawn");
    updateScrollHint(container.parentElement as Element);
  }
}
