/** Divides `items` into at most `maxCount` equal ranges, and returns the middle item of each. */
export function selectEvenlySpaced<Item>(items: readonly Item[], maxCount: number): Item[] {
  const count = Math.min(maxCount, items.length);
  return Array.from({ length: count }, (_, i) => items[Math.floor(((i + 0.5) * items.length) / count)]);
}
