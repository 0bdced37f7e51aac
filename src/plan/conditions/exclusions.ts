import { listFormulaNames } from "../../formula/formula.js";
import { catchInputError } from "../../metrics/references.js";
import { describeColumns, matchesWhere } from "../../metrics/selection.js";
import type { ParameterValues } from "../../model/settings.js";
import type { Path, SpecDocument } from "../../spec/document.js";
import { evaluateNumber } from "../../spec/number-formula.js";
import { type Where, where as whereSchema } from "../../spec/schema/selection-keys.js";
import { InputError } from "../../util/errors.js";
import { isRecord } from "../../util/is-record.js";
import { formatSuggestion } from "../../util/suggest.js";

/** What is known of a cell so far. A cell is excluded as early as possible, since its settings may be invalid. */
export interface Candidate {
  columns: ParameterValues;
  /** The values that a formula may read. */
  numbers: Record<string, number>;
  /** True if no column is still to be added. */
  isComplete: boolean;
}

/** The values that the candidates had, by column. */
type SeenValues = ReadonlyMap<string, ReadonlySet<string | number>>;

interface Rule {
  matches(candidate: Candidate): boolean;
  /** Reports the names and values that no candidate had. */
  validate(seenValues: SeenValues): void;
}

function createWhereRule(document: SpecDocument, path: Path, where: Where): Rule {
  const names = Object.keys(where);
  const validateColumn = (name: string, seenValues: SeenValues): void => {
    const values = [...(seenValues.get(name) ?? [])];
    if (values.length === 0) {
      const hint = formatSuggestion(name, [...seenValues.keys()]);
      document.addError([...path, name], `no cell has the column "${name}". ${hint}`, "key");
      return;
    }
    for (const requested of [where[name]].flat()) {
      if ([...values, ""].some((value) => matchesWhere({ columns: { [name]: value } }, { [name]: requested })))
        continue;
      const condition = typeof requested === "object" ? "in this range" : `= ${requested}`;
      const hint = formatSuggestion(String(requested), values.map(String));
      document.addError([...path, name], `no cell has ${name} ${condition}. ${hint}`);
    }
  };
  return {
    matches: (candidate) =>
      (candidate.isComplete || names.every((name) => Object.hasOwn(candidate.columns, name))) &&
      matchesWhere(candidate, where),
    validate(seenValues) {
      for (const name of names) validateColumn(name, seenValues);
    },
  };
}

function evaluateCondition(formula: string, params: Record<string, number>): boolean {
  const { value } = evaluateNumber(formula, { params });
  if (value === 0 || value === 1) return value === 1;
  throw new InputError(`${formula} must be true or false, but is ${value} at ${describeColumns(params)}`);
}

/** A formula applies only to the cells that have a number for each of its names. */
function createFormulaRule(document: SpecDocument, path: Path, formula: string): Rule {
  const names = listFormulaNames(formula);
  const numericNames = new Set<string>();
  let wasEvaluated = false;
  let hasFailed = false;
  return {
    matches({ numbers }) {
      const knownNames = names.filter((name) => Object.hasOwn(numbers, name));
      for (const name of knownNames) numericNames.add(name);
      if (hasFailed || knownNames.length < names.length) return false;
      wasEvaluated = true;
      const params = Object.fromEntries(names.map((name) => [name, numbers[name]]));
      const isExcluded = catchInputError(document, path, () => evaluateCondition(formula, params));
      hasFailed = isExcluded === undefined;
      return isExcluded === true;
    },
    validate(seenValues) {
      if (wasEvaluated) return;
      const name = names.find((one) => !numericNames.has(one));
      if (name === undefined) document.addError(path, `no cell has all of ${names.join(", ")}`);
      else if (seenValues.has(name)) {
        const [example] = seenValues.get(name) ?? [];
        document.addError(
          path,
          `${name} is not a number. To exclude one of its values, write { ${name}: ${example} }.`,
        );
      } else
        document.addError(
          path,
          `in the formula "${formula}": unknown name "${name}". ${formatSuggestion(name, [...seenValues.keys()])}`,
        );
    },
  };
}

function createRule(document: SpecDocument, path: Path, item: unknown): Rule {
  if (typeof item === "string") return createFormulaRule(document, path, item);
  const { data: where } = whereSchema.safeParse(item);
  if (isRecord(where) && Object.keys(where).length > 0) return createWhereRule(document, path, where);
  throw new InputError("an item of exclude must be a formula, such as p > n, or a map, such as { design: block }");
}

/** The spec's `exclude`. Errors go to the document. */
export class Exclusions {
  private readonly rules: Rule[];
  private readonly seenValues = new Map<string, Set<string | number>>();

  constructor(document: SpecDocument, raw: unknown) {
    const items = raw === undefined ? [] : [raw].flat();
    this.rules = items.flatMap((item, index) => {
      const path = Array.isArray(raw) ? ["exclude", index] : ["exclude"];
      return catchInputError(document, path, () => createRule(document, path, item)) ?? [];
    });
  }

  get isEmpty(): boolean {
    return this.rules.length === 0;
  }

  excludes(candidate: Candidate): boolean {
    for (const [name, value] of Object.entries(candidate.columns))
      this.seenValues.getOrInsertComputed(name, () => new Set()).add(value);
    // Every rule is applied, so that each records whether it ever could be.
    return this.rules.map((rule) => rule.matches(candidate)).includes(true);
  }

  /** Call it after the last candidate. */
  validate(): void {
    for (const rule of this.rules) rule.validate(this.seenValues);
  }
}
