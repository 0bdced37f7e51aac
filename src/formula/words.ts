/** The words of a text that could be names in a formula. The text need not be a valid formula. */
export function listWords(text: string): string[] {
  return text.match(/[A-Za-z]\w*/g) ?? [];
}
