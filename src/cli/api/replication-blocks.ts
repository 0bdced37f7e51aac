import { closeSync, openSync, readSync } from "node:fs";
import Papa from "papaparse";
import { doubleCapacity } from "../../tree/arrays.js";

// Reads replications.csv, which can have many millions of lines. Consecutive lines differ only in their replication and
// value, so the CSV parser sees only the first line of each such block.

const CHUNK_BYTES = 1 << 24;
const INITIAL_CAPACITY = 1 << 16;
const CHARACTER_CODE_OF_ZERO = 48;

export interface ReplicationBlocks {
  headings: string[];
  /** The fields of each block's first line, and its number of lines. */
  blocks: { fields: string[]; lineCount: number }[];
  replications: Float64Array;
  values: Float64Array;
}

/** Parses one record from text in which each character stands for a byte. */
function parseRecord(line: string): string[] {
  const text = Buffer.from(line, "latin1").toString("utf8");
  return Papa.parse<string[]>(text, { delimiter: ",", newline: "\n" }).data[0];
}

/** The index of the newline that ends the record at `start`, or -1 if the record is incomplete. */
function findRecordEnd(text: string, start: number): number {
  let isQuoted = false;
  for (let index = start; index < text.length; index++) {
    if (text[index] === '"') isQuoted = !isQuoted;
    else if (text[index] === "\n" && !isQuoted) return index;
  }
  return -1;
}

function isDigit(characterCode: number): boolean {
  return characterCode >= CHARACTER_CODE_OF_ZERO && characterCode <= CHARACTER_CODE_OF_ZERO + 9;
}

class BlockParser {
  private headings?: string[];
  private readonly blocks: ReplicationBlocks["blocks"] = [];
  private replications = new Float64Array(INITIAL_CAPACITY);
  private values = new Float64Array(INITIAL_CAPACITY);
  private rowCount = 0;

  /** Parses the complete records of `text`, and returns the rest. */
  parseChunk(text: string): string {
    let start = 0;
    for (let end = findRecordEnd(text, 0); end >= 0; end = findRecordEnd(text, start)) {
      const line = text.slice(start, end).replace(/\r$/, "");
      if (this.headings) start = this.parseBlock(text, start, line);
      else [this.headings, start] = [parseRecord(line), end + 1];
    }
    return text.slice(start);
  }

  getBlocks(): ReplicationBlocks {
    const { headings = [], blocks, replications, values, rowCount } = this;
    return { headings, blocks, replications: replications.subarray(0, rowCount), values: values.subarray(0, rowCount) };
  }

  /** Parses the block that starts with `firstLine`, at `blockStart`, and returns the index of its end. */
  private parseBlock(text: string, blockStart: number, firstLine: string): number {
    const fields = parseRecord(firstLine);
    const parts = /^(.*?,)\d+(,(?:"(?:[^"]|"")*"|[^",]*),)[^",]*$/s.exec(firstLine);
    if (!parts || fields.length !== this.headings?.length)
      throw new SyntaxError(`row ${this.rowCount + 1} does not have the file's ${this.headings?.length} columns`);
    const [, settingsText, measureText] = parts;
    const firstRow = this.rowCount;
    let start = blockStart;
    while (text.slice(start, start + settingsText.length) === settingsText) {
      let index = start + settingsText.length;
      let replication = 0;
      for (; isDigit(text.charCodeAt(index)); index++)
        replication = 10 * replication + text.charCodeAt(index) - CHARACTER_CODE_OF_ZERO;
      const valueStart = index + measureText.length;
      const end = text.indexOf("\n", valueStart);
      if (end < 0 || text.slice(index, valueStart) !== measureText) break;
      // parseFloat gives NaN for the empty value of a failure.
      this.appendRow(replication, Number.parseFloat(text.slice(valueStart, end)));
      start = end + 1;
    }
    this.blocks.push({ fields, lineCount: this.rowCount - firstRow });
    return start;
  }

  private appendRow(replication: number, value: number): void {
    if (this.rowCount === this.values.length) {
      this.replications = doubleCapacity(this.replications);
      this.values = doubleCapacity(this.values);
    }
    this.replications[this.rowCount] = replication;
    this.values[this.rowCount++] = value;
  }
}

/** Throws a SyntaxError if the file is malformed or truncated. */
export function readReplicationBlocks(file: string, chunkBytes = CHUNK_BYTES): ReplicationBlocks {
  using cleanup = new DisposableStack();
  const descriptor = cleanup.adopt(openSync(file, "r"), closeSync);
  const parser = new BlockParser();
  const buffer = Buffer.allocUnsafe(chunkBytes);
  let remainder = "";
  for (let byteCount = readSync(descriptor, buffer); byteCount > 0; byteCount = readSync(descriptor, buffer))
    remainder = parser.parseChunk(remainder + buffer.toString("latin1", 0, byteCount));
  if (remainder !== "") throw new SyntaxError("its last row is incomplete");
  return parser.getBlocks();
}
