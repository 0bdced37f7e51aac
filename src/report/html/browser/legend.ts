import type { View } from "vega";

/** Vega's SVG renderer stores each element's scene graph item in `__data__`. */
type LabelElement = Element & { __data__: { datum: { value: string } } };

interface LegendEntry {
  element: SVGElement;
  series: string;
}

function listLegendEntries(svg: SVGSVGElement): LegendEntry[] {
  return [...svg.querySelectorAll<LabelElement>(".role-legend-label > text")].map((label) => ({
    element: label.closest(".role-scope > g") as SVGElement,
    series: label.__data__.datum.value,
  }));
}

/** The series that are selected in one figure's legend. The selection persists when the figure is redrawn. */
export class LegendSelection {
  private selectedSeries: string[] = [];
  private drawing?: { view: View; entries: LegendEntry[] };

  /** Makes each legend entry of `svg` a toggle button, and applies the selection to `view`. */
  async attach(view: View, svg: SVGSVGElement): Promise<void> {
    const entries = listLegendEntries(svg);
    this.drawing = { view, entries };
    for (const { element, series } of entries) {
      element.addEventListener("click", ({ shiftKey }) => this.toggle(series, shiftKey));
      element.addEventListener("keydown", (event) => {
        if (event.key !== "Enter" && event.key !== " ") return;
        event.preventDefault();
        this.toggle(series, event.shiftKey);
      });
    }
    await this.select(this.selectedSeries);
  }

  clear(): void {
    if (this.selectedSeries.length > 0) this.select([]);
  }

  private toggle(series: string, extendsSelection: boolean): void {
    const otherSeries = this.selectedSeries.filter((other) => other !== series);
    if (this.selectedSeries.includes(series)) this.select(otherSeries);
    else this.select(extendsSelection ? [...otherSeries, series] : [series]);
  }

  private async select(selectedSeries: string[]): Promise<void> {
    this.selectedSeries = selectedSeries;
    if (!this.drawing) return;
    const { view, entries } = this.drawing;
    await view.signal("selectedSeries", selectedSeries).runAsync();
    // Vega rewrites the ARIA attributes of the elements that it renders, so these are set after each run.
    for (const { element, series } of entries) {
      element.closest(".role-legend")?.removeAttribute("aria-hidden");
      element.setAttribute("role", "button");
      element.setAttribute("tabindex", "0");
      element.setAttribute("aria-label", series);
      element.setAttribute("aria-pressed", String(this.selectedSeries.includes(series)));
    }
  }
}
