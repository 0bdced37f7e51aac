import { distance } from "fastest-levenshtein";

/** A longer list of valid names is truncated. */
const MAX_LISTED_NAMES = 40;
/** A longer list of valid names is omitted after a suggestion. */
const MAX_NAMES_AFTER_SUGGESTION = 20;
/** A misspelling differs from the intended name in at most this fraction of its characters, or in one character. */
const MAX_EDIT_FRACTION = 1 / 3;
const MIN_FRAGMENT_LENGTH = 3;

/** Letter case and separators do not distinguish names. */
export function normaliseName(name: string): string {
  return name.toLowerCase().replace(/[\s_.-]/g, "");
}

/** The Levenshtein distance, in which one transposition of adjacent characters counts as one edit. */
function countEdits(given: string, valid: string): number {
  let editCount = distance(given, valid);
  for (let i = 0; i + 1 < given.length; i++) {
    const transposed = given.slice(0, i) + given[i + 1] + given[i] + given.slice(i + 2);
    editCount = Math.min(editCount, 1 + distance(transposed, valid));
  }
  return editCount;
}

/** Returns the valid name of which `given` is a misspelling, or else one of which it is a prefix or a word. */
function findSimilarName(given: string, validNames: readonly string[]): string | undefined {
  const normalised = normaliseName(given.slice(0, 100));
  const candidates = validNames
    .map((name) => ({ name, editCount: countEdits(normalised, normaliseName(name)) }))
    .sort((a, b) => a.editCount - b.editCount);
  const misspelt = candidates.find(({ name, editCount }) => {
    const length = Math.max(normalised.length, normaliseName(name).length);
    return editCount < length && editCount <= Math.max(1, MAX_EDIT_FRACTION * length);
  });
  if (misspelt || normalised.length < MIN_FRAGMENT_LENGTH) return misspelt?.name;
  return candidates.find(
    ({ name }) =>
      normaliseName(name).startsWith(normalised) ||
      name
        .toLowerCase()
        .split(/[\s_.-]/)
        .includes(normalised),
  )?.name;
}

/** Returns the end of a message about an unknown name: a similar valid name if there is one, and the valid names. */
export function formatSuggestion(given: string, validNames: readonly string[]): string {
  if (validNames.length === 0) return "None is valid here.";
  const unlistedCount = validNames.length - MAX_LISTED_NAMES;
  const listedNames = validNames.slice(0, MAX_LISTED_NAMES).join(", ");
  const list = `Valid: ${listedNames}${unlistedCount > 0 ? ` and ${unlistedCount} more` : ""}.`;
  const similarName = findSimilarName(given, validNames);
  if (similarName === undefined) return list;
  const question = `Did you mean "${similarName}"?`;
  return validNames.length > 1 && validNames.length <= MAX_NAMES_AFTER_SUGGESTION ? `${question} ${list}` : question;
}
