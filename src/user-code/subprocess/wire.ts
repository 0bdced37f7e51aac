// The messages between plim and an interpreter. A value is a tag and a count, each a little-endian 32-bit integer, and then:
//
//   doubles, integers, logicals   the numbers, as 64-bit floats or 32-bit integers
//   strings                       the size in bytes of each, −1 for a missing one, and then their UTF-8
//   list                          the values
//   map                           the names as for strings, and then the values
//   bytes                         the bytes
//   number, integer, boolean, string   one of these, which Python tells from an array of one
//
// A reply starts with its size in bytes, as a double, and holds nothing of the last line's kinds.

const TAGS = [
  "null",
  "doubles",
  "integers",
  "logicals",
  "strings",
  "list",
  "map",
  "number",
  "integer",
  "boolean",
  "string",
  "bytes",
] as const;
type Tag = (typeof TAGS)[number];

const MAX_DEPTH = 32;

/** An array that crosses as one vector. Any other array is a list. */
export class Vector {
  constructor(readonly items: readonly boolean[] | readonly (string | null)[]) {}
}

export type Wire =
  | null
  | number
  | bigint
  | boolean
  | string
  | Float64Array
  | Int32Array
  | Uint8Array
  | Vector
  | readonly Wire[]
  | { readonly [name: string]: Wire };

function viewBytes({ buffer, byteOffset, byteLength }: Float64Array | Int32Array | Uint8Array): Buffer {
  return Buffer.from(buffer, byteOffset, byteLength);
}

function encodeStrings(texts: readonly (string | null)[]): Buffer[] {
  // R cannot hold a NUL in a string.
  const encoded = texts.map((text) => (text === null ? undefined : Buffer.from(text.replaceAll("\0", "\ufffd"))));
  const sizes = Int32Array.from(encoded, (bytes) => bytes?.length ?? -1);
  return [viewBytes(sizes), Buffer.concat(encoded.filter((bytes) => bytes !== undefined))];
}

export function encodeMessage(message: Wire): Buffer {
  const parts: Buffer[] = [];
  const put = (tag: Tag, count: number, ...body: Buffer[]): void => {
    parts.push(viewBytes(Int32Array.of(TAGS.indexOf(tag) + 1, count)), ...body);
  };
  const putVector = ({ items }: Vector): void => {
    if (typeof items[0] === "boolean")
      put("logicals", items.length, viewBytes(Int32Array.from(items as boolean[], Number)));
    else put("strings", items.length, ...encodeStrings(items as string[]));
  };
  const write = (value: Wire): void => {
    if (value === null) put("null", 0);
    else if (typeof value === "number") put("number", 1, viewBytes(Float64Array.of(value)));
    else if (typeof value === "bigint") put("integer", 1, viewBytes(Float64Array.of(Number(value))));
    else if (typeof value === "boolean") put("boolean", 1, viewBytes(Int32Array.of(+value)));
    else if (typeof value === "string") put("string", 1, ...encodeStrings([value]));
    else if (value instanceof Float64Array) put("doubles", value.length, viewBytes(value));
    else if (value instanceof Int32Array) put("integers", value.length, viewBytes(value));
    else if (value instanceof Uint8Array) put("bytes", value.length, viewBytes(value));
    else if (value instanceof Vector) putVector(value);
    else {
      const items: Wire[] = Object.values(value);
      if (Array.isArray(value)) put("list", items.length);
      else put("map", items.length, ...encodeStrings(Object.keys(value)));
      for (const item of items) write(item);
    }
  };
  write(message);
  return Buffer.concat(parts);
}

/** A reply's body. Vectors of logicals or strings become plain arrays. */
export function decodeMessage(bytes: Buffer): unknown {
  let offset = 0;
  const throwDamaged = (): never => {
    throw new Error(`the interpreter's reply is damaged at byte ${offset}`);
  };
  /** Where the next `size` bytes start. */
  const advance = (size: number): number => {
    if (!(size >= 0 && offset + size <= bytes.length)) throwDamaged();
    offset += size;
    return offset - size;
  };
  /** A copy, since typed arrays must be aligned. */
  const readBlock = (size: number): ArrayBuffer => new Uint8Array(bytes.subarray(advance(size), offset)).buffer;
  const readIntegers = (count: number): Int32Array => new Int32Array(readBlock(4 * count));
  const readStrings = (count: number): (string | null)[] =>
    Array.from(readIntegers(count), (size) => (size === -1 ? null : bytes.toString("utf8", advance(size), offset)));

  const read = (depth: number): unknown => {
    const tag = TAGS[bytes.readInt32LE(advance(4)) - 1];
    const count = bytes.readInt32LE(advance(4));
    if (depth > MAX_DEPTH || count < 0 || count > bytes.length) throwDamaged();
    switch (tag) {
      case "null":
        return null;
      case "doubles":
        return new Float64Array(readBlock(8 * count));
      case "integers":
        return readIntegers(count);
      case "logicals":
        return Array.from(readIntegers(count), Boolean);
      case "strings":
        return readStrings(count);
      case "bytes":
        return new Uint8Array(readBlock(count));
      case "list":
        return Array.from({ length: count }, () => read(depth + 1));
      case "map":
        return Object.fromEntries(readStrings(count).map((name) => [name ?? "", read(depth + 1)]));
      default:
        return throwDamaged();
    }
  };
  const value = read(0);
  return offset === bytes.length ? value : throwDamaged();
}
