import { hash } from "node:crypto";

export type Json = string | number | boolean | null | undefined | readonly Json[] | { readonly [key: string]: Json };

function isObject(value: unknown): value is object {
  return typeof value === "object" && value !== null;
}

/** Serialises `value` as JSON with sorted keys, so that equal values give equal text. */
export function toCanonicalJson(value: unknown): string {
  if (!isObject(value)) return JSON.stringify(value) ?? "null";
  if (Array.isArray(value))
    return value.some(isObject) ? `[${value.map(toCanonicalJson).join(",")}]` : JSON.stringify(value);
  const entries = Object.entries(value)
    .filter(([, item]) => item !== undefined)
    .sort(([a], [b]) => (a < b ? -1 : 1));
  return `{${entries.map(([key, item]) => `${JSON.stringify(key)}:${toCanonicalJson(item)}`).join(",")}}`;
}

export function computeSha256(content: string | Uint8Array): string {
  return hash("sha256", content);
}

/** Returns an 80-bit hash of the canonical JSON of `value`, in hexadecimal. */
export function computeFingerprint(value: unknown): string {
  return computeSha256(toCanonicalJson(value)).slice(0, 20);
}
