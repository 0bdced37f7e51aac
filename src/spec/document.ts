import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, type Scalar } from "yaml";
import { Diagnostics } from "./diagnostics.js";
import { LIMITS } from "./limits.js";
import { NESTING_MESSAGE, parseYaml } from "./parse-yaml.js";

/** The map keys and list indices that lead from the root of a spec to a value. */
export type Path = readonly (string | number)[];

/** The half of a `key: value` pair that a position refers to. */
type PairPart = "key" | "value";

/** A parsed spec. It maps a path to a position in the file, and collects the errors found at those paths. */
export class SpecDocument {
  readonly value: unknown;
  private readonly tree: Document;
  private readonly diagnostics: Diagnostics;
  private readonly topLevelKeysWithErrors = new Set<string | number>();
  private readonly usedNames = new Set<string>();
  private readonly passedColumns = new Set<string>();

  constructor(
    readonly file: string,
    text: string,
  ) {
    const lineCounter = new LineCounter();
    this.diagnostics = new Diagnostics(file, lineCounter);
    const { tree, value } = parseYaml(text, lineCounter, this.diagnostics);
    this.tree = tree;
    this.value = value;
    this.checkValueDepth(value, []);
  }

  get hasErrors(): boolean {
    return this.diagnostics.hasErrors;
  }

  hasErrorsUnder(topLevelKeys: readonly string[]): boolean {
    return topLevelKeys.some((key) => this.topLevelKeysWithErrors.has(key));
  }

  /** Records an error at the value of `path`, or at its key. */
  addError(path: Path, message: string, part: PairPart = "value"): void {
    this.topLevelKeysWithErrors.add(path[0]);
    this.diagnostics.addError(this.getOffset(path, part), message);
  }

  /** Records a fatal error, and throws it together with the earlier ones. */
  throwError(path: Path, message: string): never {
    this.topLevelKeysWithErrors.add(path[0]);
    return this.diagnostics.throwError(this.getOffset(path, "value"), message);
  }

  throwIfErrors(): void {
    this.diagnostics.throwIfErrors();
  }

  /** The character offset of the value or key at `path`. If `path` does not exist, that of its nearest ancestor. */
  getOffset(path: Path, part: PairPart): number {
    const node = this.findNearestNode(path, part);
    return (isNode(node) && node.range?.[0]) || 0;
  }

  /** The scalar at `path` as the user typed it, such as "1.0" for the number 1. */
  getScalarText(path: Path): string {
    return this.findScalar(path)?.source ?? "";
  }

  /** True if the value at `path` is a scalar with no quotes and no block indicator. */
  isUnquoted(path: Path): boolean {
    return this.findScalar(path)?.type === "PLAIN";
  }

  /** Call this with the `uses` of every formula in the spec, because a param that no formula uses is an error. */
  markNamesUsed(names: Iterable<string>): void {
    for (const name of names) this.usedNames.add(name);
  }

  isNameUsed(name: string): boolean {
    return this.usedNames.has(name);
  }

  /** Records that a function receives this column of `scenarios` as an argument. */
  markColumnPassed(name: string): void {
    this.passedColumns.add(name);
  }

  isColumnPassed(name: string): boolean {
    return this.passedColumns.has(name);
  }

  /** Until the result is disposed, each error also names the scenario that has this description. */
  enterScenario(description: string): Disposable {
    return this.diagnostics.enterScenario(description);
  }

  /** Aliases can nest a value deeper than its text, or inside itself, so checking the text is not enough. */
  private checkValueDepth(value: unknown, path: Path): void {
    if (path.length > LIMITS.nesting) this.throwError(path, NESTING_MESSAGE);
    if (typeof value !== "object" || value === null) return;
    for (const [key, child] of Object.entries(value)) this.checkValueDepth(child, [...path, key]);
  }

  private findScalar(path: Path): Scalar | undefined {
    const node = this.resolveAlias(this.findNearestNode(path, "value"));
    return isScalar(node) ? node : undefined;
  }

  private findNearestNode(path: Path, part: PairPart): unknown {
    let node: unknown = this.tree.contents;
    for (const [depth, segment] of path.entries()) {
      const child = this.findChild(node, segment, depth === path.length - 1 ? part : "value");
      if (!isNode(child)) break;
      node = child;
    }
    return node;
  }

  /** Looks `segment` up in a list or a map, and then in the maps that `<<` merges into that map. */
  private findChild(parent: unknown, segment: string | number, part: PairPart): unknown {
    const node = this.resolveAlias(parent);
    if (isSeq(node)) return node.items[Number(segment)];
    if (!isMap(node)) return undefined;
    const pair = node.items.find(({ key }) => isScalar(key) && String(key.source) === segment);
    if (pair) return pair[part] ?? pair.key;
    const mergeValue = node.items.find(({ key }) => isScalar(key) && key.source === "<<")?.value;
    const mergedMaps = isSeq(mergeValue) ? mergeValue.items : [mergeValue];
    return mergedMaps.map((map) => this.findChild(map, segment, part)).find(Boolean);
  }

  private resolveAlias(node: unknown): unknown {
    return isAlias(node) ? node.resolve(this.tree) : node;
  }
}
