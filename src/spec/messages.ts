import type { z } from "zod";
import { formatSuggestion } from "../util/suggest.js";

/** The words that messages use for zod's type names. */
const TYPE_DESCRIPTIONS: Record<string, string> = {
  int: "an integer",
  number: "a finite number",
  string: "text",
  boolean: "true or false",
  record: "a map",
};

/** Suggests a fix for the unknown `key`. In `{ a:1 }` and `{ a: 0,5 }`, YAML parses a typo as a key with no value. */
export function formatUnknownKeyHint(key: string, value: unknown, validKeys: string[]): string {
  if (value === null && key.includes(":")) return "Put a space after the colon.";
  if (value === null && /^[\d.]|\)/.test(key))
    return "A comma ended the value before it: use a decimal point, or put quotes around a formula.";
  return formatSuggestion(key, validKeys);
}

export function formatValue(value: unknown): string {
  return JSON.stringify(value) ?? String(value);
}

/** Returns the constraint that a value violated, such as "must be at least 1". */
export function formatConstraint(issue: z.core.$ZodIssue): string {
  if (issue.code === "too_big" && ["number", "int"].includes(issue.origin))
    return `must be ${issue.inclusive ? "at most" : "below"} ${issue.maximum}, the limit`;
  if (issue.code === "too_small" && ["number", "int"].includes(issue.origin))
    return `must be ${issue.inclusive ? "at least" : "above"} ${issue.minimum}`;
  if (issue.code === "invalid_type") return `must be ${TYPE_DESCRIPTIONS[issue.expected] ?? issue.expected}`;
  return issue.message;
}
