import type { ComponentDescription, ReportInput } from "../input.js";
import { getColumnSymbol } from "../labels.js";
import { type Markup, markup } from "../markup.js";
import { renderTable } from "./table.js";

const MAX_VALUES_LISTED = 40;

function formatValues(values: (string | number)[]): string {
  if (values.length <= MAX_VALUES_LISTED) return values.join("; ");
  return `${values.slice(0, MAX_VALUES_LISTED).join("; ")}; and ${values.length - MAX_VALUES_LISTED} more`;
}

/** Renders a data model or a method, with the values and the meaning of each setting. */
export function renderComponent({ name, description, settings }: ComponentDescription): Markup {
  const tableRows = settings.map((setting) => {
    const presets = setting.presets.map(
      (preset) => markup`<br>${preset.name}: ${getColumnSymbol(setting.column)}(x) = <code>${preset.formula}</code>`,
    );
    return [setting.column, formatValues(setting.values), markup`${setting.description}${presets}`];
  });
  return markup`<h3>${name}</h3>${description && markup`<p>${description}</p>`}
${tableRows.length > 0 && renderTable(["setting", "values", "meaning"], tableRows)}`;
}

export function renderMethodNotes({ methodNotes }: Pick<ReportInput, "methodNotes">): Markup[] {
  return methodNotes.map(
    ({ cells, notes }) => markup`<p>${cells}</p><ul>${notes.map((note) => markup`<li>${note}</li>`)}</ul>`,
  );
}
