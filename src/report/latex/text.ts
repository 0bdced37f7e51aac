// Converts text to LaTeX that needs no package. Only unambiguous formulas are set in math mode.

export const SIGNATURE_COMMENT = "% Written by plim.";

function pairCommands(characters: string, commands: string): [string, string][] {
  return commands.split(" ").map((command, i) => [[...characters][i], command]);
}

const GREEK_COMMANDS = String.raw`\alpha \beta \gamma \delta \varepsilon \epsilon \zeta \eta \theta \vartheta \iota \kappa \lambda \mu \mu \nu \xi o \pi \rho \sigma \varsigma \tau \upsilon \varphi \phi \chi \psi \omega \Gamma \Delta \Theta \Lambda \Xi \Pi \Sigma \Upsilon \Phi \Psi \Omega`;
const SYMBOL_COMMANDS = String.raw`- \le \ge \ne \approx \sim \equiv \propto \ll \gg \pm \mp \times \div \cdot \cdot \circ \| \infty \surd \int \sum \prod \partial \nabla \in \notin \subset \subseteq \cup \cap \emptyset \forall \exists \neg \wedge \vee \perp \to \leftarrow \leftrightarrow \Rightarrow \mapsto \uparrow \downarrow \ell \lfloor \rfloor \lceil \rceil \langle \rangle \dagger {}' {}^\circ \mathbf{R} \mathbf{N} \mathbf{Z} \frac12 \frac14 \frac34`;
const MATH_COMMANDS = new Map([
  ...pairCommands("αβγδεϵζηθϑικλμµνξοπρσςτυφϕχψωΓΔΘΛΞΠΣΥΦΨΩ", GREEK_COMMANDS),
  ...pairCommands("−≤≥≠≈∼≡∝≪≫±∓×÷·⋅∘‖∞√∫∑∏∂∇∈∉⊂⊆∪∩∅∀∃¬∧∨⊥→←↔⇒↦↑↓ℓ⌊⌋⌈⌉⟨⟩†′°ℝℕℤ½¼¾", SYMBOL_COMMANDS),
]);
const TEXT_ESCAPES = new Map([
  ...pairCommands(
    "\\~^<>|",
    String.raw`\textbackslash{} \textasciitilde{} \textasciicircum{} \textless{} \textgreater{} \textbar{}`,
  ),
  ...pairCommands("[]*&%$#_{}", String.raw`{[} {]} {*} \& \% \$ \# \_ \{ \}`),
  ...pairCommands("–—‘’“”…", "-- --- ` ' `` '' \\dots{}"),
  ['"', '\\texttt{"}'],
]);
const SUPERSCRIPTS = /[⁰¹²³⁴-⁹⁺⁻⁽⁾ⁿⁱʰʲʳˢʷˣʸᵃᵇᶜᵈᵉᵏᵐᵖᵗ]+/g;
const SUBSCRIPTS = /[₀-₉₊₋₍₎ₐₑₕₖₗₘₙₒₚₛₜₓᵢⱼᵣ]+/g;
const ACCENTS: Record<string, string> = { "\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0307": "dot" };
const ACCENTED_LETTER = /([A-Za-zα-ω])([\u0302-\u0304\u0307])/g;
/** Matches a character that pdfLaTeX accepts as UTF-8 in any font encoding. */
const PDFLATEX_CHARACTER = /[ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿĀ-ăĆ-ďĒ-ėĚ-ĥĨ-ĭİıĴ-ķĹ-ľŁ-ňŌ-ťŨ-űŴ-žȘ-ț§£©®¡¿€]/;
const FUNCTION_NAMES = /(?<![A-Za-z])(log|exp|sin|cos|tan|sup|inf|min|max)(?![A-Za-z])/g;

const isSymbol = (character: string): boolean =>
  MATH_COMMANDS.has(character) || character.search(SUPERSCRIPTS) === 0 || character.search(SUBSCRIPTS) === 0;

/** True if `word` has only single letters, numbers, symbols and function names. */
function couldBeFormula(word: string): boolean {
  const simplified = word.normalize("NFD").replace(ACCENTED_LETTER, "$1").replace(FUNCTION_NAMES, "0");
  if (/[A-Za-z]{2}|\.\.|\.[A-Za-z]/.test(simplified.replace(/^d[xP]$/, "x"))) return false;
  return [...simplified].every((character) => /[A-Za-z0-9()[\]+/|.,=<>]/.test(character) || isSymbol(character));
}

/** True if `word` has a symbol, or is a single letter that is not an English word. */
function isFormula(word: string): boolean {
  return [...word].some(isSymbol) || /^[b-zB-HJ-Z]$/.test(word) || /^\|.*\|$/.test(word);
}

function convertFormula(text: string): string {
  const body = text
    .normalize("NFD")
    .replace(/≠|∉/g, (sign) => sign.normalize("NFC"))
    .replace(FUNCTION_NAMES, "\\$1 ")
    .replace(ACCENTED_LETTER, (_, letter, accent) => `\\${ACCENTS[accent]}{${letter}}`)
    .replace(SUPERSCRIPTS, (run) => `{}^{${run.normalize("NFKC")}}`)
    .replace(SUBSCRIPTS, (run) => `{}_{${run.normalize("NFKC")}}`)
    // A subscript or superscript needs an empty base only at the start, or after another of the same kind.
    .replace(/(?<!^|\s|[_^]\{[^}]*\})\{\}([_^]\{[^}]*\})(?:\{\}([_^]\{[^}]*\}))?/g, "$1$2")
    .replace(/ (?=d[xP]\b)/g, "\\,")
    .replace(/[^ -~](?=(.?))/gu, (symbol, next) => {
      const command = MATH_COMMANDS.get(symbol) as string;
      return /^[A-Za-z]{2}$/.test(command.slice(-1) + next) ? `${command} ` : command;
    });
  return `$${body}$`;
}

function convertWord(word: string): string {
  const pieces = word.match(new RegExp(`${SUPERSCRIPTS.source}|${SUBSCRIPTS.source}|\\P{M}\\p{M}*|\\p{M}`, "gu")) ?? [];
  return pieces
    .map(
      (piece) =>
        TEXT_ESCAPES.get(piece) ??
        (/^[^ -~]|\p{M}/u.test(piece) && needsMathMode(piece) ? convertFormula(piece) : piece),
    )
    .join("")
    .replace(/-(?=-)/g, word.includes("--") ? "-{}" : "-");
}

function needsMathMode(piece: string): boolean {
  return couldBeFormula(piece) && !(piece.length === 1 && PDFLATEX_CHARACTER.test(piece));
}

function convertText(text: string): string {
  // Words have the even indices, and the punctuation and space that follow them the odd ones.
  const parts = text.split(/([,.;:]?(?: |$))/);
  let result = "";
  for (let i = 0; i < parts.length; i += 2) {
    const isMathCandidate = (index: number): boolean =>
      parts[index] !== "" && couldBeFormula(parts[index]) && !/^[aAI]$/.test(parts[index]);
    const continuesFormula = (index: number): boolean => parts[index + 1] === " " && isMathCandidate(index + 2);
    let end = i;
    while (isMathCandidate(end) && continuesFormula(end)) end += 2;
    while (end > i && /^[=<>+]$/.test(parts[end])) end -= 2;
    const run = parts.slice(i, end + 1);
    const isFormulaRun = isMathCandidate(i) && run.some(isFormula) && !/^[=<>]$/.test(run[0]);
    result += isFormulaRun ? convertFormula(run.join("")) : convertWord(parts[i]);
    if (isFormulaRun) i = end;
    result += parts[i + 1] ?? "";
  }
  return result;
}

/** `texByText` has the author's LaTeX for some phrases, which is inserted unchanged. */
export function convertToLatex(text: string, texByText: ReadonlyMap<string, string> = new Map()): string {
  const normalized = text
    .replace(/\s+/g, " ")
    .replace(/\p{Cc}/gu, "?")
    .normalize("NFC");
  const phrases = [...texByText.keys()].filter((phrase) => phrase !== "" && normalized.includes(phrase));
  if (phrases.length === 0) return convertText(normalized);
  const alternatives = phrases.sort((a, b) => b.length - a.length).map((phrase) => RegExp.escape(phrase));
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}.])(${alternatives.join("|")})(?![\\p{L}\\p{N}]|\\.\\d)`, "u");
  return normalized
    .split(pattern)
    .map((piece, i) => (i % 2 === 1 ? texByText.get(piece) : convertText(piece)))
    .join("");
}

/** Converts a formatted number for math mode. */
export function convertNumberToLatex(text: string): string {
  return text
    .replace(/(?<=[\d)])e([+-]\d+)/g, (_, exponent) => `\\times10^{${Number(exponent)}}`)
    .replaceAll("∞", "\\infty")
    .replaceAll("–", "\\mbox{--}")
    .replaceAll("<", "{<}")
    .replace(/(?<!,) /g, "\\ ");
}

/** Warns of the characters in `latex` that pdfLaTeX cannot typeset. */
export function warnOfUnsupportedCharacters(file: string, latex: string, warn: (message: string) => void): void {
  const unsupported = [...new Set(latex)].filter(
    (character) => character !== "\n" && !PDFLATEX_CHARACTER.test(character),
  );
  if (unsupported.length > 0)
    warn(
      `pdfLaTeX cannot set ${describeCharacters(unsupported)} in ${file}. Give that label a tex form, or use LuaLaTeX`,
    );
}

/** Returns a list such as "中 (U+4E2D)". */
export function describeCharacters(characters: string[]): string {
  const formatCodePoint = (character: string): string =>
    (character.codePointAt(0) as number).toString(16).toUpperCase();
  return characters.map((character) => `${character} (U+${formatCodePoint(character).padStart(4, "0")})`).join(", ");
}
