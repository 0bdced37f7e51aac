const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;" };

export class Markup {
  constructor(readonly text: string) {}
}

type Part = Markup | string | number | false | null | undefined | readonly Part[];

/** Replaces the characters that XML forbids: a control character by its symbol, such as ␛, and any other by U+FFFD. */
export function replaceInvalidXmlCharacters(text: string): string {
  return text.replace(/[^\t\n\r -\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu, (character) =>
    character < " " ? String.fromCharCode(0x2400 + character.charCodeAt(0)) : "\ufffd",
  );
}

function renderPart(part: Part): string {
  if (part instanceof Markup) return part.text;
  if (Array.isArray(part)) return part.map(renderPart).join("");
  return part === false || part === null || part === undefined
    ? ""
    : replaceInvalidXmlCharacters(String(part)).replace(/[&<>"']/g, (character) => ENTITIES[character]);
}

/** A template tag for HTML or XML. It escapes every interpolated value that is not Markup. */
export function markup(strings: TemplateStringsArray, ...parts: Part[]): Markup {
  return new Markup(strings.reduce((text, literal, i) => text + renderPart(parts[i - 1]) + literal));
}
