import { type DecimalMark, getImpliedMark, isNumber, parseNumber } from "./numbers.js";

/** A column is numeric if most of its first this many distinct texts are numbers. */
const NUMERIC_SAMPLE_SIZE = 4096;

/** The code of a cell that is stored in `numbers`. */
export const NUMBER_CODE = -1;

export interface Cell {
  rowIndex: number;
  text: string;
}

export interface RawColumnOptions {
  /** Stores the text of every cell, also in a long column of numbers. */
  keepsText: boolean;
  /** Texts that the user declared to mean a missing value. */
  missingMarks: ReadonlySet<string>;
}

/**
 * The cells of one column before it has a type, dictionary-encoded. Once a long column proves numeric, its further
 * numbers are stored without their text.
 */
export class RawColumn {
  /** The distinct trimmed texts, in order of first appearance. */
  readonly texts: string[] = [];
  /** For each row, an index into `texts`, or NUMBER_CODE for the next element of `numbers`. */
  readonly codes: number[] = [];
  readonly numbers: number[] = [];
  /** For each decimal mark, the first cell in `numbers` that is valid only under that mark. */
  readonly markEvidence: Partial<Record<DecimalMark, Cell>> = {};
  readonly keepsText: boolean;
  readonly missingMarks: ReadonlySet<string>;
  private readonly codeByText = new Map<string, number>();
  private isNumeric = false;

  constructor(
    readonly name: string,
    { keepsText, missingMarks }: RawColumnOptions,
  ) {
    this.keepsText = keepsText;
    this.missingMarks = missingMarks;
  }

  addCell(cell: string): void {
    if (this.isNumeric && this.tryAddNumber(cell)) return;
    let code = this.codeByText.get(cell);
    if (code === undefined) {
      code = this.internText(cell.normalize().trim());
      this.codeByText.set(cell, code);
    }
    this.codes.push(code);
  }

  /** Returns the first cell whose text has this code. */
  findFirstCell(code: number): Cell {
    return { rowIndex: this.codes.indexOf(code), text: this.texts[code] };
  }

  private internText(text: string): number {
    const { texts, codeByText } = this;
    const existingCode = codeByText.get(text);
    if (existingCode !== undefined) return existingCode;
    const code = texts.length;
    texts.push(text);
    codeByText.set(text, code);
    if (texts.length === NUMERIC_SAMPLE_SIZE && !this.keepsText)
      this.isNumeric = texts.filter((sample) => isNumber(parseNumber(sample))).length > NUMERIC_SAMPLE_SIZE / 2;
    return code;
  }

  /** Stores a cell that has exactly one value as a number. Returns false for any other cell. */
  private tryAddNumber(cell: string): boolean {
    if (this.missingMarks.size > 0 && this.missingMarks.has(cell)) return false;
    const candidates = parseNumber(cell);
    if (!isNumber(candidates)) return false;
    const mark = getImpliedMark(candidates);
    if (mark) this.markEvidence[mark] ??= { rowIndex: this.codes.length, text: cell };
    else if (candidates["."] !== candidates[","]) return false;
    this.numbers.push(mark === "," ? candidates[","] : candidates["."]);
    this.codes.push(NUMBER_CODE);
    return true;
  }
}
