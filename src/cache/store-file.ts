import { closeSync, createReadStream, openSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import type { Batch } from "../model/task.js";
import type { DependencySet } from "../user-code/dependencies/dependency.js";
import { computeSha256 } from "../util/canonical.js";
import { InputError } from "../util/errors.js";
import { ReadDecoder } from "./migrations/store-2.js";

// The first line names the format and the build of plim. Every other line is a checksum, a space and a batch as JSON,
// with its values as little-endian doubles in base64. A set of dependencies is written out in the first line that has
// it, and later lines give only its id.

const FORMAT = 3;
const HEADER = "plim-store";
const CHECKSUM_LENGTH = 16;

/** Who wrote a file. Format 1 does not name the build. */
export interface FileHeader {
  format: number;
  build?: string;
}

export interface StoreLine {
  header: FileHeader;
  /** Of the line's first byte. */
  offset: number;
  /** Undefined if the line was truncated or altered, or if the one that lists its dependencies was. */
  batch?: Batch;
}

function computeChecksum(text: string): string {
  return computeSha256(text).slice(0, CHECKSUM_LENGTH);
}

function parseHeader(path: string, line: string): FileHeader {
  const [, format, build] = line.split(" ");
  if (Number(format) > FORMAT) throw new InputError(`${path} was written by a newer plim; upgrade to read it`);
  return { format: Number(format), build };
}

/** Decodes the lines of one file, in order. */
class BatchDecoder {
  private readonly sets = new Map<string, DependencySet>();
  private readonly reads = new ReadDecoder();

  decode(line: string, { format }: FileHeader): Batch | undefined {
    const text = line.slice(CHECKSUM_LENGTH + 1);
    if (line.slice(0, CHECKSUM_LENGTH) !== computeChecksum(text)) return undefined;
    const { values, dependencies: given, ...fields } = JSON.parse(text);
    const batch = { ...fields, values: new Float64Array(Uint8Array.fromBase64(values).buffer) };
    if (format < FORMAT) return this.reads.decode(batch);
    if (!given) return batch;
    if (given.items) this.sets.set(given.id, given);
    const dependencies = this.sets.get(given.id);
    return dependencies && { ...batch, dependencies };
  }
}

export async function* readStoreFile(path: string): AsyncGenerator<StoreLine> {
  const decoder = new BatchDecoder();
  let header: FileHeader = { format: FORMAT };
  let offset = 0;
  // A character for each byte, so that the offsets stay true past bytes that are not UTF-8.
  const input = createReadStream(path, { encoding: "latin1", highWaterMark: 1 << 20 });
  for await (const bytes of createInterface({ input })) {
    const line = Buffer.from(bytes, "latin1").toString();
    if (line.startsWith(HEADER)) header = parseHeader(path, line);
    else yield { header, offset, batch: decoder.decode(line, header) };
    offset += bytes.length + 1;
  }
}

export class StoreFileWriter implements Disposable {
  private readonly descriptor: number;
  private readonly writtenSetIds = new Set<string>();

  constructor(
    readonly path: string,
    build = "unknown",
  ) {
    this.descriptor = openSync(path, "ax");
    writeFileSync(this.descriptor, `${HEADER} ${FORMAT} ${build}\n`);
  }

  append({ values, dependencies, ...fields }: Batch): void {
    const isWritten = dependencies && this.writtenSetIds.has(dependencies.id);
    const text = JSON.stringify({
      ...fields,
      dependencies: isWritten ? { id: dependencies.id } : dependencies,
      values: new Uint8Array(values.buffer, values.byteOffset, values.byteLength).toBase64(),
    });
    writeFileSync(this.descriptor, `${computeChecksum(text)} ${text}\n`);
    if (dependencies) this.writtenSetIds.add(dependencies.id);
  }

  [Symbol.dispose](): void {
    closeSync(this.descriptor);
  }
}
