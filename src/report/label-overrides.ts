import type { Label } from "../spec/schema/report-keys.js";

/** The `labels` of one figure or table. It records which keys were used. */
export class LabelOverrides {
  /** The `tex` form of each resolved label that has one, keyed by its `text` form. */
  readonly texByText = new Map<string, string>();
  private readonly labels: Map<string, Label>;
  private readonly usedKeys = new Set<string>();

  constructor(labels: Record<string, Label> = {}) {
    this.labels = new Map(Object.entries(labels));
  }

  resolveText(label: Label): string {
    if (typeof label !== "object") return String(label);
    if (label.tex !== undefined) this.texByText.set(label.text.replace(/\s+/g, " ").trim(), label.tex);
    return label.text;
  }

  /** Returns the label of the first of `names` that has one. */
  findLabel(...names: string[]): string | undefined {
    const name = names.find((key) => this.labels.has(key));
    if (name === undefined) return undefined;
    this.usedKeys.add(name);
    return this.resolveText(this.labels.get(name) as Label);
  }

  getLabel(text: string): string {
    return this.findLabel(text) ?? text;
  }

  /** Lists the keys of `labels` that matched nothing, and so are probably misspelt. */
  listUnusedKeys(): string[] {
    return [...this.labels.keys()].filter((name) => !this.usedKeys.has(name));
  }
}
