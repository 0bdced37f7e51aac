/** Quotes `words` for a POSIX shell, so that none is split or expanded. */
export function formatCommandLine(words: readonly (string | number)[]): string {
  return words
    .map(String)
    .map((word) => (/^[\w./:=@%+,-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`))
    .join(" ");
}
