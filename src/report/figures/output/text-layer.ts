// Separates the text of an SVG that Vega wrote from its graphics, so that a PDF or LaTeX can typeset it at the same
// positions.

/** One line of text. Its anchor on the baseline is in pixels from the top left, and its angle in degrees clockwise. */
export interface TextLine {
  text: string;
  x: number;
  y: number;
  angle: number;
  anchor: "start" | "middle" | "end";
  size: number;
  bold: boolean;
  /** A CSS colour. */
  colour: string;
}

export interface TextLayer {
  width: number;
  height: number;
  /** The SVG without its text. */
  graphics: string;
  textLines: TextLine[];
}

type Position = Pick<TextLine, "x" | "y" | "angle">;

const TEXT_ELEMENT = /<text\b([^>]*?)(?:\/>|>(.*?)<\/text>)/gs;
const ENTITIES: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&gt;": ">" };

function getAttribute(tag: string, name: string): string | undefined {
  return new RegExp(` ${name}="([^"]*)"`).exec(tag)?.[1];
}

function applyTransform(from: Position, transform = ""): Position {
  let { x, y, angle } = from;
  for (const [, kind, values] of transform.matchAll(/(translate|rotate)\(([^)]*)\)/g)) {
    const [first, second = 0] = values.split(",").map(Number);
    const [cos, sin] = [Math.cos, Math.sin].map((evaluate) => evaluate((angle * Math.PI) / 180));
    if (kind === "rotate") angle += first;
    else [x, y] = [x + first * cos - second * sin, y + first * sin + second * cos];
  }
  return { x, y, angle };
}

function parseTextElement(tag: string, content: string, group: Position): TextLine[] {
  if (getAttribute(tag, "opacity") === "0") return [];
  const style = {
    anchor: (getAttribute(tag, "text-anchor") ?? "start") as TextLine["anchor"],
    size: Number.parseFloat(getAttribute(tag, "font-size") ?? "11"),
    bold: /bold|[6-9]00/.test(getAttribute(tag, "font-weight") ?? ""),
    colour: getAttribute(tag, "fill") ?? "#000",
  };
  const spans = [...content.matchAll(/<tspan([^>]*?)(?:\/>|>(.*?)<\/tspan>)/gs)];
  let position = applyTransform(group, getAttribute(tag, "transform"));
  return (spans.length > 0 ? spans : [["", "", content]]).flatMap(([, span, text = ""]) => {
    position = applyTransform(position, `translate(0,${getAttribute(span, "dy") ?? 0})`);
    return text === "" ? [] : { ...style, ...position, text: text.replace(/&\w+;/g, (entity) => ENTITIES[entity]) };
  });
}

export function extractTextLayer(svg: string): TextLayer {
  const groups: Position[] = [{ x: 0, y: 0, angle: 0 }];
  const textLines: TextLine[] = [];
  for (const [tag, attributes, content] of svg.matchAll(new RegExp(`${TEXT_ELEMENT.source}|<g\\b[^>]*>|</g>`, "gs"))) {
    const group = groups[groups.length - 1];
    if (tag.startsWith("<text")) textLines.push(...parseTextElement(attributes, content ?? "", group));
    else if (tag === "</g>") groups.pop();
    else if (!tag.endsWith("/>")) groups.push(applyTransform(group, getAttribute(tag, "transform")));
  }
  const [, , width, height] = (getAttribute(svg, "viewBox") as string).split(" ").map(Number);
  return { width, height, graphics: svg.replace(TEXT_ELEMENT, ""), textLines };
}
