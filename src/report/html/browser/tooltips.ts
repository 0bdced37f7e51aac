import type { View } from "vega";

/** In pixels: the maximum distance from the pointer to a point, and the difference at which two distances are tied. */
const HIT_RADIUS = 24;
const TIE_DISTANCE = 1.5;
const MAX_TOOLTIPS = 4;
const MIN_OPACITY = 0.1;

interface Datum {
  tip?: string;
  series?: string;
  x?: unknown;
  x2?: number;
  y?: number;
  y2?: number;
  value?: number;
}

/** A mark of Vega's scene graph, and its items. An item of a group mark holds further marks. */
interface Mark {
  marktype: string;
  role: string;
  items: {
    x?: number;
    x2?: number;
    y?: number;
    width?: number;
    height?: number;
    opacity?: number;
    datum?: Datum;
    items?: Mark[];
  }[];
}

/** A plot of a fit has too many points to store a `tip` for each, so its tooltips are built from the coordinates. */
function getTooltip({ tip, series, x, x2, y, y2, value }: Datum): string | undefined {
  const round = (number: unknown): number => Number(Number(number).toPrecision(4));
  if (tip !== undefined || typeof x !== "number" || y === undefined) return tip;
  if (value === undefined && x2 !== undefined) return `${series}: [${round(x)}, ${round(x2)}]`;
  if (value !== undefined) return `${series}: ${round(value)}`;
  return `${series} at ${round(x)}: ${y2 === undefined ? round(y) : `[${round(y)}, ${round(y2)}]`}`;
}

function* findNearbyPoints(
  mark: Mark,
  x: number,
  y: number,
): Generator<{ distance: number; tip: string; isExplicit: boolean }> {
  for (const item of mark.items) {
    const [offsetX, offsetY] = [x - (item.x ?? 0), y - (item.y ?? 0)];
    if (mark.marktype === "group")
      for (const inner of item.items ?? []) yield* findNearbyPoints(inner, offsetX, offsetY);
    if (mark.role !== "mark" || mark.marktype === "text" || (item.opacity ?? 1) < MIN_OPACITY) continue;
    const getDistanceOutside = (offset: number, length = 0): number => Math.max(0, -offset, offset - length);
    const width = mark.marktype === "rule" ? (item.x2 ?? item.x ?? 0) - (item.x ?? 0) : item.width;
    const distance = Math.hypot(getDistanceOutside(offsetX, width), getDistanceOutside(offsetY, item.height));
    const tip = distance <= (mark.marktype === "rect" ? 0 : HIT_RADIUS) && item.datum && getTooltip(item.datum);
    if (tip) yield { distance, tip, isExplicit: item.datum?.tip !== undefined };
  }
}

const tooltip = Object.assign(document.createElement("div"), { className: "tip", role: "tooltip" });
export const hideTooltip = (): void => tooltip.remove();
addEventListener("scroll", hideTooltip, { capture: true });
addEventListener("pointerdown", hideTooltip, { capture: true });

/** Shows the nearest point's value on hover or tap. The tooltip is inserted as text, never as markup. */
export function attachTooltips(view: View, svg: SVGSVGElement): void {
  const showTooltip = ({ clientX, clientY }: MouseEvent): void => {
    const pointer = new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM()?.inverse());
    const [left, top] = view.origin();
    const padding = view.padding() as { left: number; top: number };
    const { root } = view.scenegraph() as unknown as { root: Mark };
    const nearbyPoints = [...findNearbyPoints(root, pointer.x - left - padding.left, pointer.y - top - padding.top)];
    nearbyPoints.sort((a, b) => a.distance - b.distance);
    const tips = new Set(
      nearbyPoints.filter(({ distance }) => distance <= nearbyPoints[0].distance + TIE_DISTANCE).map(({ tip }) => tip),
    );
    hideTooltip();
    if (tips.size === 0) return;
    tooltip.textContent = [...tips].slice(0, nearbyPoints[0].isExplicit ? MAX_TOOLTIPS : 1).join("\n\n");
    document.body.append(tooltip);
    const topIfAbove = clientY - tooltip.offsetHeight - 14;
    tooltip.style.left = `${Math.max(4, Math.min(clientX + 12, innerWidth - tooltip.offsetWidth - 4))}px`;
    tooltip.style.top = `${topIfAbove > 0 ? topIfAbove : clientY + 18}px`;
  };
  svg.addEventListener("pointermove", showTooltip);
  svg.addEventListener("click", showTooltip);
  svg.addEventListener("mouseleave", hideTooltip);
}
